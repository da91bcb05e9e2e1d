"""A score that comes late or is corrected leaves the lessons that it would have left at once."""

from datetime import timedelta

import pytest

from memory_ops.lifecycle.erasure import retention
from memory_ops.models.ids import now
from remq import Conflict
from tests.integration.transfer.workspace import send
from tests.support import runs
from tests.support.faults import Interrupted


@pytest.fixture
def lite(make_rig):
    return make_rig()


def lessons(rig, workspace="w"):
    found = rig.memories(workspace, kind="task")
    return sorted((m.metadata["type"], m.when_to_use, m.content, m.support) for m in found)


def types(rig, workspace="w"):
    return [lesson[0] for lesson in lessons(rig, workspace)]


def report(rig, score, workspace="w", **run):
    outcome = rig.client.report_outcome(workspace, score, **run)
    if outcome.job_id:
        assert rig.finish(rig.client.get_job(outcome.job_id)).status == "succeeded"
    return outcome


def scores(rig, workspace="w"):
    stored = rig.client.list_sources(workspace).items[::-1]
    return [source.score for source in stored if source.replaced_by is None]


def test_a_late_score_teaches_as_an_early_one_does(rig):
    rig.learn(runs.rejected_push(), workspace="early")
    rig.learn(runs.rejected_push(run_id="r", score=None))
    assert "What worked" not in rig.client.retrieve("w", "Push my local commits").text

    report(rig, 1, run_id="r")

    assert lessons(rig) == lessons(rig, "early") and scores(rig) == [1]
    assert "What worked" in rig.client.retrieve("w", "Push my local commits").text
    assert rig.client.get_tool("w", "bash").calls == 3
    assert report(rig, 1, run_id="r").job_id is None
    rig.finish(rig.client.relearn("w"))
    assert lessons(rig) == lessons(rig, "early")


@pytest.mark.parametrize("users", [(None, None), (None, "ann"), ("ann", None), ("ann", "ann")])
def test_a_retrievals_id_reaches_its_trajectory_whichever_gave_the_user(lite, users):
    lite.note("Deploying on a Friday", "Wait until Monday.")
    found = lite.client.retrieve("w", "Deploying on a Friday", run_id="r", user=users[0])
    lite.learn(runs.refund(run_id="r", score=None, user=users[1]))

    report(lite, 1, retrieval_id=found.retrieval_id)
    assert (scores(lite)[-1], lite.memories()[0].outcomes.score_sum) == (1, 1)
    assert report(lite, 0, run_id="r").replaced == 1
    record = lite.memories()[0].outcomes
    assert (scores(lite)[-1], record.served, record.scored, record.score_sum) == (0, 1, 1, 0)


@pytest.mark.parametrize("when", ["before it", "while it waits", "while it is learned"])
def test_a_score_teaches_whenever_it_arrives(lite, when):
    def score():
        lite.client.report_outcome("w", 1, run_id="r")

    if when == "before it":
        score()
    job = lite.client.add_trajectories("w", [runs.rejected_push(run_id="r", score=None, user="a")])
    if when == "while it waits":
        score()
    if when == "while it is learned":
        lite.swap(embedder=Interrupted(lite.engine.embedder, "embed", score))

    lite.finish(job)
    assert types(lite) == ["playbook", "recovery"] and "What worked" in lessons(lite)[0][2]


def test_a_correction_withdraws_at_once_and_can_be_corrected(rig):
    rig.learn(runs.refund(run_id="good", task_id="t"))
    rig.learn(runs.failed_refund(task_id="t"))
    before, ids = lessons(rig), {memory.id for memory in rig.memories()}
    assert types(rig) == ["playbook"]

    outcome = rig.client.report_outcome("w", 0, run_id="good")
    assert rig.client.retrieve("w", "I want a refund for my broken kettle").memories == []
    rig.finish(rig.client.get_job(outcome.job_id))
    rig.finish(rig.client.relearn("w"))
    assert lessons(rig) == []
    with pytest.raises(Conflict, match="report the right one"):
        rig.client.revert_job(outcome.job_id)

    report(rig, 1, run_id="good")
    assert (lessons(rig), {memory.id for memory in rig.memories()}) == (before, ids)


@pytest.mark.parametrize("order", [1, -1])
def test_attempts_that_are_scored_late_teach_the_same(lite, order):
    for build, name in ((runs.refund, "good"), (runs.failed_refund, "bad")):
        lite.learn(build(task_id="t"), workspace="early")
        lite.learn(build(task_id="t", run_id=name, score=None))
    for name, score in [("good", 1), ("bad", 0)][::order]:
        report(lite, score, run_id=name)
    assert lessons(lite) == lessons(lite, "early") != []


