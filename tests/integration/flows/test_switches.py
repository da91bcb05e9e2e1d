import pytest

from memory_ops.kinds.personal.profile_jobs import update_due_profiles
from memory_ops.kinds.task.llm.estimate import Estimate
from memory_ops.ledger import token_use
from memory_ops.models.sources import Trajectory
from remq._config import load_settings
from tests.integration.guides.calls import bullets, failed, guide_after, record, worked
from tests.integration.personal.talk import JANUARY, JUNE, facts, reasons, statements, tell, texts
from tests.support import runs
from tests.support.scripted_guides import calls_in

ON, OFF = {"enabled": True}, {"enabled": False}


def test_without_write_lessons_code_learns_and_waits_for_no_llm(rig_with, llm_server):
    rig = rig_with(trajectories={"write_lessons": OFF})
    rig.client.add_trajectories("w", [runs.refund()])

    assert rig.runner.run_next("direct")
    assert [lesson.author for lesson in rig.memories(kind="task")] == ["extractive"]
    assert not llm_server.requests


@pytest.mark.parametrize("enabled", [True, False])
def test_record_calls_feeds_tool_memory(rig_with, enabled):
    rig = rig_with(trajectories={"record_calls": {"enabled": enabled}})

    assert rig.learn(runs.rejected_push()).result.created
    assert bool(rig.client.list_tools("w").items) is enabled


def test_without_judge_outcomes_a_run_with_no_score_teaches_only_recoveries(rig_with):
    rig = rig_with(trajectories={"judge_outcomes": OFF})
    job = rig.learn(runs.rejected_push(score=None))

    written = [lesson for lesson in rig.memories(kind="task") if lesson.author == "scripted"]
    assert [lesson.metadata["type"] for lesson in written] == ["recovery"]
    assert reasons(job) == ["wrong_kind"]


@pytest.mark.parametrize(
    ("step", "types"), [("edit_playbooks", ["playbook", "success"]), ("extract", ["success"])]
)
def test_with_no_playbook_to_edit_the_llm_writes_lessons(rig_with, step, types):
    rig = rig_with(trajectories={step: OFF})
    rig.learn(runs.refund())

    assert sorted(lesson.metadata["type"] for lesson in rig.memories(kind="task")) == types


def test_without_judge_lessons_one_call_is_made_and_code_still_checks(rig_with, llm_server):
    rig = rig_with(trajectories={"judge_lessons": OFF})
    job = rig.learn(runs.refund())
    assert (job.usage.llm_calls, len(job.result.created)) == (1, 1)

    invented = dict.fromkeys(["when", "advice", "not_when"], "Always refund twice the price.")
    llm_server.queue({"lessons": [{"kind": "success", "steps": ["Z9"], "tools": [], **invented}]})
    assert reasons(rig.learn(runs.distinct(1))) == ["unknown_step"]


def test_a_dry_run_estimates_the_steps_that_are_on(llm_settings):
    steps = {"write_lessons": {"llm": {"model": "own"}}, "judge_lessons": OFF}
    estimate = Estimate(load_settings(llm=llm_settings, flows={"trajectories": steps}))
    estimate.add(Trajectory(**runs.refund()))

    assert (estimate.model, estimate.totals().llm_calls) == ("own", 1)


@pytest.mark.parametrize(
    ("step", "counts"), [("keep_statements", (0, 1, 1)), ("find_facts", (1, 0, 0))]
)
def test_statements_and_facts_each_work_without_the_other(rig_with, step, counts):
    rig = rig_with(conversations={step: OFF})
    job = tell(rig, "I live in Paris")

    assert (len(statements(rig)), len(facts(rig)), job.usage.llm_calls) == counts
    assert not job.result.skipped
    assert "Paris" in rig.client.retrieve("w", "Where do I live?", user="ann").text


def test_without_compare_facts_only_values_of_one_attribute_supersede(rig_with, llm_server):
    rig = rig_with(conversations={"compare_facts": OFF})
    tell(rig, "I live in Paris", "I work at Acme", time=JANUARY)
    tell(rig, "I live in Berlin", "My office is at Birch", time=JUNE)

    assert texts(facts(rig, status="superseded")) == ["The user lives in Paris."]
    assert len(llm_server.requests) == 2


def test_without_edit_profile_no_profile_falls_due(rig_with):
    rig = rig_with(profile={"schedule": {"quiet_seconds": 0}, "edit_profile": OFF})
    tell(rig, "I live in Paris")
    update_due_profiles(rig.engine)

    assert facts(rig) and not rig.step()


def test_without_judge_calls_a_guide_is_made_by_code_and_waits_for_no_llm(rig_with, llm_server):
    rig = rig_with(tool_guides={"judge_calls": OFF})
    record(rig, worked(9) + failed(6))
    rig.client.update_guide("w", "search")
    while rig.runner.run_next("direct"):
        pass

    assert rig.client.get_tool("w", "search").guide.author == "extractive"
    assert not llm_server.requests


def test_without_edit_guide_so_many_calls_are_judged_and_no_advice_is_written(rig_with, llm_server):
    rig = rig_with(tool_guides={"judge_calls": {"max_calls": 4}, "edit_guide": OFF})
    guide = guide_after(rig, worked(9) + failed(6))

    assert [len(calls_in(body)) for body in llm_server.requests] == [4]
    assert guide.verdicts and not bullets(guide, "advice")


def test_retrieval_spends_from_the_daily_budget_and_stops_at_it(make_rig, llm_settings, llm_server):
    flows = {"retrieval": {"rerank": ON, "rewrite": ON}}
    rig = make_rig(llm=llm_settings, flows=flows, limits={"daily_tokens": 1})
    rig.note("When a customer wants a refund", "Look the order up first.")

    assert rig.client.retrieve("w", "a customer wants a refund").memories
    with rig.engine.ledger.read() as db:
        assert token_use.today(db, "w") == 220

    plain = rig.client.retrieve("w", "a customer wants a refund")
    assert "Look the order up first." in plain.text
    assert [its.code for its in plain.failed_steps] == ["token_budget_spent"] * 2
    assert len(llm_server.requests) == 2
    assert rig.client.retrieve("other", "a customer wants a refund", also=["w"]).memories
