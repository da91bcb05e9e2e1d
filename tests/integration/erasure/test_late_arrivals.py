"""What was under way during an erasure stays out, and what is sent anew comes in."""

from datetime import UTC, datetime, timedelta

import pytest

from memory_ops.ledger.erasure_marks import marks
from memory_ops.lifecycle.erasure.retention import expire
from remq import NotFound
from tests.integration.erasure.traces import call, places_of, run_about, say
from tests.support import runs

pytestmark = pytest.mark.usefixtures("no_rebuild")


@pytest.fixture
def rig(make_rig):
    rig = make_rig()
    say(rig, "alicia", "I play chess")
    return rig


@pytest.fixture(params=["user", "workspace"])
def erase(request):
    def erase(rig):
        client = rig.client
        is_user = request.param == "user"
        rig.finish(client.erase_user("w", "alicia") if is_user else client.erase_workspace("w"))

    return erase


def post(rig, route, **body):
    answer = rig.http.post(f"/v1/workspaces/w/{route}", json=body).raise_for_status().json()
    return reasons(rig.finish(rig.client.get_job(answer.get("id") or answer["job_id"])))


def reasons(job):
    assert job.status == "succeeded"
    return [skip.reason for skip in job.result.skipped]


def send_each_kind(rig, word, user="alicia", **fields):
    fields |= {"user": user}
    return [
        *post(rig, "trajectories", trajectories=[run_about(word, **fields)]),
        *post(rig, "tool-calls", calls=[call(f"Error: {word} is closed", **fields)]),
        *post(rig, "conversations", messages=[runs.user(f"I live in {word}")], **fields),
    ]


def start_of(run):
    return run | {"messages": run["messages"][:3], "score": None}


def test_what_began_before_is_skipped_and_what_began_after_is_learned(
    make_rig, database_url, erase
):
    rig = make_rig(database_url=database_url)
    say(rig, "alicia", "I play chess")
    erase(rig)
    workspaces = rig.client.list_workspaces().total

    assert send_each_kind(rig, "Zanzibar", age_seconds=600) == ["erased"] * 3
    assert post(rig, "outcomes", run_id="r", user="alicia", score=1, age_seconds=600) == ["erased"]
    assert places_of(rig, "Zanzibar") == places_of(rig, "alicia") == []
    assert rig.client.list_workspaces().total == workspaces

    assert "erased" not in send_each_kind(rig, "Lisbon", age_seconds=0)
    assert "erased" not in send_each_kind(rig, "Porto")
    assert rig.client.get_user("w", "alicia").sources == 4


def test_a_first_run_stays_out_though_there_was_nothing_to_erase(make_rig, erase):
    rig = make_rig()
    with pytest.raises(NotFound):
        erase(rig)

    assert send_each_kind(rig, "Zanzibar", age_seconds=600) == ["erased"] * 3
    assert places_of(rig, "Zanzibar") == places_of(rig, "alicia") == []


def test_the_others_in_a_batch_are_stored(rig):
    rig.finish(rig.client.erase_user("w", "alicia"))
    calls = [call("Error: closed", user=user, age_seconds=600) for user in ("bob", "alicia", None)]

    [skip] = rig.finish(rig.client.add_tool_calls("w", calls)).result.skipped

    assert skip.detail.startswith("calls[1] began before")
    assert rig.client.get_tool("w", "search").calls == 2


@pytest.mark.parametrize("user", ["alicia", None])
def test_a_run_that_retrieved_before_was_open(rig, erase, user):
    rig.client.retrieve("w", "Do I play chess?", user="alicia", run_id="r")
    erase(rig)
    rig.note("Deploying", "Test first.")
    rig.client.retrieve("w", "The report is not signed", user=user, run_id="r")

    assert rig.client.list_users("w").total == 0
    assert reasons(rig.learn(run_about("Zanzibar", user=user, run_id="r"))) == ["erased"]
    assert post(rig, "outcomes", run_id="r", user=user, score=1) == ["erased"]
    assert places_of(rig, "Zanzibar") == places_of(rig, "alicia") == []
    assert "erased" not in reasons(rig.learn(run_about("Lisbon", user="alicia", run_id="next")))


def test_another_users_run_with_the_same_id_is_stored(rig):
    rig.client.retrieve("w", "Do I play chess?", user="alicia", run_id="1")
    rig.finish(rig.client.erase_user("w", "alicia"))

    assert rig.learn(run_about("Lisbon", user="bob", run_id="1")).result.created


