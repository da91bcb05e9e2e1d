"""A history that is sent again as it grows is one run."""

from datetime import timedelta

import pytest

from memory_ops.kinds.task import submit
from memory_ops.kinds.tool.ledger import tool_calls
from memory_ops.models.ids import new_id, now
from tests.integration.transfer.workspace import exported, load, send
from tests.support import runs

IDS = {
    "one run_id": lambda: {"run_id": "chat"},
    "no run_id": dict,
    "generated ids": lambda: {"run_id": new_id(), "generated_run_id": True},
}


@pytest.fixture
def lite(make_rig):
    return make_rig()


def chat(turns, topic="order", score=None, **fields):
    """Its first turn is the same whatever the topic."""
    parts = [runs.system(f"You help customers. This is turn {turns}.")]
    for turn in range(turns):
        about = f"{topic if turn else 'order'} {turn}"
        parts += [
            runs.user(f"Where is {about}?"),
            runs.call("track", {"what": about}, "On its way"),
        ]
        parts.append(runs.agent(f"{about} is on its way."))
    return runs.run(*parts, score=score, **fields)


def lengths(rig, workspace="w"):
    """Of each run, in turns."""
    listed = [s for s in rig.client.list_sources(workspace).items if s.replaced_by is None]
    whole = (rig.client.get_source(workspace, source.id).content for source in listed)
    return sorted(len(content["messages"]) // 4 for content in whole)


def calls(rig, workspace="w"):
    return rig.client.get_tool(workspace, "track").calls


def reasons(job):
    return [skip.reason for skip in job.result.skipped]


@pytest.mark.parametrize("ids", IDS)
def test_five_turns_are_one_run_with_five_calls(rig, ids):
    for turns in range(1, 6):
        rig.learn(chat(turns, **IDS[ids]()))
    assert (lengths(rig), calls(rig), rig.client.get_workspace("w").sources) == ([5], 5, 1)

    rig.learn(*(chat(turns, **IDS[ids]()) for turns in range(1, 6)), workspace="batch")
    assert (lengths(rig, "batch"), calls(rig, "batch")) == ([5], 5)


@pytest.mark.parametrize("ids", IDS)
def test_a_shorter_form_that_comes_late_replaces_nothing(lite, ids):
    for turns in (1, 4):
        lite.learn(chat(turns, **IDS[ids]()))
    for turns in (3, 1):
        assert reasons(lite.learn(chat(turns, age_seconds=600, **IDS[ids]()))) == ["duplicate"]
    assert (lengths(lite), calls(lite)) == ([4], 4)


@pytest.mark.parametrize("ids", ["no run_id", "generated ids"])
@pytest.mark.parametrize("interleaved", [False, True])
def test_chats_that_only_begin_alike_stay_apart(lite, ids, interleaved):
    turns = [(turns, topic) for topic in ("order", "parcel") for turns in (1, 2, 3)]
    for turn in sorted(turns) if interleaved else turns:
        lite.learn(chat(*turn, **IDS[ids]()))
    assert (lengths(lite), calls(lite)) == ([3, 3], 6)


def test_no_history_continues_another_users_another_tasks_or_a_named_run(lite):
    others = [{"user": "ann"}, {"user": "bob"}, {"task_id": "t"}, {"run_id": "a"}, {"run_id": "b"}]
    for turns, fields in enumerate([*others, {}], start=1):
        lite.learn(chat(turns, **fields))
    assert lengths(lite) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("order", [1, -1])
def test_an_attempt_that_stopped_early_is_not_the_start_of_a_better_one(lite, order):
    better = runs.refund(task_id="t")
    for attempt in [better | {"messages": better["messages"][:3], "score": 0}, better][::order]:
        lite.learn(attempt)
    assert sorted(source.score for source in lite.client.list_sources("w").items) == [0, 1]


def test_an_attempt_that_raised_is_not_the_start_of_its_retry(lite):
    retry = runs.refund(**IDS["generated ids"]())
    crash = {"messages": retry["messages"][:3], "metadata": {"raised": "OSError"}}
    lite.learn({**crash, "run_id": "first", "generated_run_id": True})
    lite.learn(retry)
    lite.client.report_outcome("w", 0, run_id="first")
    assert [source.score for source in lite.client.list_sources("w").items] == [1, 0]


def test_any_turns_id_scores_the_chat_and_later_turns_keep_what_was_known(lite):
    first = chat(1, run_id="first", generated_run_id=True)
    first["messages"][3] |= {"is_error": True, "seconds": 2}
    lite.learn(first)
    lite.learn(chat(2, run_id="second", generated_run_id=True))
    lite.client.report_outcome("w", 1, run_id="first")
    lite.learn(chat(3, run_id="third", generated_run_id=True))

    [source] = lite.client.list_sources("w").items
    tool = lite.client.get_tool("w", "track")
    assert (source.score, tool.calls, tool.successes) == (1, 3, 2)


def test_reverting_a_turn_says_what_stays_and_brings_the_shorter_form_back(rig):
    jobs = [rig.learn(chat(turns, run_id="chat")) for turns in (1, 2, 3, 4)]
    for job, stays, left in [(2, True, 4), (3, False, 2), (0, True, 2)]:
        done = rig.finish(rig.client.revert_job(jobs[job].id))
        assert ("sent_again" in reasons(done)) == stays
        assert (lengths(rig), calls(rig)) == ([left], left)

    rig.learn(chat(5, run_id="chat"))
    assert (lengths(rig), calls(rig)) == ([5], 5)


def test_a_grown_run_is_exported_once_and_goes_on_growing(lite):
    for turns in (1, 2, 3):
        lite.learn(chat(turns))
    file = lite.http.get("/v1/workspaces/w/export").content
    assert file.count(b"order 0 is on its way") == 1
    lite.finish(lite.client.get_job(send(lite, file, "copy").json()["id"]))

    longer = lite.learn(chat(4), workspace="copy")
    assert (lengths(lite, "copy"), calls(lite, "copy")) == ([4], 4)
    lite.finish(lite.client.revert_job(longer.id))
    assert (lengths(lite, "copy"), calls(lite, "copy")) == ([3], 3)


def test_a_long_run_is_learned_when_it_brings_news_or_goes_quiet(lite, monkeypatch):
    def grow(*parts):
        messages.extend(runs.run(*parts)["messages"])
        return lite.learn({"messages": messages, "score": 1, "run_id": "chat"})

    def learned_at():
        return lite.client.list_sources("w").items[0].learned_at

    messages = []
    more = [runs.user("And now?"), runs.call("track", {"what": "it"}, "Near"), runs.agent("Near.")]
    grow(*chat(26)["messages"])
    assert [reasons(grow(*more)) for _ in range(2)] == [["still_growing"]] * 2
    assert (calls(lite), learned_at()) == (28, None)

    assert "still_growing" not in reasons(grow(runs.call("track", {}, "Error: `what` is missing")))
    assert "still_growing" not in reasons(grow(*more))
    assert "recovery" in {memory.metadata["type"] for memory in lite.memories(kind="task")}
    assert "still_growing" not in reasons(grow(*more * 5))
    assert reasons(grow(*more)) == ["still_growing"]

    submit.learn_quiet_runs(lite.engine)
    assert not lite.step()
    monkeypatch.setattr(submit, "now", lambda: now() + timedelta(minutes=5))
    for _ in range(2):
        submit.learn_quiet_runs(lite.engine)
    assert (lite.step(), lite.step()) == (True, False)
    [source] = lite.client.list_sources("w").items
    assert learned_at() and calls(lite) == 36
    assert {s.id for memory in lite.memories(kind="task") for s in memory.sources} == {source.id}


def test_a_long_runs_calls_are_the_same_sent_by_turns_or_whole(lite):
    def asks(*ids):
        calls = [{"id": id_, "name": "track", "arguments": {"what": id_}} for id_ in ids]
        return {"role": "assistant", "tool_calls": calls}

    def gets(id_):
        return {"role": "tool", "tool_call_id": id_, "content": f"{id_} is near"}

    def stored(workspace):
        with lite.engine.ledger.read() as db:
            found = tool_calls.recent(db, workspace, "track", 100)
        return {call.repeat_key: call.output for call in found}

    messages = chat(26)["messages"]
    lite.learn({"messages": messages, "run_id": "chat"})
    turns = [
        [runs.user("And now?"), asks("a", "b"), gets("a")],
        [gets("b"), runs.agent("Near.")],
        [runs.user("Thanks.")],
        [runs.user("And these?"), asks("c", "d"), gets("d")],
        [gets("c")],
        [runs.user("One more."), asks("e"), gets("e")],
    ]
    for turn in turns:
        messages += turn
        assert reasons(lite.learn({"messages": messages, "run_id": "chat"})) == ["still_growing"]
        assert calls(lite) == sum(message["role"] == "tool" for message in messages)
    lite.learn({"messages": messages}, workspace="whole")
    assert stored("w") == stored("whole")


@pytest.mark.parametrize("ids", IDS)
def test_a_late_turns_score_teaches_as_it_would_have_in_order(lite, ids):
    whole = runs.refund(score=None)["messages"]
    longer = [*whole, runs.user("Thanks."), runs.agent("You're welcome.")]
    lite.learn({"messages": longer, **IDS[ids]()})
    lite.learn({"messages": whole, "score": 1, "age_seconds": 60, **IDS[ids]()})

    [source] = lite.client.list_sources("w").items
    assert len(lite.client.get_source("w", source.id).content["messages"]) == len(longer)
    assert (source.score, len(lite.memories(kind="task", status="active"))) == (1, 1)


def test_a_chat_that_keeps_only_its_last_turns_counts_each_call_once(lite):
    turns = []
    for turn in range(5):
        asked, answer = runs.call("track", {"what": "it"}, "Near")
        asked["tool_calls"][0]["id"] = answer["tool_call_id"] = f"call_{new_id()}"
        turns.append([runs.user(f"And at {turn}?"), asked, answer, runs.agent("Near.")])
        lite.learn(runs.run(*turns[-2:], score=None, **IDS["generated ids"]()))
    lite.finish(lite.client.relearn("w"))
    assert calls(lite) == 5

    lite.learn(*(runs.run(turns[0], task_id="t", **IDS["generated ids"]()) for _ in range(2)))
    assert calls(lite) == 7


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_exports_of_a_run_the_later_stands(lite, order):
    def state(workspace):
        current = [s for s in lite.client.list_sources(workspace).items if not s.replaced_by]
        tools = {tool.tool: tool.calls for tool in lite.client.list_tools(workspace).items}
        lessons = lite.memories(workspace, kind="task", status="active")
        return [source.score for source in current], tools, len(lessons)

    files, states = [], []
    for form in (runs.refund, runs.failed_refund):
        lite.learn(form(run_id="r", user="dana"))
        files.append(exported(lite))
        states.append(state("w"))
    jobs = [load(lite, file, "copy") for file in files[::order]]
    assert state("copy") == states[1] != states[0]

    lite.finish(lite.client.revert_job(jobs[1].id))
    assert state("copy") == states[::order][0]
