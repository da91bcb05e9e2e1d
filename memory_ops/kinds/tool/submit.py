"""Accepting tool calls. They count as the job is stored; its parts do what is slow."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Any

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.erased import Arrival, plan_without_late
from memory_ops.jobs.intake import Plan, accept, check_items
from memory_ops.kinds.tool.checks.schedule import rule_parts
from memory_ops.kinds.tool.excerpts import (
    as_text,
    class_of_failure,
    kept_input,
    kept_output,
    kept_task,
)
from memory_ops.kinds.tool.ledger import tool_tasks
from memory_ops.kinds.tool.ledger.tool_calls import Call
from memory_ops.kinds.tool.record import record, tasks_of
from memory_ops.kinds.tool.resends import resent, with_resend_key
from memory_ops.kinds.tool.vectors import embedding_parts
from memory_ops.models.ids import now
from memory_ops.models.jobs import Job, Skip
from memory_ops.models.messages import ToolCall
from memory_ops.models.tools import NewToolCall, ToolCallBatch
from memory_ops.text.recalled import without_recalled, without_recalled_in
from memory_ops.text.redaction import redact, redact_json, redact_name
from memory_ops.text.stopped import is_stopped

_STOPPED = Skip(reason="stopped", detail="Remq stopped this call, so it never reached its tool.")


def submit_tool_calls(
    engine: Engine, workspace: str, batch: ToolCallBatch, idempotency_key: str | None = None
) -> Job:
    check_items(engine, batch.calls, "calls")
    arrivals = [_arrival(at, call) for at, call in enumerate(batch.calls)]
    sent, arrived_at = [_redacted(call) for call in batch.calls], now()
    calls = [_kept(call, arrived_at) for call in sent]

    def plan(db: Connection, job_id: str) -> Plan:
        return plan_without_late(
            db, workspace, list(enumerate(arrivals)), partial(store, db, job_id)
        )

    def store(db: Connection, job_id: str, positions: list[int]) -> Plan:
        made = [at for at in positions if not is_stopped(sent[at]["output"])]
        new, skipped = _without_repeats(db, workspace, [calls[at] for at in made], made)
        skipped += [_STOPPED] * (len(positions) - len(made))
        record(db, workspace, job_id, new)
        # Repeats too: the job that brought them may have failed before it embedded their tasks.
        keys = tool_tasks.not_embedded(db, workspace, list(tasks_of(calls)), engine.embedder.model)
        parts = embedding_parts(keys) or rule_parts(db, workspace, {call.tool for call in new})
        return Plan(parts, skipped)

    request = [{**call, "time": call["time"] and call["time"].timestamp()} for call in sent]
    return accept(engine, workspace, "tool_calls", plan, idempotency_key, request)


def _arrival(position: int, call: NewToolCall) -> Arrival:
    user = call.user and redact_name(call.user)
    return Arrival(f"calls[{position}]", user, call.age_seconds, now(), call.time)


def _redacted(call: NewToolCall) -> dict[str, Any]:
    names = {"tool": call.tool, "given_id": call.id, "user": call.user, "version": call.version}
    return {
        **{field: name and redact_name(name) for field, name in names.items()},
        **call.model_dump(include={"success", "seconds", "tokens", "time"}),
        # Read as a message's arguments are, so that JSON text becomes an object.
        "input": redact_json(
            without_recalled_in(ToolCall(name=call.tool, arguments=call.input).arguments),
            call.tool,
        ),
        "output": as_text(redact_json(without_recalled_in(call.output))),
        "task": redact(without_recalled(call.task or "")),
    }


def _kept(sent: dict[str, Any], arrived_at: datetime) -> Call:
    arguments = kept_input(sent["input"])
    kept: dict[str, Any] = {
        "input": arguments,
        "output": kept_output(sent["output"]),
        "task": kept_task(sent["task"]),
        "time": sent["time"] or arrived_at,
        "time_margin": sent["time"] and (sent["seconds"] or 0),
        "error_class": None if sent["success"] else class_of_failure(sent["output"], arguments),
    }
    return with_resend_key(Call(**sent | kept))


def _without_repeats(
    db: Connection, workspace: str, calls: Sequence[Call], positions: Sequence[int]
) -> tuple[list[Call], list[Skip]]:
    repeats = resent(db, workspace, calls)
    skipped = [
        Skip(
            reason="duplicate",
            detail=f"calls[{positions[at]}] has the id and contents of an earlier call.",
        )
        for at in sorted(repeats)
    ]
    return [call for at, call in enumerate(calls) if at not in repeats], skipped
