"""What reverting an import needs beyond withdrawing its contributions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from memory_ops.ledger import contributions, import_rows, memories
from memory_ops.ledger.database import batches
from memory_ops.ledger.tables import memory_versions
from memory_ops.lifecycle.ledger import reverts
from memory_ops.lifecycle.ledger.import_turns import IMPORT
from memory_ops.memories.derive import derive_again
from memory_ops.models.jobs import Job


def undo_edits(db: Connection, workspace: str, job: Job, by: str) -> list[str]:
    """Take back what a Markdown file changed or retired, unless someone has changed it since."""
    if job.kind != IMPORT:
        return []
    changed = []
    for batch in batches(job.result.updated):
        for stored in memories.load(db, workspace, batch):
            steps = reverts.edits_of(db, workspace, stored.memory.id)
            if any(s.job_id == job.id and s.cause in ("edited", "retired") for s in steps):
                standing = _standing(steps)
                if derive_again(db, replace(stored, edits={}), job_id=by, edits=standing):
                    changed.append(stored.memory.id)
    return changed


def _standing(steps: Sequence[reverts.EditStep]) -> dict[str, Any]:
    """The edits that a memory would have if the reverted jobs had never run."""
    standing: dict[str, Any] = {}
    before: Mapping[str, Any] = {}
    for step in steps:
        if not step.is_undone:
            standing |= {name: its for name, its in step.edits.items() if before.get(name) != its}
            standing = {n: its for n, its in standing.items() if n in step.edits or n not in before}
        before = step.edits
    return standing


def drop_imported_edits(
    db: Connection, workspace: str, job: Job, ids: Collection[str], by: str
) -> list[str]:
    """An edit keeps a memory that nothing else supports, but not if it came with the file.

    Call it once the job's contributions are withdrawn. Returns the memories that it retired.
    """
    if job.kind != IMPORT:
        return []
    retired = []
    for batch in batches(sorted(ids)):
        rows = memories.load(db, workspace, batch)
        edited = {r.memory.id: r for r in rows if r.edits and r.memory.status == "active"}
        behind = contributions.having(db, workspace, "memory_id", edited)
        history = import_rows.find(
            db, memory_versions, workspace, "memory_id", edited, "job_id", "time"
        )
        staying = {its.memory_id for its in behind if its.job_id != job.id} | {
            its.memory_id for its in history if its.job_id is None and its.time > job.created_at
        }
        for memory_id in sorted(edited.keys() - staying):
            derive_again(db, replace(edited[memory_id], edits={}), job_id=by)
            retired.append(memory_id)
    return retired
