import random
import sqlite3
from contextlib import closing

import pytest

from memory_ops.ledger import index_state
from memory_ops.ledger.wipe import all_tables
from remq import Conflict, NotFound
from tests.integration.erasure.traces import (
    call,
    fill,
    places_of,
    run_about,
    say,
    write_guide,
    write_profiles,
)
from tests.support import runs, scripted_everything
from tests.support.rig import eventually
from tests.support.scripted_llm import asks_for


def done(rig, job):
    job = rig.finish(job)
    assert job.status == "succeeded", job.error
    return job


def points(rig):
    with rig.engine.ledger.read() as db:
        return rig.engine.index.count(index_state.live(db).generation)


def contents(rig, **filters):
    return [memory.content for memory in rig.memories(**filters)]


def retrievals_are_recorded(rig):
    with rig.engine.ledger.read() as db:
        return db.exec_driver_sql("SELECT count(*) FROM runs").scalar()


@pytest.mark.parametrize("single_user", [False, True], ids=["shared", "words shown"])
def test_erasing_a_user_leaves_none_of_their_words_and_all_of_anothers(
    full_rig, no_rebuild, single_user
):
    rig = full_rig
    rig.client.edit_workspace("w", single_user=single_user)
    fill(rig, "alicia", "Zanzibar")
    fill(rig, "bob", "Lisbon")
    guide = rig.client.get_tool("w", "search").guide
    rig.client.edit_memory("w", guide.memory_id, content="Avoid Zanzibar", reason="Zanzibar")
    bobs = rig.memories(user="bob"), rig.client.get_user("w", "bob")
    places = places_of(rig, "Zanzibar")
    assert {"profiles", "contributions", "memory_versions", "audit", "tool_calls"} <= set(places)
    assert ("guide_edits" in places) == single_user

    removed = done(rig, rig.client.erase_user("w", "alicia")).result.removed

    assert places_of(rig, "Zanzibar") == places_of(rig, "alicia") == []
    assert (rig.memories(user="bob"), rig.client.get_user("w", "bob")) == bobs
    assert (removed.sources, removed.tool_calls) == (3, 4)
    assert removed.memories >= 5
    assert {"contributions", "tool_calls"} <= set(places_of(rig, "Lisbon"))
    assert "worked in 0 of 1 call" in rig.client.get_tool("w", "search").guide.text
    assert rig.client.get_tool("w", "publish").calls == 2
    assert points(rig) == len(rig.memories())


def test_erasing_a_workspace_empties_every_table_and_spares_its_neighbour(full_rig, no_rebuild):
    rig = full_rig
    fill(rig, "alicia", "Zanzibar")
    rig.note("Deploying", "Run the checks first.", "other")
    queued = rig.client.add_trajectories("w", [run_about("Zanzibar", run_id="later")])
    memories = len(rig.memories(status="all"))

    job = done(rig, rig.client.erase_workspace("w"))

    assert places_of(rig, "Zanzibar") == places_of(rig, "alicia") == []
    with rig.engine.ledger.read() as db:
        left = {
            table.name: len(db.execute(table.select().filter_by(workspace="w")).all())
            for table in all_tables()
            if "workspace" in table.c
        }
    assert left.pop("erasure_marks") > 0
    assert {name: n for name, n in left.items() if n} == {"jobs": 1, "parts": 1, "audit": 1}
    assert job.result.removed.memories == memories
    assert [workspace.name for workspace in rig.client.list_workspaces().items] == ["other"]
    assert points(rig) == 1
    with pytest.raises(NotFound):
        rig.client.get_job(queued.id)


def test_no_table_escapes_the_erasure_of_a_workspace():
    """A new table needs a `workspace` column or a cascade from one, or must hold no one's data."""
    store_wide = {"api_keys", "index_generations", "outages", "workspaces"}

    def is_covered(table):
        parents = [key.column.table for key in table.foreign_keys if key.ondelete == "CASCADE"]
        return "workspace" in table.c or any(map(is_covered, parents))

    assert {table.name for table in all_tables() if not is_covered(table)} == store_wide


def test_erasing_sources_leaves_what_others_taught_in_their_words(full_rig):
    rig = full_rig
    first = rig.learn(run_about("Zanzibar", run_id="r", task_id="t"))
    write_guide(rig, tool="publish")
    rig.learn(run_about("Lisbon", run_id="other"))
    rig.learn(runs.refund(run_id="r"))  # its first form's calls are withdrawn here
    say(rig, "ann", "I live in Lisbon", conversation_id="c", time="2025-01-01T00:00:00Z")
    moved = say(rig, "ann", "I live in Zanzibar", conversation_id="c", time="2025-06-01T00:00:00Z")
    say(rig, "ann", "I play chess", conversation_id="c", time="2025-07-01T00:00:00Z")
    write_profiles(rig)
    assert "Zanzibar" in rig.client.get_user("w", "ann").profile.text

    for source in rig.client.list_sources("w").items:
        if source.job_id in (first.id, moved.id):
            done(rig, rig.client.erase_source("w", source.id))

    assert places_of(rig, "Zanzibar") == []
    assert {"The user lives in Lisbon.", "I play chess"} <= set(contents(rig, user="ann"))
    assert "chess" in rig.client.get_user("w", "ann").profile.text
    assert rig.memories(kind="task") != []
    assert points(rig) == len(rig.memories())


