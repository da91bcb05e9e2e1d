import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from memory_ops.ledger import workspaces
from memory_ops.ledger.database import WAL_BYTES_KEPT, open_ledger
from memory_ops.ledger.pages import Paging
from memory_ops.ledger.schema import schema
from memory_ops.models.errors import Outage, PermanentError, SettingsError
from remq._config import load_settings
from tests.support.servers import free_port


def test_the_migrations_build_the_tables_that_the_code_uses(rig):
    with rig.engine.ledger.read() as db:
        context = MigrationContext.configure(db, opts={"version_table": "remq_schema"})
        assert compare_metadata(context, schema) == []


def test_processes_that_start_together_migrate_once(database_url, postgres):
    settings = load_settings(database_url=database_url and postgres.new_database())
    with ThreadPoolExecutor(4) as pool:
        ledgers = list(pool.map(open_ledger, [settings] * 4))
    with ledgers[0].read() as db:
        assert db.scalar(text("SELECT count(*) FROM remq_schema")) == 1
    for ledger in ledgers:
        ledger.close()


def test_a_new_file_that_another_process_is_setting_up_is_waited_for(tmp_path):
    file = tmp_path / "ledger.db"
    with closing(sqlite3.connect(file, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        threading.Timer(0.5, other.rollback).start()
        ledger = open_ledger(load_settings(database_url=f"sqlite:///{file}"))
    with closing(ledger), ledger.read() as db:
        assert db.scalar(text("PRAGMA journal_mode")) == "wal"


@pytest.mark.parametrize(
    ("revision", "told"), [("9999", "upgrade Remq"), ("0008", "with Remq 0.1.0 first")]
)
def test_a_newer_schema_or_one_never_released_is_refused(rig, revision, told):
    with rig.engine.ledger.write("w") as db:
        db.execute(text("UPDATE remq_schema SET version_num = :to"), {"to": revision})
    with pytest.raises(PermanentError, match=told):
        open_ledger(rig.engine.settings)


def test_a_write_that_fails_leaves_nothing(rig):
    with pytest.raises(ZeroDivisionError), rig.engine.ledger.write("w") as db:
        workspaces.ensure(db, "w")
        raise ZeroDivisionError
    with rig.engine.ledger.read() as db:
        assert workspaces.list_page(db, Paging()).total == 0


@pytest.mark.parametrize("url", ["mysql://host/db", "sqlite://", "not a url"])
def test_a_database_that_remq_cannot_use_is_named(url):
    with pytest.raises(SettingsError, match="database_url"):
        open_ledger(load_settings(database_url=url))


def test_a_database_that_is_down_is_an_outage_that_keeps_the_password_to_itself():
    url = f"postgresql://remq:hunter22@127.0.0.1:{free_port()}/remq"
    with pytest.raises(Outage, match="ledger") as raised:
        open_ledger(load_settings(database_url=url))
    assert "hunter22" not in str(raised.value)


def test_a_large_write_does_not_leave_its_size_in_the_wal(make_rig):
    engine = make_rig().engine
    with engine.ledger.write("w") as db:
        db.execute(text(f"CREATE TABLE large AS SELECT zeroblob({2 * WAL_BYTES_KEPT})"))

    with engine.ledger.write("w") as db:
        workspaces.ensure(db, "w")

    assert (engine.settings.data_dir / "ledger.db-wal").stat().st_size <= WAL_BYTES_KEPT