@pytest.mark.parametrize("how", ["reported", "sent again"])
@pytest.mark.parametrize("wrong", ["a", "b"])
def test_a_correction_leaves_the_other_attempts_their_lesson(lite, how, wrong):
    attempts = {name: runs.refund(f"W10{ord(name)}", task_id="t", run_id=name) for name in "ab"}
    lite.learn(*attempts.values())
    if how == "reported":
        report(lite, 0, run_id=wrong)
    else:
        lite.learn(attempts[wrong] | {"score": 0})
    assert [m.metadata["successes"] for m in lite.memories(kind="task")] == [1]


def test_a_score_overrules_the_llms_verdict(make_rig, llm_settings):
    rig = make_rig(llm=llm_settings)
    rig.learn(runs.refund(run_id="r", score=None))
    assert rig.memories()[0].content.startswith("What worked")
    report(rig, 0, run_id="r")
    [playbook] = rig.memories(status="active")
    assert playbook.content.startswith("No run is known to have succeeded")
    assert "Finish this request" not in playbook.content


def test_a_correction_reaches_a_run_whose_text_has_expired(make_rig, monkeypatch):
    rig = make_rig(retention={"source_days": 1})
    rig.learn(runs.rejected_push(run_id="r"))
    monkeypatch.setattr(retention, "now", lambda: now() + timedelta(days=2))
    retention.expire(rig.engine)

    job = rig.client.get_job(report(rig, 0, run_id="r").job_id)
    assert (types(rig), [skip.reason for skip in job.result.skipped]) == (["recovery"], ["erased"])


@pytest.mark.parametrize("run_id", [None, "r"])
def test_one_run_sent_with_several_scores_has_the_latest(rig, run_id):
    for sent, stands in [(None, None), (1, 1), (None, 1), (0, 0), (None, 0), (1, 1)]:
        rig.learn(runs.refund(run_id=run_id, score=sent))
        [source] = rig.client.list_sources("w").items
        assert (source.score, types(rig)) == (stands, ["playbook"] if stands else [])
        assert rig.client.get_tool("w", "refund_order").calls == 1

    rig.learn(*(runs.refund(run_id=run_id, score=s) for s in (None, 1, 0)), workspace="batch")
    assert (scores(rig, "batch"), types(rig, "batch")) == ([0], [])


def test_attempts_with_ids_of_their_own_stay_apart(lite):
    lite.learn(runs.refund(run_id="a"), runs.refund(run_id="b", score=0), runs.refund(score=None))
    for name in "cd":
        lite.learn(runs.refund(run_id=name, generated_run_id=True))
    assert scores(lite) == [1, 0, None, 1, 1]


def test_a_score_that_was_held_back_gives_way_to_one_reported_since(lite):
    report(lite, 0, run_id="r")
    lite.learn(runs.refund(run_id="r", age_seconds=60))
    late = {"run_id": "r", "score": 1, "age_seconds": 60}
    assert lite.http.post("/v1/workspaces/w/outcomes", json=late).json()["score"] == 0
    assert (scores(lite), types(lite)) == ([0], [])


def test_scores_survive_an_export_and_still_change_after_it(lite):
    lite.learn(runs.refund(run_id="a", score=None, user="ann"))
    lite.learn(runs.distinct(1, run_id="b", score=None))
    report(lite, 1, run_id="a")
    file = lite.http.get("/v1/workspaces/w/export").content
    lite.finish(lite.client.get_job(send(lite, file, "copy").json()["id"]))

    lite.finish(lite.client.relearn("copy"))
    assert lessons(lite, "copy") == lessons(lite) != []
    assert report(lite, 0, "copy", run_id="a").replaced == 1
    report(lite, 1, "copy", run_id="b")
    assert ["archive" in lesson[2] for lesson in lessons(lite, "copy")] == [True]


def test_reverting_a_job_takes_back_the_score_that_a_later_form_kept(lite):
    lite.learn(runs.refund(run_id="r", score=None))
    scored = lite.learn(runs.refund(run_id="r"))
    lite.learn(runs.refund(run_id="r", score=None))
    assert types(lite) == ["playbook"]

    lite.finish(lite.client.revert_job(scored.id))
    assert (scores(lite), types(lite)) == ([None], [])


def test_reverting_a_job_keeps_a_score_that_was_reported_since(lite):
    lite.learn(runs.refund(run_id="r"))
    changed = lite.learn(runs.distinct(1, run_id="r"))
    report(lite, 0, run_id="r")

    lite.finish(lite.client.revert_job(changed.id))
    assert (scores(lite), types(lite)) == ([0], [])