def test_a_shared_lesson_loses_the_erased_wording_and_keeps_the_other(make_rig):
    rig = make_rig()
    [memory_id] = rig.note("Deploying", "Test first.", metadata={"by": "Zanzibar"}).result.created
    rig.note("Deploying", "Test first.")
    rig.client.edit_memory("w", memory_id, content="Test first, says Zanzibar.")
    first = rig.memories()[0].sources[0].id

    job = done(rig, rig.client.erase_source("w", first))

    assert places_of(rig, "Zanzibar") == []
    assert [(m.id, m.content, m.support) for m in rig.memories()] == [(memory_id, "Test first.", 1)]
    assert job.result.updated == [memory_id]


def test_erasing_a_repeat_keeps_a_lessons_history_and_edits(make_rig):
    rig = make_rig()
    [memory_id] = rig.note("Deploying", "Test first.").result.created
    rig.note("Deploying", "Test first.", metadata={"by": "Zanzibar"})
    rig.client.edit_memory("w", memory_id, content="Always test first.")

    done(rig, rig.client.erase_source("w", rig.memories()[0].sources[1].id))

    assert places_of(rig, "Zanzibar") == []
    assert contents(rig) == ["Always test first."]
    assert rig.client.memory_history("w", memory_id).total == 4


def test_an_erased_memory_of_any_kind_is_gone_and_is_not_learned_again(full_rig):
    rig = full_rig
    told = ["I play chess", "I live in Zanzibar and I work at Acme", "I like tea"]
    say(rig, "ann", *told, conversation_id="c")
    write_profiles(rig)
    rig.note("Travelling", "Book Zanzibar early.", kind="tool")
    rig.learn(runs.refund())
    rig.client.add_tool_calls("w", [call("Error: no rows")])
    guide = write_guide(rig)
    for memory in rig.memories(kind="task"):
        rig.client.edit_memory("w", memory.id, content="Ask Zanzibar.")
    rig.client.edit_memory("w", guide.memory_id, content="Ask Zanzibar.")
    doomed = [m for m in rig.memories() if "Zanzibar" in m.content and "Acme" not in m.content]
    waiting = [rig.client.relearn("w"), rig.client.update_guide("w", "search")]

    jobs = [rig.client.erase_memory("w", memory.id) for memory in doomed]
    for job in (*waiting, *jobs, rig.client.relearn("w")):
        rig.finish(job)
    say(rig, "ann", *told, "I play golf", conversation_id="c")

    assert places_of(rig, "Zanzibar") == []
    assert {memory.kind for memory in rig.memories()} == {"personal"}
    assert {"The user works at Acme.", "I like tea", "I play golf"} <= set(contents(rig))
    kept = {skip.reason for job in jobs for skip in job.result.skipped}
    assert kept == {"source_kept", "calls_kept"}


def test_erasing_a_statement_takes_the_facts_drawn_from_it(make_rig, llm_settings):
    rig = make_rig(llm=llm_settings)
    say(rig, "ann", "I live in Zanzibar and I work at Acme", "I play chess")
    [statement] = [m for m in rig.memories() if m.content.startswith("I live")]

    removed = done(rig, rig.client.erase_memory("w", statement.id)).result.removed

    assert (removed.memories, removed.messages) == (3, 1)
    assert places_of(rig, "Zanzibar") == places_of(rig, "Acme") == []


@pytest.mark.parametrize("what", ["user", "workspace"])
def test_jobs_in_flight_bring_nothing_back(make_rig, llm_settings, llm_server, no_rebuild, what):
    rig = make_rig(llm=llm_settings)
    erasures = []

    def erase_then_answer(body):
        if asks_for(body, "WrittenFact") and not erasures:
            client = rig.client
            erase = client.erase_workspace if what == "workspace" else client.erase_user
            erasures.append(erase(*["w", "ann"][: 1 if what == "workspace" else 2]))
        return scripted_everything.answer(body)

    llm_server.respond = erase_then_answer
    rig.client.add_conversation("w", "ann", [runs.user("I live in Zanzibar")])
    rig.client.add_trajectories("w", [run_about("Zanzibar", user="ann")])
    while rig.step():
        pass

    done(rig, *erasures)
    assert places_of(rig, "Zanzibar") == []
    assert rig.client.retrieve("w", "Where do I live?", user="ann").memories == []


