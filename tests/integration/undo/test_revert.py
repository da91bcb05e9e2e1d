import random

import pytest

from remq import Conflict
from tests.integration.erasure.traces import call, places_of, say, write_guide
from tests.support import runs

JANUARY, JUNE = "2025-01-10T12:00:00Z", "2025-06-10T12:00:00Z"


def revert(rig, job, **fields):
    done = rig.finish(rig.client.revert_job(job.id, **fields))
    assert done.status == "succeeded", done.error
    return done


def state(rig, workspace="w"):
    memories = [
        (m.kind, m.when_to_use, m.content, m.support, m.confidence, len(m.sources))
        for m in rig.memories(workspace)
    ]
    tools = [(t.tool, t.calls, t.successes) for t in rig.client.list_tools(workspace).items]
    return sorted(memories), sorted(tools)


def contents(rig, **filters):
    return {memory.content for memory in rig.memories(**filters)}


def a_run(rng):
    """Few enough choices that jobs repeat, replace and are compared with each other's runs."""
    ids = {"run_id": rng.choice([None, None, "r1", "r2"]), "task_id": rng.choice([None, "t", "t"])}
    order, branch = rng.choice(["W4417", "W9021"]), rng.choice(["fix-login", "main"])
    return rng.choice(
        [
            runs.refund(order, **ids),
            runs.refund(order, **ids),
            runs.failed_refund(order, **ids),
            runs.failed_refund(order, **ids),
            runs.rejected_push(branch, run_id=ids["run_id"]),
        ]
    )


def submissions(rng):
    kind = rng.choice(["runs"] * 6 + ["notes", "calls", "chat"])

    def one(number):
        if kind == "notes":
            texts = rng.sample(["Test first.", "test first", "Tag it.", "Ask Ann."], 2)
            return "add_memories", [[{"when_to_use": "Deploying", "content": t} for t in texts]], {}
        if kind == "calls":
            return "add_tool_calls", [[call("rows", rng.random() < 0.5) for _ in range(3)]], {}
        if kind == "chat":
            said = [runs.user(t) for t in rng.sample(["I play go", "I live in Oslo", "I sing"], 2)]
            return "add_conversation", ["ann", said], {"conversation_id": number, "time": JUNE}
        return "add_trajectories", [[a_run(rng) for _ in range(rng.randint(1, 3))]], {}

    return [one(str(number)) for number in range(3)]


def check_property(rig, seed):
    def send(workspace, submission):
        method, arguments, fields = submission
        return rig.finish(getattr(rig.client, method)(workspace, *arguments, **fields))

    a, b, c = submissions(random.Random(seed))
    _, job_b, _ = (send(f"abc{seed}", each) for each in (a, b, c))
    for each in (a, c):
        send(f"ac{seed}", each)
    differed = state(rig, f"abc{seed}") != state(rig, f"ac{seed}")
    revert(rig, job_b)
    assert state(rig, f"abc{seed}") == state(rig, f"ac{seed}"), f"seed {seed}"
    return differed


@pytest.mark.parametrize("first", [*range(0, 70, 10), 221])
def test_learning_a_b_and_c_and_reverting_b_is_learning_a_and_c(make_rig, first):
    """Until a seed in which B mattered. All in one test, a busy machine ran out of time."""
    rig = make_rig()
    assert any(check_property(rig, seed) for seed in range(first, first + 10))


def test_a_later_attempt_is_compared_with_the_runs_that_are_left(make_rig, llm_settings):
    """An LLM that writes no lessons makes no difference."""
    rig = make_rig(llm=llm_settings, flows={"trajectories": {"write_lessons": {"enabled": False}}})
    a, c = runs.failed_refund(task_id="t"), runs.refund(task_id="t")
    b = runs.run(*a["messages"][:3], runs.call("escalate"), score=0.0, task_id="t")
    _, job_b, _ = (rig.learn(run) for run in (a, b, c))
    for run in (a, c):
        rig.learn(run, workspace="ac")
    assert state(rig)[0] != state(rig, "ac")[0]

    revert(rig, job_b)
    assert state(rig) == state(rig, "ac")


def test_reverting_restores_a_replaced_run_whichever_revert_comes_first(rig):
    rig.learn(runs.refund(run_id="r"))
    before = state(rig)
    second, third = (rig.learn(runs.distinct(n, run_id="r")) for n in (1, 2))
    latest = state(rig)

    revert(rig, second)
    assert state(rig) == latest != before
    revert(rig, third)
    assert state(rig) == before
    assert rig.client.retrieve("w", "I want a refund for my broken kettle").memories


