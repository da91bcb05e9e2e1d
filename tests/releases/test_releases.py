"""What each release stored, this code opens whole. make.py writes a new release's fixtures."""

import json
import lzma
import sqlite3
import tarfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from memory_ops.kinds.task.spans.learn import learn_traces
from memory_ops.kinds.task.submit import learn_quiet_runs
from memory_ops.kinds.tool.checks.schedule import update_overdue_rules
from memory_ops.ledger.schema import schema
from memory_ops.ledger.wipe import all_tables
from memory_ops.lifecycle.ledger.restore import restore
from memory_ops.memories.composing import compose_overdue
from memory_ops.memories.indexing import finish_pending
from memory_ops.models.ids import digest
from remq._config import load_settings
from tests.integration.otlp.exports import TRACE
from tests.releases.store import REVIEWED, SETTINGS, SHOP, TEAM, answers, sign_in, whole_wording
from tests.support import scripted_everything
from tests.support.rig import eventually
from tests.support.scripted_llm import ScriptedLLM

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def open_store(make_rig):
    with ScriptedLLM(scripted_everything.answer) as server:

        def open_(**settings):
            llm = {"model": "scripted", "base_url": server.base_url}
            rig = make_rig(llm=llm, **SETTINGS, **settings)
            sign_in(rig)
            return rig

        yield open_


def text_of(file):
    return lzma.decompress(file.read_bytes()).decode()


def expected_of(release, ledger):
    return json.loads(text_of(release / "expected.json.xz"))[ledger]


def as_of_then(now, then):
    """`now` without the fields that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_of_then(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_of_then, now, then))
    return now


def before_rewording(answer):
    if "memory_version" not in answer:
        return answer
    versions = [each for each in answer["memory_version"] if each["cause"] != "reworded"]
    return {**answer, "memory_version": versions}


def apart_from_wording(value):
    """Lessons and guides are worded again on upgrade, each as a new version."""
    if isinstance(value, list):
        return list(map(apart_from_wording, value))
    if not isinstance(value, dict):
        return value
    reworded = {"bullets", "findings", "ids_used", "records"}
    if value.get("kind") == "tool" or (value.get("kind") == "task" and "version" in value):
        reworded |= {"when_to_use", "content", "version", "updated_at"}
    if value.get("draft", {}).get("kind") == "tool":
        reworded.add("created_at")
    return {key: apart_from_wording(item) for key, item in value.items() if key not in reworded}


def assert_reads_as_it_did(rig, expected):
    all_tables()
    with rig.engine.ledger.read() as db:
        context = MigrationContext.configure(db, opts={"version_table": "remq_schema"})
        assert compare_metadata(context, schema) == [], "change tables by a new migration"
    found = answers(rig)
    for path, then in expected["answers"].items():
        assert apart_from_wording(as_of_then(before_rewording(found[path]), then)) == (
            apart_from_wording(then)
        ), path
    for then in expected["answers"]["/v1/workspaces/w/memories?status=all&limit=1000"]["items"]:
        shown = [then["when_to_use"], then["content"]]
        history = rig.client.memory_history("w", then["id"]).items
        [kept] = [its for its in history if its.version == then["version"]]
        assert [kept.when_to_use, kept.content] == shown
        if then["kind"] != "tool":  # 0.1.0 showed the whole
            whole = expected.get("whole", {}).get(then["id"], shown)
            assert whole_wording(rig, then["id"]) == whole


def assert_goes_on_working(rig, expected):
    client = rig.client
    assert rig.http.get("/v1/jobs", headers={"Authorization": ""}).status_code == 401
    for job_id in expected["unfinished"]:
        job = rig.finish(client.get_job(job_id))
        assert job.status == "succeeded" and job.result.created, job
    assert rig.finish(client.check()).result.checked.agrees
    for query, memory_id in expected["recalled"]:
        assert memory_id in [found.id for found in client.retrieve(**query, preview=True).memories]

    # These rest on stored hashes.
    assert client.add_trajectories(TEAM, **expected["sent"]).id == expected["first_job"]
    again = client.add_trajectories(TEAM, expected["sent"]["trajectories"])
    assert [skip.reason for skip in again.result.skipped] == ["duplicate"]
    call = {"tool": "搜索/web", "input": {"q": "tides"}, "output": "Error: 429", "success": False}
    call |= {"task": "Find the tide times", "id": "c1"}
    again = client.add_tool_calls("w", [call, call | {"input": {"q": "moons"}}])
    assert [skip.detail[:8] for skip in again.result.skipped] == ["calls[0]"]
    client.add_trajectories(
        TEAM, [run | {"score": 0.25} for run in expected["sent"]["trajectories"]]
    )
    assert [source.score for source in client.list_sources(TEAM).items] == [0.25]
    assert client.report_outcome("w", 0.5, run_id="run-1").replaced == 1
    if f"/v1/workspaces/{SHOP}/export" in expected["answers"]:
        assert_the_shop_goes_on(rig)


def assert_the_shop_goes_on(rig):
    client = rig.client
    assert client.check_call(SHOP, "search", {"limit": 500}).warnings
    assert not client.check_call(SHOP, "search", {"limit": 20}).warnings
    [proposal] = client.list_proposals(REVIEWED).items
    assert proposal.memory.content == "Look the parcel up."
    assert [its.name for its in client.list_webhooks(SHOP).items] == ["hook"]

    def has_caught_up():
        compose_overdue(rig.engine)
        learn_traces(rig.engine)
        rig.step()
        sources = client.list_sources(SHOP, limit=100).items
        is_traced = any(its.run_id == TRACE and its.learned_at for its in sources)
        return is_traced and 21 in [its.support for its in rig.memories(SHOP, kind="task")]

    eventually(has_caught_up)


def rebuild(rig, job_id):
    """In its own queue, since `finish` would retry the LLM's waiting parts first, for ever."""

    def ended():
        rig.runner.run_next("direct")
        return rig.client.get_job(job_id).finished

    eventually(ended)


