"""Retiring memories at their user's request, and bringing them back. Nothing is deleted."""

from collections.abc import Collection
from dataclasses import replace

from sqlalchemy import Connection

from memory_ops.kinds.personal.ledger import personal_claims, personal_forgetting
from memory_ops.kinds.personal.ledger.personal_forgetting import REASON
from memory_ops.kinds.personal.validity import derive_with_dependants
from memory_ops.ledger import audit, memories
from memory_ops.memories.derive import derive_again
from memory_ops.models.jobs import JobResult


def retire(db: Connection, workspace: str, ids: Collection[str], job_id: str) -> JobResult:
    """A status that was set by hand stays, so learning a request again undoes no restore."""
    changed = []
    for row in memories.load(db, workspace, sorted(ids)):
        if "status" not in row.edits and row.memory.status != "retired":
            edits = {"status": "retired"}
            derive_again(db, row, job_id=job_id, edits=edits, reason=REASON, cause="retired")
            audit.record(db, workspace, "memory.forgotten", row.memory.id, f"Job {job_id}")
            changed.append(row.memory.id)
    return _with_dependants(db, workspace, changed, job_id)


def restore(db: Connection, workspace: str, ids: Collection[str], job_id: str) -> JobResult:
    for row in memories.load(db, workspace, sorted(ids)):
        edits = {name: value for name, value in row.edits.items() if name != "status"}
        derive_again(db, replace(row, edits=edits), job_id=job_id, cause="restored")
        audit.record(db, workspace, "memory.restored", row.memory.id, f"Job {job_id}")
    return _with_dependants(db, workspace, ids, job_id)


def keep_forgotten(db: Connection, workspace: str, new_facts: Collection[str]) -> list[str]:
    """A fact that is drawn late from a forgotten statement joins it. Returns what changed."""
    drawn = personal_claims.of_memories(db, workspace, new_facts)
    on_them = personal_claims.on_messages(db, {stored.message for stored in drawn})
    statements = {each.message: each.memory_id for each in on_them if each.step == "statements"}
    jobs = personal_forgetting.forgetters(db, workspace, set(statements.values()))
    changed = []
    for stored in drawn:
        if job_id := jobs.get(statements.get(stored.message, "")):
            result = retire(db, workspace, [stored.memory_id], job_id)
            changed += [*result.created, *result.updated]
    return changed


def _with_dependants(
    db: Connection, workspace: str, ids: Collection[str], job_id: str
) -> JobResult:
    result = derive_with_dependants(db, workspace, ids, job_id=job_id)
    result.updated = sorted({*ids, *result.updated})
    return result