def test_a_reverted_score_gives_way_to_the_latest_other(rig):
    """`a`, `b` and `n` are forms of one run's trajectory, and `r` is a score sent by itself."""
    for order, left in [("ab", 1), ("rab", 1), ("arb", 0.25), ("abr", 0.25), ("abn", 1)]:
        forms = {"a": 1.0, "b": 0.5, "n": None}
        jobs = {}
        for step in order:
            if step == "r":
                rig.client.report_outcome("w", 0.25, run_id=order)
            else:
                run = runs.run(runs.user("Hello"), run_id=order, score=forms[step])
                jobs[step] = rig.client.add_trajectories("w", [run])
        revert(rig, jobs["b"])
        assert rig.client.report_outcome("w", 0, run_id=order).replaced == left, order


def test_a_source_that_a_later_job_sent_too_stays_until_that_is_reverted(rig):
    first, second = rig.learn(runs.refund()), rig.learn(runs.refund())

    assert [skip.reason for skip in revert(rig, first).result.skipped] == ["sent_again"]
    assert len(rig.memories()) == 1
    revert(rig, second)
    assert state(rig) == ([], [])


def test_what_was_reverted_is_not_relearned_but_can_be_sent_again(make_rig):
    rig = make_rig()
    jobs = [rig.learn(runs.refund()), say(rig, "ann", "I play chess")]
    before, ids = state(rig), [memory.id for memory in rig.memories()]
    for job in jobs:
        revert(rig, job)

    rig.finish(rig.client.relearn("w"))
    assert state(rig) == ([], [])
    rig.learn(runs.refund())
    say(rig, "ann", "I play chess")
    assert (state(rig), rig.memories()[0].id) == (before, ids[0])


def test_reverting_brings_back_superseded_facts_and_edited_messages(llm_rig):
    rig = llm_rig
    say(rig, "ann", "I work at Acme", time=JANUARY)
    chat = {"conversation_id": "c", "time": JANUARY}
    rig.finish(
        rig.client.add_conversation("w", "ann", [{**runs.user("I play go"), "id": "1"}], **chat)
    )
    before = contents(rig)
    moved = say(rig, "ann", "I work at Globex", time=JUNE)
    edit = [{**runs.user("I play golf"), "id": "1"}]
    edited = rig.finish(rig.client.add_conversation("w", "ann", edit, **chat))
    assert not before & contents(rig)

    revert(rig, moved)
    revert(rig, edited)
    assert contents(rig) == before


def test_reverting_a_relearn_restores_the_earlier_lessons(make_rig, llm_settings):
    rig = make_rig(llm=llm_settings)
    llm = rig.engine.llm
    rig.swap(llm=None)
    rig.learn(runs.rejected_push())
    before = state(rig)
    rig.swap(llm=llm)
    relearned = rig.finish(rig.client.relearn("w"))
    assert state(rig) != before

    revert(rig, relearned)
    assert state(rig) == before


def test_reverting_takes_back_calls_and_guide_edits_and_erasure_finds_their_history(
    make_rig, llm_settings
):
    rig = make_rig(llm=llm_settings)
    rig.client.add_tool_calls("w", [call("Error: no rows"), call("rows", True)])
    advised = rig.finish(rig.client.update_guide("w", "search"))
    users = ("ann", "bob", "cy")
    closed = [call("Error: Zanzibar is closed", user=user) for user in users]
    calls = rig.client.add_tool_calls("w", closed)
    assert "Zanzibar" in write_guide(rig).text

    revert(rig, calls)
    revert(rig, advised)
    tool = rig.client.get_tool("w", "search")
    assert (tool.calls, "Zanzibar" in tool.guide.text) == (2, False)
    assert "advice" not in {bullet.kind for bullet in tool.guide.bullets}

    assert "memory_versions" in places_of(rig, "Zanzibar")
    for user in users:
        rig.finish(rig.client.erase_user("w", user))
    assert places_of(rig, "Zanzibar") == []


def test_an_unfinished_job_is_stopped_and_a_job_is_reverted_once(make_rig):
    rig = make_rig()
    job = rig.client.add_trajectories("w", [runs.distinct(1), runs.distinct(2)])
    rig.step()

    done = revert(rig, job)

    assert state(rig) == ([], [])
    assert rig.client.revert_job(job.id).id == rig.client.get_job(job.id).reverted_by == done.id
    with pytest.raises(Conflict, match="send its input again"):
        rig.client.retry_job(job.id)
    with pytest.raises(Conflict, match="can't be reverted"):
        rig.client.revert_job(done.id)
