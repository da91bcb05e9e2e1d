"""A process that freezes, or whose host vanishes, with a connection to PostgreSQL open."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from memory_ops.ledger import database
from memory_ops.models.errors import Outage
from memory_ops.settings import Settings
from tests.support.rig import eventually

WAITING_SINCE = "SELECT waitstart FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"


@pytest.fixture
def ledger(postgres, migrated_database):
    settings = Settings(database_url=postgres.new_database(copy_of=migrated_database))
    with closing(database.Ledger(database.ledger_url(settings))) as opened:
        yield opened


def test_a_frozen_writer_loses_its_lock_and_wakes_to_an_outage(ledger):
    with pytest.raises(Outage), ledger.write("w") as frozen:
        frozen.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 1")
        with ledger.write("w"):
            pass
        frozen.exec_driver_sql("SELECT 1")


def test_a_writer_keeps_its_place_in_line_only_by_asking_again(ledger, monkeypatch):
    monkeypatch.setattr(database, "PLACE_IN_LINE", "50ms")
    asked_at = set()

    def write():
        with ledger.write("w") as db:
            return db.exec_driver_sql("SHOW lock_timeout").scalar()

    with ThreadPoolExecutor() as pool:
        with ledger.write("w") as db:
            waiting = pool.submit(write)

            def asked_twice():
                asked_at.update(filter(None, db.exec_driver_sql(WAITING_SINCE).scalars()))
                return len(asked_at) > 1

            eventually(asked_twice)
            assert not waiting.done()
        assert waiting.result() == "0"
