"""Accepting trajectories, and queueing stored ones to be learned again."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.ids import digest
from memory_ops.jobs.intake import accept_sources, check_items
from memory_ops.jobs.sources import sources_part
from memory_ops.ledger import sources
from memory_ops.ledger.database import batches
from memory_ops.ledger.parts import Lane, NewPart
from memory_ops.ledger.sources import NewSource, SourceState
from memory_ops.models.jobs import Job
from memory_ops.models.sources import Trajectory, TrajectoryBatch
from memory_ops.outcomes.identity import run_key
from memory_ops.outcomes.scores import credit_trajectories
from memory_ops.recalled import without_recalled_in
from memory_ops.redaction import redact_json, redact_name
from memory_ops.transcripts import check_length, redacted_messages

ATTEMPTS_IN_A_PART = 4


def submit_trajectories(
    engine: Engine, workspace: str, batch: TrajectoryBatch, idempotency_key: str | None = None
) -> Job:
    check_items(engine, batch.trajectories, "trajectories")
    for position, trajectory in enumerate(batch.trajectories):
        check_length(engine.settings, trajectory.messages, f"trajectories[{position}].messages")
    runs = [_source(trajectory) for trajectory in batch.trajectories]
    split = partial(_split, lane=_lane(engine))
    job = accept_sources(engine, workspace, "trajectories", runs, split, idempotency_key)
    # If this fails the caller gets no 202, and sending the batch again makes up for it.
    scored = [run.identity for run in runs if run.run_id and run.score is not None]
    credit_trajectories(engine, workspace, scored)
    return job


def relearn_parts(engine: Engine, db: Connection, workspace: str) -> list[NewPart]:
    runs = sources.current(db, workspace, "trajectory")
    return _split(runs, _lane(engine), again=True)


def _lane(engine: Engine) -> Lane:
    return engine.lane_for(engine.settings.flows.trajectories.write_lessons)


def _source(trajectory: Trajectory) -> NewSource:
    task_id, run_id, user = (
        name and redact_name(name)
        for name in (trajectory.task_id, trajectory.run_id, trajectory.user)
    )
    messages = redacted_messages(trajectory.messages)
    # Times and metadata teach nothing, and often differ between two sendings of one run.
    timeless = [
        {k: v for k, v in message.items() if k not in ("time", "seconds")} for message in messages
    ]
    taught_from = digest([timeless, trajectory.score, task_id, user])
    content: dict[str, Any] = {
        "messages": messages,
        "metadata": redact_json(without_recalled_in(trajectory.metadata)),
    }
    return NewSource(
        kind="trajectory",
        identity=run_key(trajectory.run_id) if run_id else taught_from,
        digest=taught_from,
        content=content,
        task_id=task_id,
        run_id=run_id,
        user=user,
        score=trajectory.score,
        time=trajectory.time,
    )


def _split(
    runs: Sequence[NewSource | SourceState], lane: Lane, *, again: bool = False
) -> list[NewPart]:
    by_task: dict[tuple[str, str], list[NewSource | SourceState]] = {}
    for run in runs:
        task = ("task", run.task_id) if run.task_id else ("run", run.id)
        by_task.setdefault(task, []).append(run)
    return [
        sources_part("attempts", lane, batch, again=again)
        for attempts in by_task.values()
        for batch in batches(attempts, ATTEMPTS_IN_A_PART)
    ]
