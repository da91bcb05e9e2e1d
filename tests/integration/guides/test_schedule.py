from datetime import timedelta

import pytest

from memory_ops.kinds.tool.guides import schedule
from memory_ops.kinds.tool.ledger import guide_schedule
from memory_ops.models.ids import now
from tests.integration.guides.calls import TOOL, failed, guide, guide_after, record, worked
from tests.support.scripted_llm import Status
from tests.support.statements import watching


@pytest.fixture
def sweep(monkeypatch):
    """Sweeps twice as if some seconds from now, runs the jobs, and gives the reason for each."""

    def at(rig, seconds):
        monkeypatch.setattr(schedule, "now", lambda: now() + timedelta(seconds=seconds))
        known = {job.id for job in rig.client.list_jobs().items}
        schedule.update_due_guides(rig.engine)
        schedule.update_due_guides(rig.engine)
        new = [rig.finish(job) for job in rig.client.list_jobs().items if job.id not in known]
        with rig.engine.ledger.read() as db:
            return [guide_schedule.standing(db, "w", TOOL).trigger for _ in new]

    return at


def test_one_call_and_then_silence_gets_one_guide_after_the_quiet_spell(rig, sweep):
    record(rig, worked())

    assert sweep(rig, 0) == []
    assert sweep(rig, 31) == ["quiet"]
    assert guide(rig).text == "`search` worked in 1 of 1 call."
    assert sweep(rig, 10_000) == []


def test_sweepers_share_the_waiting_guides_out(rig):
    with rig.engine.ledger.write("w") as db:
        guide_schedule.calls_changed(db, "w", {TOOL: 1})
        db.exec_driver_sql("ANALYZE guide_schedule")  # so that the planner expects one row
        guide_schedule.calls_changed(db, "w", {f"tool {number}": 1 for number in range(20)})
    time = now()

    with rig.engine.ledger.write("w") as db:
        until = time + timedelta(seconds=10)
        turns = [guide_schedule.take_to_look_at(db, time, until, limit=12) for _ in range(3)]

    assert list(map(len, turns)) == [12, 9, 0]
    assert len({its.tool for turn in turns for its in turn}) == 21


def test_a_sweep_takes_no_statement_for_each_guide_that_must_wait(rig):
    for workspace in "abcde":
        rig.finish(rig.client.add_tool_calls(workspace, worked()))

    with watching(rig.engine.ledger) as sent:
        schedule.update_due_guides(rig.engine)

    assert sum("UPDATE guide_schedule" in statement for statement in sent.statements) == 1


def test_enough_calls_need_no_quiet_spell(make_rig, llm_settings, sweep):
    rig = make_rig(llm=llm_settings, flows={"tool_guides": {"schedule": {"quiet_seconds": 3_600}}})
    record(rig, worked(49))
    assert sweep(rig, 301) == []

    record(rig, worked())
    assert sweep(rig, 1_600) == ["enough"]


@pytest.mark.parametrize(
    ("calls", "triggers"),
    [
        (worked(10) + failed(), []),
        (worked(version="2"), ["change"]),
        (worked(30) + failed(3, "Error: the index is locked"), ["change"]),
        (failed(15), ["change"]),
    ],
    ids=["as before", "a new version", "a new error", "more failures"],
)
def test_a_change_in_behaviour_does_not_wait(make_rig, sweep, calls, triggers):
    rig = make_rig(flows={"tool_guides": {"schedule": {"quiet_seconds": 3_600}}})
    guide_after(rig, worked(40) + failed(3))
    record(rig, calls)

    assert sweep(rig, 0) == triggers


def test_a_failed_update_is_not_submitted_again_and_again(
    make_rig, llm_settings, llm_server, sweep
):
    rig = make_rig(llm=llm_settings)
    llm_server.respond = Status(401)
    record(rig, worked())

    assert sweep(rig, 31) == ["quiet"]
    assert sweep(rig, 10_000) == []


def test_automatic_updates_can_be_turned_off(make_rig, sweep):
    rig = make_rig(flows={"tool_guides": {"schedule": {"enabled": False}}})
    record(rig, worked(100))

    assert sweep(rig, 10_000) == []
