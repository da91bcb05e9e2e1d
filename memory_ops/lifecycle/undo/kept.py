"""Saying what a revert leaves in place, so that nobody takes it to be gone."""

from collections.abc import Collection

from sqlalchemy import Connection

from memory_ops.ledger import memories, sources
from memory_ops.memories.derive import WORDED
from memory_ops.models.jobs import Job, Skip

_CALLS_SENT_BEFORE = Skip(
    reason="sent_before",
    detail="An earlier job sent some of these calls. They stay until that job is reverted.",
)


def kept_by_edits(db: Connection, workspace: str, memory_ids: Collection[str]) -> list[Skip]:
    """A person's words, or their decision to restore a memory, outlast what it was learned from."""
    return [
        Skip(
            reason="edited",
            detail=f"Memory {row.memory.id} was edited, restored or rolled back by hand,"
            " and is still served as it was left. To stop that, retire it.",
        )
        for row in memories.load(db, workspace, sorted(set(memory_ids)))
        if row.memory.status == "active" and (row.edits.keys() & WORDED or not row.memory.support)
    ]


def sent_before(db: Connection, workspace: str, job: Job, brought: Collection[str]) -> list[Skip]:
    """What the job skipped as a repeat is another job's."""
    repeats = {skip.source_id for skip in job.result.skipped if skip.reason == "duplicate"}
    if job.kind == "tool_calls":
        return [_CALLS_SENT_BEFORE] if repeats else []
    theirs = sorted(set(filter(None, repeats)) - set(brought))
    return [
        Skip(
            reason="sent_before",
            detail=f"Job {source.job_id} sent this too, so it stays until that job is reverted.",
            source_id=source.id,
        )
        for source in sources.states(db, workspace, theirs)
        if not source.replaced_by
    ]