@pytest.mark.parametrize("run_id", ["r", None])
def test_a_run_that_goes_on_was_open(rig, erase, run_id):
    run = run_about("Zanzibar", user="alicia", run_id=run_id)
    rig.learn(start_of(run))
    erase(rig)

    assert reasons(rig.learn(run)) == ["erased"]
    assert places_of(rig, "Zanzibar") == []
    assert rig.learn(run_about("Lisbon", user="alicia", run_id=run_id)).result.created


def test_an_erased_source_does_not_come_back_as_its_run_goes_on(make_rig):
    rig, run = make_rig(), run_about("Zanzibar", run_id="r")
    rig.learn(start_of(run))
    rig.finish(rig.client.erase_source("w", rig.client.list_sources("w").items[0].id))

    assert reasons(rig.learn(run)) == ["erased"]


def test_a_late_score_does_not_bring_a_users_run_back(rig):
    run = run_about("Zanzibar", user="alicia", run_id="r", score=1)
    rig.learn(run | {"score": None})
    rig.finish(rig.client.erase_user("w", "alicia"))

    assert reasons(rig.learn(run)) == ["erased"]


def test_the_same_run_sent_anew_is_learned_and_may_go_on(rig, erase):
    run = run_about("Zanzibar", user="alicia", run_id="r")
    rig.client.retrieve("w", "Do I play chess?", user="alicia", run_id="r")
    rig.learn(start_of(run))
    erase(rig)

    assert "erased" not in reasons(rig.learn(start_of(run)))
    assert rig.learn(run).result.created


@pytest.mark.parametrize("conversation_id", ["c", None])
def test_a_conversation_that_goes_on_loses_its_erased_history(rig, conversation_id):
    told = ["I live in Zanzibar", "I like tea", "I play golf"]
    say(rig, "alicia", told[0], conversation_id=conversation_id)
    rig.finish(rig.client.erase_user("w", "alicia"))

    for turn in (2, 3):
        job = say(rig, "alicia", *told[:turn], conversation_id=conversation_id)
        assert reasons(job) == ["erased"]

    assert places_of(rig, "Zanzibar") == []
    assert [memory.content for memory in rig.memories()] == told[1:]
    assert rig.client.get_user("w", "alicia").sources == 2


def test_a_turn_that_repeats_an_erased_one_does_not_bring_the_history_back(rig):
    say(rig, "alicia", "I live in Zanzibar", "yes", conversation_id="c")
    rig.finish(rig.client.erase_user("w", "alicia"))

    say(rig, "alicia", "I live in Zanzibar", "yes", "yes", conversation_id="c")

    assert places_of(rig, "Zanzibar") == []


def test_the_same_conversation_sent_anew_is_learned_turn_by_turn(rig):
    told = ["I live in Lisbon", "I like tea", "I play golf"]
    say(rig, "alicia", *told[:2], conversation_id="c")
    rig.finish(rig.client.erase_user("w", "alicia"))

    for turn in (1, 2, 3):
        assert reasons(say(rig, "alicia", *told[:turn], conversation_id="c")) == []
    assert [memory.content for memory in rig.memories()] == told


def test_what_is_dated_just_before_a_users_erasure_is_late_and_a_backfill_is_not(rig):
    def ago(**delta):
        return (datetime.now(UTC) - timedelta(**delta)).isoformat(timespec="seconds")

    rig.finish(rig.client.erase_user("w", "alicia"))

    assert "erased" not in send_each_kind(rig, "Faro", time=ago(seconds=0))
    assert send_each_kind(rig, "Zanzibar", time=ago(hours=1)) == ["erased"] * 3
    assert "erased" not in send_each_kind(rig, "Lisbon", time=ago(days=3))
    assert "erased" not in send_each_kind(rig, "Porto", time=ago(hours=1), age_seconds=0)
    old = runs.user("I live in Zanzibar") | {"time": ago(hours=1)}
    assert post(rig, "conversations", user="alicia", messages=[old, runs.user("I like tea")]) == [
        "erased"
    ]
    assert places_of(rig, "Zanzibar") == []
    assert "I like tea" in [memory.content for memory in rig.memories(user="alicia")]


def test_marks_are_dropped_when_their_time_is_up(rig):
    rig.finish(rig.client.erase_user("w", "alicia"))
    assert expire(rig.engine) == 0
    with rig.engine.ledger.write("w") as db:
        ends = [mark.expires_at for mark in db.execute(marks.select())]
        db.execute(marks.update().values(expires_at=datetime.now(UTC)))

    assert max(ends) > datetime.now(UTC) + timedelta(days=30)  # as long as a spool keeps an item
    assert expire(rig.engine) == len(ends)
    assert expire(rig.engine) == 0
