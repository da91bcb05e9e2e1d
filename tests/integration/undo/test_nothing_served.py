"""What is reported as taken back is no longer served, and what stays is named."""

import pytest

from remq import Conflict
from tests.integration.erasure.traces import say
from tests.integration.guides.calls import (
    TOOL,
    bullets,
    by_three,
    failed,
    guide,
    guide_after,
    record,
    update,
    worked,
)
from tests.integration.transfer.workspace import exported, load
from tests.integration.undo.test_revert import revert
from tests.support import runs


def served(rig):
    asked = [
        {"query": "I want a refund for my broken kettle", "tools": [TOOL, "get_order"]},
        {"query": "Deploying"},
        {"query": "Which game do I play? Chess?", "user": "ann"},
    ]
    return "".join(rig.client.retrieve("w", **fields, preview=True).text for fields in asked)


def reasons(job):
    return [skip.reason for skip in job.result.skipped]


def imported(rig):
    rig.learn(runs.refund(), workspace="other")
    rig.finish(rig.client.update_guide("other", "get_order"))
    return load(rig, exported(rig, "other"))


def guided(rig):
    job = record(rig, worked(3) + failed(3))
    update(rig)
    return job


def first_guide(rig):
    record(rig, worked(3) + failed(3))
    return update(rig)


JOBS = {
    "trajectories": lambda rig: rig.learn(runs.refund()),
    "memories": lambda rig: rig.note("Deploying", "Tag it first."),
    "conversation": lambda rig: say(rig, "ann", "I play chess"),
    "tool_calls": guided,
    "tool_guide": first_guide,
    "import": imported,
}


@pytest.mark.parametrize("kind", JOBS)
def test_nothing_of_a_reverted_job_is_served(make_rig, kind):
    rig = make_rig()
    job = JOBS[kind](rig)
    assert job.kind == kind and served(rig)

    assert reasons(revert(rig, job)) == []
    assert (served(rig), rig.memories()) == ("", [])


def test_a_first_guide_goes_whole_and_the_next_update_writes_one_again(make_rig, llm_settings):
    rig = make_rig(llm=llm_settings)
    revert(rig, first_guide(rig))
    assert guide(rig) is None
    assert "4 of 7 calls" in guide_after(rig, worked()).text


def test_an_update_that_only_followed_the_calls_is_not_reverted(make_rig):
    rig = make_rig()
    first = first_guide(rig)
    record(rig, worked())
    later, unchanged = update(rig), update(rig)

    for job in (first, later, unchanged):
        with pytest.raises(Conflict, match="revert the jobs that sent them"):
            rig.client.revert_job(job.id)
        assert rig.client.get_job(job.id).reverted_by is None
    assert "4 of 7 calls" in guide(rig).text


def test_an_update_that_has_not_run_is_stopped(make_rig):
    rig = make_rig()
    record(rig, worked())
    revert(rig, rig.client.update_guide("w", TOOL))
    assert guide(rig) is None


def test_a_later_update_loses_its_advice_and_says_what_stays(make_rig, llm_settings):
    rig = make_rig(llm=llm_settings)
    before = guide_after(rig, worked(3))
    record(rig, by_three(failed(3)))
    job = update(rig)
    assert bullets(guide(rig), "advice") != bullets(before, "advice")

    assert reasons(revert(rig, job)) == ["follows_from_calls"]
    assert bullets(guide(rig), "advice") == bullets(before, "advice")


def test_a_guide_that_is_rolled_back_serves_none_of_its_later_bullets(make_rig):
    rig = make_rig()
    before = guide_after(rig, worked(3))
    assert bullets(guide_after(rig, failed(3)), "error")

    rig.client.rollback_memory("w", before.memory_id, before.version)
    after = guide(rig)
    assert (after.text, bullets(after, "error"), after.findings) == (before.text, [], [])


def test_a_revert_names_the_memories_that_an_edit_keeps(make_rig):
    rig = make_rig()
    for kind in ("memories", "tool_calls"):
        job = JOBS[kind](rig)
        memory = rig.memories()[-1]
        rig.client.edit_memory("w", memory.id, content=f"{memory.content} Really.")

        [skip] = revert(rig, job).result.skipped
        assert skip.reason == "edited" and memory.id in skip.detail


def test_reverting_a_repeat_says_that_the_first_sending_stays(make_rig):
    rig = make_rig()
    first, again = rig.learn(runs.refund()), rig.learn(runs.refund())
    [skip] = revert(rig, again).result.skipped
    assert skip.reason == "sent_before" and first.id in skip.detail

    _, again = (record(rig, worked(id="c1")) for _ in range(2))
    assert reasons(revert(rig, again)) == ["sent_before"]
