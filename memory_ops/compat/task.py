"""ReMe's flows for task memory."""

import json
from collections.abc import Sequence

from memory_ops.compat.answers import Envelope, Queued, changes_of, update_result
from memory_ops.compat.objects import memory_list
from memory_ops.compat.requests import Attempt, Search, TaskPruning, TaskSummary, TaskUse
from memory_ops.compat.search import best
from memory_ops.engine import Engine
from memory_ops.jobs.intake import check_items
from memory_ops.kinds.task.exchanges import KEEP_AS_SAID
from memory_ops.kinds.task.submit import submit_trajectories
from memory_ops.ledger import memories
from memory_ops.lifecycle.workspace_settings import mark_single_user
from memory_ops.models.jobs import Job
from memory_ops.models.retrieval import Retrieval
from memory_ops.models.sources import Trajectory, TrajectoryBatch
from memory_ops.outcomes.counts import record_use, retire_unhelpful

_SIMPLE_SUCCESS = 0.9
_SIMPLE_CLOSING = "Draw on whatever above helps with the task at hand, and ignore the rest."


def summarise(engine: Engine, request: TaskSummary) -> Queued:
    return _summarise(engine, request, success=1, if_nothing="")


def summarise_simply(engine: Engine, request: TaskSummary) -> Queued:
    return _summarise(engine, request, success=_SIMPLE_SUCCESS, if_nothing="[]")


def retrieve(engine: Engine, request: Search) -> Envelope:
    found = best(engine, request, "task")
    return _retrieved(found, found.text)


def retrieve_simply(engine: Engine, request: Search) -> Envelope:
    found = best(engine, request, "task")
    lines = [f"- {memory.when_to_use} {memory.content}\n" for memory in found.memories]
    answer = "\n".join(["Previous Memory", *lines, _SIMPLE_CLOSING]) if lines else ""
    return _retrieved(found, answer)


def record(engine: Engine, request: TaskUse) -> Envelope:
    check_items(engine, request.memory_dicts, "memory_dicts")
    workspace = request.workspace_id
    ids = list(dict.fromkeys(used.memory_id for used in request.memory_dicts))
    record_use(engine, workspace, ids, helped=request.update_utility)
    with engine.ledger.read() as db:
        rows = memories.load(db, workspace, ids)
    used = [row.memory for row in rows if row.memory.status != "pending"]
    used.sort(key=lambda memory: ids.index(memory.id))
    return Envelope(
        metadata={
            "memory_list": memory_list(used),
            "deleted_memory_ids": [memory.id for memory in used],
            "update_result": update_result(deleted=len(used), inserted=len(used)),
        }
    )


def prune(engine: Engine, request: TaskPruning) -> Envelope:
    retired = retire_unhelpful(
        engine,
        request.workspace_id,
        min_served=request.freq_threshold,
        below=request.utility_threshold,
    )
    counts = update_result(deleted=len(retired))
    return Envelope(metadata={"deleted_memory_ids": retired, "update_result": counts})


def _summarise(engine: Engine, request: TaskSummary, success: float, if_nothing: str) -> Queued:
    workspace = request.workspace_id
    runs = [_trajectory(attempt, success) for attempt in request.trajectories if attempt.messages]
    jobs = []
    if runs:
        if engine.settings.reme.single_user:
            mark_single_user(engine, workspace)
        jobs.append(submit_trajectories(engine, workspace, TrajectoryBatch(trajectories=runs)))

    def describe(done: Sequence[Job]) -> Envelope:
        changes = changes_of(engine, workspace, done)
        learned = memory_list(changes.active)
        return Envelope(
            answer=json.dumps(learned, ensure_ascii=False) if learned else if_nothing,
            metadata={
                "memory_list": learned,
                "update_result": changes.update_result,
                "skipped": changes.skipped,
            },
        )

    return Queued(jobs, describe)


def _trajectory(attempt: Attempt, success: float) -> Trajectory:
    return Trajectory(
        messages=attempt.messages,
        score=1 if attempt.score >= success else max(attempt.score, 0),
        task_id=attempt.task_id,
        metadata={**attempt.metadata, KEEP_AS_SAID: True},
    )


def _retrieved(found: Retrieval, answer: str) -> Envelope:
    metadata = {
        "memory_list": memory_list(found.memories),
        "retrieval_id": found.retrieval_id,
        "failed_steps": [step.model_dump() for step in found.failed_steps],
    }
    return Envelope(answer=answer, metadata=metadata)
