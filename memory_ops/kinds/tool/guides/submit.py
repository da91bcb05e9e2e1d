"""Accepting a job that brings one tool's guide up to date."""

from typing import Literal

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.intake import Plan, accept
from memory_ops.kinds.tool.ledger import guide_schedule, tool_stats
from memory_ops.ledger.parts import NewPart
from memory_ops.models.errors import NotFound
from memory_ops.models.jobs import Job
from memory_ops.text.redaction import redact_name

KIND = "tool_guide"
Trigger = Literal["request", "quiet", "enough", "change"]


def submit_guide(
    engine: Engine, workspace: str, tool: str, idempotency_key: str | None = None
) -> Job:
    tool = redact_name(tool)

    def plan(db: Connection, job_id: str) -> Plan:
        if tool_stats.overall(db, workspace, tool) is None:
            raise NotFound("this workspace has no calls of that tool")
        return plan_update(engine, db, workspace, tool, job_id, "request")

    return accept(engine, workspace, KIND, plan, idempotency_key, tool)


def plan_update(
    engine: Engine, db: Connection, workspace: str, tool: str, job_id: str, trigger: Trigger
) -> Plan:
    guide_schedule.hand_to_job(db, workspace, tool, job_id, trigger)
    queue = engine.queue_for(engine.settings.flows.tool_guides.judge_calls)
    return Plan([NewPart(KIND, queue, {"tool": tool})])