def test_a_waiting_import_cannot_bring_a_user_back(make_rig, no_rebuild):
    rig = make_rig()
    say(rig, "ann", "I live in Zanzibar")
    exported = rig.http.get("/v1/workspaces/w/export").content
    lines = {"Content-Type": "application/x-ndjson"}
    waiting = rig.http.post("/v1/workspaces/w/import", content=exported, headers=lines)
    assert waiting.status_code == 202, waiting.text

    job = done(rig, rig.client.erase_user("w", "ann"))

    assert rig.client.get_job(waiting.json()["id"]).status == "cancelled"
    assert [skip.reason for skip in job.result.skipped] == ["import_dropped"]
    assert places_of(rig, "Zanzibar") == []


def test_erasing_a_user_removes_their_retrieval_records_and_rebuilds_edge(make_rig):
    rig = make_rig()
    say(rig, "ann", "I live in Zanzibar")
    rig.client.retrieve("w", "Where do I live?", user="ann", run_id="r")
    eventually(lambda: retrievals_are_recorded(rig))
    [memory] = rig.memories()

    def index_files():
        return [place for place in places_of(rig, memory.id) if "/index/" in place]

    assert index_files() != []
    job = done(rig, rig.client.erase_user("w", "ann"))

    assert job.result.removed.retrievals == 1
    assert index_files() == []


def test_the_job_waits_for_a_reader_that_holds_the_old_pages(make_rig):
    rig = make_rig()
    [memory_id] = rig.note("Travelling", "Book Zanzibar early.").result.created
    with closing(sqlite3.connect(rig.engine.settings.data_dir / "ledger.db")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM memories").fetchone()
        job = rig.client.erase_memory("w", memory_id)
        rig.step()
        assert not rig.client.get_job(job.id).finished
        assert places_of(rig, "Zanzibar") != []
        reader.rollback()
        done(rig, job)
        assert places_of(rig, "Zanzibar") == []


def test_copies_that_sqlite_leaves_when_rows_move_are_cleared(make_rig):
    rig, rng = make_rig(), random.Random(1)
    [memory_id] = rig.note("Travelling", "Book early.").result.created
    doomed = set(rng.sample(range(3_000), 1_000))
    with rig.engine.ledger.write("w") as db:
        sql = db.exec_driver_sql
        sql("CREATE TABLE churn (n INTEGER PRIMARY KEY, words TEXT)")
        for new in range(3_000):
            for n in (new, rng.randint(0, new)):
                words = ("Zanzibar" if n in doomed else "Lisbon") * rng.randint(5, 100)
                sql(
                    "INSERT INTO churn VALUES (?1, ?2) ON CONFLICT DO UPDATE SET words = ?2",
                    (n, words),
                )
        sql("DELETE FROM churn WHERE words LIKE 'Z%'")
    with rig.engine.ledger.read() as db:
        db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    assert places_of(rig, "Zanzibar") != []

    done(rig, rig.client.erase_memory("w", memory_id))
    assert places_of(rig, "Zanzibar") == []


def test_an_erasure_holds_at_once_and_spares_what_is_written_next(make_rig, no_rebuild):
    rig = make_rig(limits={"waiting_parts": 2})
    rig.note("Deploying", "Test first.")
    for number in range(2):
        rig.client.add_trajectories("w", [runs.distinct(number)])

    job = rig.client.erase_workspace("w")
    assert rig.client.retrieve("w", "Deploying: test first").memories == []
    with pytest.raises(Conflict, match="takes effect"):
        rig.client.cancel_job(job.id)
    rig.note("Deploying", "Tag the release.")

    done(rig, job)
    assert contents(rig) == ["Tag the release."]


def test_what_is_not_there_is_a_404_and_a_repeat_by_key_is_the_same_job(make_rig, no_rebuild):
    rig = make_rig()
    say(rig, "a/b", "I live in Zanzibar")
    for path in ("nowhere", "w/memories/x", "w/sources/x", "w/users/x"):
        assert rig.http.delete(f"/v1/workspaces/{path}").status_code == 404

    first, again = (
        rig.http.delete("/v1/workspaces/w/users/a/b", headers={"Idempotency-Key": "k"})
        for _ in range(2)
    )
    assert (first.status_code, again.json()["id"]) == (202, first.json()["id"])


def test_a_late_retry_of_an_erased_write_stores_nothing(make_rig, no_rebuild):
    rig = make_rig()
    first = say(rig, "ann", "I live in Zanzibar", idempotency_key="k")
    done(rig, rig.client.erase_user("w", "ann"))

    assert say(rig, "ann", "I live in Zanzibar", idempotency_key="k").id == first.id
    assert places_of(rig, "Zanzibar") == []
