"""An LLM may repeat what it saw and didn't cite."""

import pytest

from memory_ops.ledger.tables import contributions
from tests.integration.erasure.traces import call, places_of, run_about, write_guide
from tests.support import scripted_everything
from tests.support.scripted_llm import Status

pytestmark = pytest.mark.usefixtures("no_rebuild")


@pytest.fixture
def rig(make_rig, llm_settings, llm_server):
    """Whenever its LLM has read of Zanzibar, it drops a hint in every lesson."""

    def gossip(body):
        reply = scripted_everything.answer(body)
        for lesson in reply.get("lessons", []) if "Zanzibar" in str(body) else []:
            lesson["advice"] += " Think of the spice island."
        return reply

    llm_server.respond = gossip
    return make_rig(llm=llm_settings)


def attempt(word, user, score=1):
    steps = run_about(word, user=user, task_id="t", score=score)
    return steps | {"run_id": user}


def whole(rig, memory):
    return str(rig.client.memory_triggers("w", memory.id))


def forget_what_was_seen(rig):
    """As 0.1.0 stored its lessons."""
    with rig.engine.ledger.write("w") as db:
        for row in db.execute(contributions.select()).all():
            draft = {name: value for name, value in row.draft.items() if name != "seen"}
            db.execute(contributions.update().filter_by(seq=row.seq).values(draft=draft))


@pytest.mark.parametrize("is_old", [False, True], ids=["noted", "inferred"])
@pytest.mark.parametrize("together", [True, False], ids=["one part", "compared"])
def test_lessons_written_in_sight_of_an_erased_run_are_written_again(rig, together, is_old):
    hers, his = attempt("Zanzibar", "alicia", score=0), attempt("Lisbon", "bob")
    for batch in [[hers, his]] if together else [[hers], [his]]:
        rig.learn(*batch)
    [bobs] = [its.id for its in rig.client.list_sources("w").items if its.user == "bob"]
    with rig.engine.ledger.read() as db:
        drafts = [row.draft for row in db.execute(contributions.select())]
    only_his = [its for its in drafts if [e["source_id"] for e in its["evidence"]] == [bobs]]
    assert any("spice island" in draft["content"] for draft in only_his)
    if is_old:
        forget_what_was_seen(rig)

    job = rig.client.erase_user("w", "alicia")
    assert not any("spice island" in whole(rig, memory) for memory in rig.memories(status="all"))
    job = rig.finish(job)

    assert places_of(rig, "spice island") == places_of(rig, "Zanzibar") == []
    assert [skip.reason for skip in job.result.skipped] == ["relearning"]
    assert {its.id for memory in rig.memories() for its in memory.sources} == {bobs}


@pytest.mark.parametrize("is_old", [False, True], ids=["noted", "inferred"])
def test_lessons_that_never_saw_the_run_stay_as_they_are(rig, is_old):
    rig.learn(attempt("Lisbon", "bob"))
    before = [(memory.id, memory.content) for memory in rig.memories()]
    rig.learn(attempt("Zanzibar", "alicia", score=0))
    if is_old:
        forget_what_was_seen(rig)

    job = rig.finish(rig.client.erase_user("w", "alicia"))

    assert job.result.skipped == []
    assert [(memory.id, memory.content) for memory in rig.memories()] == before != []


def test_a_reverted_run_still_takes_with_it_the_lessons_that_saw_it(rig):
    hers = rig.learn(attempt("Zanzibar", "alicia", score=0))
    rig.learn(attempt("Lisbon", "bob"))
    rig.finish(rig.client.revert_job(hers.id))
    assert places_of(rig, "spice island") != []

    rig.finish(rig.client.erase_user("w", "alicia"))

    assert places_of(rig, "spice island") == []


def test_a_guide_loses_advice_that_saw_the_users_call_and_cites_anothers(rig):
    calls = [call("Error: closed", user="bob")] * 3 + [call("Zanzibar", True, user="alicia")]
    rig.finish(rig.client.add_tool_calls("w", calls))
    write_guide(rig)

    def advice():
        with rig.engine.ledger.read() as db:
            return db.exec_driver_sql("SELECT count(*) FROM guide_edits").scalar()

    assert advice() > 0
    rig.client.erase_user("w", "alicia")
    assert advice() == 0


def test_a_jobs_error_loses_the_word_that_the_provider_echoed(rig, llm_server):
    llm_server.respond = lambda body: Status(400, "Unexpected token Zanzibar.")
    failed = rig.learn(attempt("Zanzibar", "alicia"))
    assert "Zanzibar" in failed.error.message

    rig.finish(rig.client.erase_user("w", "alicia"))

    assert places_of(rig, "Zanzibar") == []
    assert "(HTTP 400)" in rig.client.get_job(failed.id).error.message
