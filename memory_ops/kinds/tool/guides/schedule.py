"""When a guide is brought up to date without being asked."""

from datetime import datetime, timedelta

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.intake import Plan
from memory_ops.jobs.scheduled import AlreadySubmitted, accept_due
from memory_ops.kinds.tool.guides.behaviour import has_changed
from memory_ops.kinds.tool.guides.submit import KIND, Trigger, plan_update
from memory_ops.kinds.tool.ledger import guide_schedule
from memory_ops.kinds.tool.ledger.guide_schedule import Standing
from memory_ops.ledger import jobs
from memory_ops.models.ids import now

_MOST_IN_A_SWEEP = 100
_LOOKS_IN_A_QUIET_SPELL = 3
_MOST_DOUBLINGS = 6
_ANY_WORKSPACE = "/guides"


def update_due_guides(engine: Engine) -> None:
    """With no new calls anywhere this is one indexed read."""
    settings = engine.settings.flows.tool_guides.schedule
    if not settings.enabled:
        return
    time = now()
    with engine.ledger.read() as db:
        if not guide_schedule.any_to_look_at(db, time):
            return
    soon = time + timedelta(seconds=settings.quiet_seconds / _LOOKS_IN_A_QUIET_SPELL)
    with engine.ledger.write_row(_ANY_WORKSPACE) as db:
        waiting = guide_schedule.take_to_look_at(db, time, soon, _MOST_IN_A_SWEEP)
    for standing in waiting:
        due_at, trigger = _next_update(engine, standing, time)
        if due_at <= time:
            _submit(engine, standing, trigger)
        elif due_at < soon:
            with engine.ledger.write_row(standing.workspace) as db:
                guide_schedule.look_again(db, standing, due_at)


def _next_update(engine: Engine, standing: Standing, time: datetime) -> tuple[datetime, Trigger]:
    """When the guide falls due if no more calls come, and why."""
    flow = engine.settings.flows.tool_guides
    settings, is_paid = flow.schedule, engine.llm_for(flow.judge_calls) is not None
    quiet = timedelta(seconds=settings.quiet_seconds)
    interval = timedelta(seconds=settings.llm_interval_seconds) if is_paid else quiet
    if standing.job_status in jobs.UNFINISHED:
        return time + quiet, "quiet"

    due: tuple[datetime, Trigger] = (standing.last_change_at or time) + quiet, "quiet"
    if standing.changes >= settings.enough_calls:
        # Calls that keep coming are left to gather, so that a bulk load is judged once.
        due = min(due, ((standing.first_change_at or time) + interval, "enough"))
    if standing.submitted_at is None:
        return due

    rested_at = standing.submitted_at + interval * 2 ** min(standing.tries, _MOST_DOUBLINGS)
    due = max(due[0], rested_at), due[1]
    # A change may cut the rest short, but not twice running, and not after a failure.
    may_hurry = time >= rested_at or (standing.trigger != "change" and not standing.tries)
    if due[0] > time and may_hurry:
        with engine.ledger.read() as db:
            if has_changed(db, standing.workspace, standing.tool):
                return time, "change"
    return due


def _submit(engine: Engine, seen: Standing, trigger: Trigger) -> None:
    def plan(db: Connection, job_id: str) -> Plan:
        current = guide_schedule.standing(db, seen.workspace, seen.tool)
        if current is None or current.job_id != seen.job_id or not current.changes:
            raise AlreadySubmitted
        return plan_update(engine, db, seen.workspace, seen.tool, job_id, trigger)

    accept_due(engine, seen.workspace, KIND, plan)
