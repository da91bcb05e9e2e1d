"""What ReMe's flows answer with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from memory_ops.engine import Engine
from memory_ops.ledger import memories
from memory_ops.models.base import Answer
from memory_ops.models.jobs import Job
from memory_ops.models.memories import Memory


class Envelope(Answer):
    answer: str = Field("", description="Text for a prompt or, on failure, the reason.")
    messages: list[Any] = Field(default_factory=list, description="Always empty.")
    success: bool = True
    metadata: dict[str, Any] = Field(default_factory=dict)


@dataclass(frozen=True)
class Queued:
    """A write that has been accepted."""

    jobs: Sequence[Job]
    describe: Callable[[Sequence[Job]], Envelope]
    """Is given the same jobs, once all have succeeded."""


def failure(code: str, why: str, **metadata: Any) -> Envelope:
    error = {"code": code, "message": why}
    return Envelope(answer=why, success=False, metadata={**metadata, "error": error})


def conclude(queued: Queued, jobs: Sequence[Job], *, waited: bool) -> Envelope:
    """`jobs` are those of `queued`, as they stand now."""
    ended_badly = [job for job in jobs if job.status in ("failed", "cancelled")]
    unfinished = [job for job in jobs if not job.finished]
    if ended_badly:
        envelope = _ended_badly(ended_badly[0])
    elif unfinished and waited:
        envelope = _still_running(unfinished[0])
    else:
        envelope = Envelope() if unfinished else queued.describe(jobs)
    telling = [*ended_badly, *unfinished, *jobs]
    envelope.metadata["job_id"] = telling[0].id if telling else None
    envelope.metadata["job_ids"] = [job.id for job in jobs]
    return envelope


def update_result(*, deleted: int = 0, inserted: int = 0) -> dict[str, int]:
    return {"deleted_count": deleted, "inserted_count": inserted}


@dataclass(frozen=True)
class Changes:
    """What some jobs did, in ReMe's terms: there, an update is a deletion and an insertion."""

    active: list[Memory]
    ended: list[str]
    update_result: dict[str, int]
    skipped: list[dict[str, Any]]


def changes_of(engine: Engine, workspace: str, jobs: Sequence[Job]) -> Changes:
    created = dict.fromkeys(id_ for job in jobs for id_ in job.result.created)
    ids = list(created | dict.fromkeys(id_ for job in jobs for id_ in job.result.updated))
    with engine.ledger.read() as db:
        found = {row.memory.id: row.memory for row in memories.load(db, workspace, ids)}
    active = {id_: found[id_] for id_ in ids if id_ in found and found[id_].status == "active"}
    return Changes(
        active=list(active.values()),
        ended=[id_ for id_ in ids if id_ not in active and id_ not in created],
        update_result=update_result(deleted=len(ids) - len(created), inserted=len(active)),
        skipped=[skip.model_dump() for job in jobs for skip in job.result.skipped],
    )


def _ended_badly(job: Job) -> Envelope:
    if job.status == "cancelled" or job.error is None:
        return failure("cancelled", f"Job {job.id} was cancelled.")
    return failure(job.error.code, f"Job {job.id} failed: {job.error.message}")


def _still_running(job: Job) -> Envelope:
    why = (
        f"The wait ran out (reme.wait_seconds), and the job goes on: GET /v1/jobs/{job.id} tells "
        "how it ends."
    )
    return failure(
        "wait_ran_out", f"{why} It is held up: {job.error.message}" if job.error else why
    )
