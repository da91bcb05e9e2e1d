"""PostgreSQL as it is run in production: behind a pooler, and with a standby that takes over."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import psycopg
import pytest

from memory_ops.ledger.database import ledger_url, open_ledger
from memory_ops.models.errors import Outage, SettingsError
from memory_ops.settings import Settings
from tests.support import runs
from tests.support.faults import Interrupted
from tests.support.rig import eventually
from tests.support.servers import PgBouncer, PostgresServer

LEFT_IN_THE_SESSION = """
    SELECT name FROM pg_prepared_statements
    UNION ALL SELECT name FROM pg_cursors WHERE name <> ''
    UNION ALL SELECT name FROM pg_settings WHERE source = 'session' AND setting <> reset_val
    UNION ALL SELECT 'a lock' FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
    UNION ALL SELECT pg_listening_channels()
"""


def note(rig, number):
    memory = {"when_to_use": f"Case {number}", "content": f"Ring extension {number}."}
    return rig.http.post(
        "/v1/workspaces/w/memories",
        json={"memories": [memory]},
        headers={"Idempotency-Key": f"note-{number}"},
    )


def test_behind_pgbouncer_nothing_needs_a_session_or_a_second_connection(make_rig, postgres):
    with PgBouncer(postgres, pool_size=1) as pooler:
        url = pooler.in_front_of(postgres.new_database())
        rig, other = make_rig(database_url=url), make_rig(database_url=url, data_dir="other")

        job = rig.learn(runs.refund() | {"user": "ann"}, *map(runs.distinct, range(6)))
        assert "refund_order" in rig.client.retrieve("w", "refund a kettle", user="ann").text
        for each in (rig, other) * 8:
            assert each.client.get_job(job.id).status == "succeeded"
        assert "refund_order" in rig.http.get("/v1/workspaces/w/export").text
        assert rig.finish(rig.client.erase_user("w", "ann")).status == "succeeded"
        assert rig.finish(rig.client.reindex()).status == "succeeded"

        with psycopg.connect(url) as next_client:
            assert next_client.execute(LEFT_IN_THE_SESSION).fetchall() == []


def test_with_no_pooler_statements_are_prepared(postgres, migrated_database):
    settings = Settings(database_url=postgres.new_database(copy_of=migrated_database))
    with closing(open_ledger(settings)) as ledger, ledger.read() as db:
        asked = "SELECT count(*) FROM pg_prepared_statements WHERE statement LIKE '%%count%%'"
        assert [db.exec_driver_sql(asked).scalar() for _ in range(10)][-1] == 1


@pytest.mark.parametrize(
    "hosts", ["a:5432,b:5433/remq", "a,b/remq", "/remq?host=a:5432&host=b:5433", "/remq?host=a,b"]
)
def test_of_several_hosts_the_one_that_takes_writes_is_chosen(hosts):
    url = ledger_url(Settings(database_url=f"postgresql://remq:p%40ss,word@{hosts}"))
    _, options = url.get_dialect()().create_connect_args(url)

    assert (options["host"], options["target_session_attrs"]) == ("a,b", "read-write")
    assert (options["user"], options["password"]) == ("remq", "p@ss,word")
    assert options.get("port", "").strip(",") == ("5432,5433" if "5433" in hosts else "")


def test_a_url_overrides_the_defaults_and_a_bad_one_is_not_quoted():
    url = ledger_url(Settings(database_url="postgresql://u:a,b@db/remq?connect_timeout=9"))
    assert (url.host, url.password, url.query["connect_timeout"]) == ("db", "a,b", "9")
    assert "target_session_attrs" not in url.query and "tcp_user_timeout" in url.query
    with pytest.raises(SettingsError, match=r"^database_url is not a URL$"):
        ledger_url(Settings(database_url="postgresql://u:secret@a,b/remq?nonsense=1"))


@pytest.mark.parametrize("asked", ["a write", "/ready"])
def test_connections_to_a_server_that_turned_read_only_are_dropped(
    make_rig, postgres, migrated_database, asked
):
    url = postgres.new_database(copy_of=migrated_database)
    database = url.rpartition("/")[2]
    postgres.execute(f"ALTER DATABASE {database} SET default_transaction_read_only = on")
    rig = make_rig(database_url=url)
    with rig.engine.ledger.read(), rig.engine.ledger.read(), rig.engine.ledger.read():
        pass
    # As when a name moves to the new primary: only new connections can write.
    postgres.execute(f"ALTER DATABASE {database} RESET default_transaction_read_only")

    def ask():
        return rig.http.get("/ready") if asked == "/ready" else note(rig, 1)

    refused = ask()
    assert (refused.status_code, refused.json()["code"]) == (503, "ledger_read_only")
    assert ask().is_success


@pytest.fixture
def pair(make_rig):
    with ExitStack() as servers:
        primary = servers.enter_context(PostgresServer())
        url = primary.new_database()
        yield primary, servers.enter_context(primary.standby()), url


def test_through_pgbouncer_a_failover_refuses_writes_for_a_while_and_loses_none(make_rig, pair):
    primary, standby, url = pair
    with PgBouncer(primary) as pooler:
        rig = make_rig(database_url=pooler.in_front_of(url))
        rig.learn(runs.refund())
        answers = {}

        def send(numbers):
            for number in numbers:
                answers[number] = note(rig, number)
                if not answers[number].is_success:
                    return

        with ThreadPoolExecutor(3) as pool:
            senders = [pool.submit(send, range(first, 10_000, 3)) for first in range(3)]
            eventually(lambda: len(answers) >= 9 and 0 in answers)
            primary.crash()
            pooler.point_at(standby)
            [sender.result() for sender in senders]
        assert {answer.status_code for answer in answers.values()} == {202, 503}

        eventually(lambda: rig.http.get("/ready").json()["code"] == "ledger_read_only")
        refused = note(rig, -1)
        assert (refused.status_code, refused.json()["code"]) == (503, "ledger_read_only")
        assert "Retry-After" in refused.headers
        assert "refund_order" in rig.client.retrieve("w", "refund a kettle").text

        standby.promote()
        assert rig.http.get("/ready").is_success
        for number, answer in answers.items():
            job_id = (answer if answer.is_success else note(rig, number)).json()["id"]
            assert rig.finish(rig.client.get_job(job_id)).status == "succeeded"
        jobs = rig.client.list_jobs(workspace="w", limit=500).items
        assert sum(job.kind == answers[0].json()["kind"] for job in jobs) == len(answers)


def test_a_url_with_both_hosts_follows_a_failover_in_mid_part_at_no_cost(make_rig, pair):
    primary, standby, url = pair
    rig = make_rig(database_url=url.replace("@", f"@127.0.0.1:{standby.port},"))

    def fail_over():
        primary.crash()
        with pytest.raises(Outage, match="cannot be used"):
            rig.engine.ledger.require_writable()
        standby.promote()

    rig.swap(embedder=Interrupted(rig.engine.embedder, "embed", fail_over))
    job = rig.note("Watering a fern", "Daily.")

    assert (job.status, job.attempts, len(rig.memories())) == ("succeeded", 1, 1)
    assert rig.client.retrieve("w", "Watering a fern").memories