def test_this_version_has_fixtures():
    assert version("remq") in [folder.name for folder in RELEASES], "python -m tests.releases.make"


def test_a_data_folder_opens_whole(release, open_store):
    with tarfile.open(release / "data-folder.tar.xz") as archive:
        archive.extractall("data", filter="data")
    rig, expected = open_store(), expected_of(release, "sqlite")

    assert_reads_as_it_did(rig, expected)
    assert_goes_on_working(rig, expected)


def test_a_score_that_never_reached_its_trajectory_teaches_after_the_upgrade(make_rig):
    with tarfile.open(RELEASES[0] / "data-folder.tar.xz") as archive:
        archive.extractall("data", filter="data")
    # The release's rows for a run that ended unscored, and was then reported as a success.
    with closing(sqlite3.connect("data/ledger.db")) as db, db:
        name = digest(["run", "run-1"])
        db.execute(
            "UPDATE sources SET run_id = 'run-1', identity = ?, score = NULL, user = 'li'"
            " WHERE workspace = ?",
            [name, TEAM],
        )
        db.execute("UPDATE runs SET workspace = ?, user = 'li' WHERE key = ?", [TEAM, name])
    rig = make_rig()
    sign_in(rig)

    learn_quiet_runs(rig.engine)
    job = rig.finish(rig.client.list_jobs(workspace=TEAM).items[0])
    assert (job.kind, job.status) == ("relearn", "succeeded")
    lessons = rig.memories(TEAM, kind="task")
    assert ("playbook", "extractive") in [(m.metadata["type"], m.author) for m in lessons]
    assert rig.client.report_outcome(TEAM, 0, run_id="run-1", user="li").replaced == 1
    left = [m.metadata["type"] for m in rig.memories(TEAM, kind="task")]
    assert {"playbook", "success"}.isdisjoint(left)


def test_calls_that_were_stored_before_there_were_rules_teach_them(make_rig):
    with tarfile.open(RELEASES[0] / "data-folder.tar.xz") as archive:
        archive.extractall("data", filter="data")
    # More of the release's rows, like one that it stored.
    with closing(sqlite3.connect("data/ledger.db")) as db, db:
        db.row_factory = sqlite3.Row
        row = dict(db.execute("SELECT * FROM tool_calls WHERE given_id = 'c1'").fetchone())
        for at, limit in enumerate([10, 500, 50] * 10):
            error = "too many rows" if limit > 100 else None
            row |= {"seq": None, "id": digest(at), "given_id": None, "task": f"Task {at}"}
            row |= {
                "input": json.dumps({"limit": limit}),
                "success": not error,
                "error_class": error,
            }
            db.execute(
                f"INSERT INTO tool_calls VALUES ({', '.join('?' * len(row))})", [*row.values()]
            )
    rig = make_rig()
    sign_in(rig)

    def is_stopped():
        update_overdue_rules(rig.engine)
        return rig.client.check_call(row["workspace"], row["tool"], {"limit": 600}).warnings

    assert eventually(is_stopped, seconds=30)[0].failed == 10


def test_a_backup_is_restored_whole(release, open_store):
    with tarfile.open(release / "data-folder.tar.xz") as archive:
        archive.extract("./ledger.db", "backup", filter="data")
    job_id = restore(load_settings(), Path("backup/ledger.db"))
    rig = open_store()

    rebuild(rig, job_id)
    assert_goes_on_working(rig, expected_of(release, "sqlite"))


def test_a_postgresql_dump_opens_whole(release, open_store, postgres):
    url = postgres.new_database()
    with psycopg.connect(url) as connection:
        connection.execute(text_of(release / "postgresql.sql.xz"))
    # One part has been waiting for the index ever since the dump was made.
    rig = open_store(database_url=url, jobs={"outage_deadline_seconds": 1e10})
    expected = expected_of(release, "postgresql")

    assert_reads_as_it_did(rig, expected)
    rebuild(rig, rig.client.reindex().id)
    assert_goes_on_working(rig, expected)


def test_the_releases_memories_get_a_profile_and_dates_in_the_index(open_store):
    with tarfile.open(RELEASES[0] / "data-folder.tar.xz") as archive:
        archive.extractall("data", filter="data")
    with closing(sqlite3.connect("data/ledger.db")) as db, db:
        db.execute("UPDATE memories SET content = 'I am vegan' WHERE content = 'I play chess'")
    rig = open_store()
    finish_pending(rig.engine)

    assert (
        "vegan" in rig.client.retrieve("w", "Order dinner", user="ann", preview=True).profile.text
    )
    for query, memory_id in expected_of(RELEASES[0], "sqlite")["recalled"]:
        found = rig.client.retrieve(**query, since="2001-01-01T00:00:00Z", preview=True)
        assert memory_id in [memory.id for memory in found.memories]
