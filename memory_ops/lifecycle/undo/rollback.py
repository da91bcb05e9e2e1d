"""Returning a memory to an earlier version."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.ledger import audit, memories
from memory_ops.ledger.memories import Stored
from memory_ops.lifecycle.editing import index_edited
from memory_ops.lifecycle.ledger import reverts
from memory_ops.lifecycle.review.decisions import is_reviewed, require_reviewer
from memory_ops.memories.derive import WORDED, derive_again, taught_words
from memory_ops.memories.kind import derive_memories
from memory_ops.memories.scope import SCOPED
from memory_ops.models.audit import Rollback
from memory_ops.models.errors import Conflict, NotFound
from memory_ops.models.memories import Memory
from memory_ops.text.redaction import redact


def roll_back(engine: Engine, workspace: str, memory_id: str, asked: Rollback) -> Memory:
    """Give it that version's words and status, as a new version. Its support stays as it is."""
    reason = f"Back to version {asked.version}"
    if asked.reason:
        reason += f": {redact(asked.reason)}"
    with engine.ledger.write(workspace) as db:
        stored = memories.get(db, workspace, memory_id)
        if is_reviewed(db, stored):
            require_reviewer()
        state = reverts.state_at(db, workspace, memory_id, asked.version)
        if state is None:
            raise NotFound("the memory's history has no such version", field="version")
        edits = _edits_for(db, stored, state)
        is_older = reverts.was_reworded_after(db, workspace, memory_id, asked.version)
        if is_older and not edits.keys().isdisjoint(WORDED):
            raise Conflict(
                "that version was worded before the present rule for shared text applied, and may "
                "hold a user's words: edit the memory instead",
                code="private_wording",
                field="version",
            )
        vouched = WORDED if state["status"] == "active" else ()
        scoped = replace(stored, edits={k: v for k, v in stored.edits.items() if k in SCOPED})
        if derive_again(db, scoped, edits=edits, reason=reason, vouched=vouched):
            audit.record(db, workspace, "memory.rolled_back", memory_id, reason)
        elif (stored.memory.status, state["status"]) == ("superseded", "active"):
            raise Conflict(
                "a newer fact has superseded this memory: retire that one, or revert its job",
                code="superseded",
                field="version",
            )
        others = derive_memories(engine, db, workspace, [memory_id], None)
        memory = memories.get(db, workspace, memory_id).memory
    index_edited(engine, workspace, {memory_id, *others.created, *others.updated})
    return memory


def _edits_for(db: Connection, stored: Stored, state: dict[str, Any]) -> dict[str, Any]:
    """Only what differs from the taught words is pinned, so undoing an edit lifts it."""
    taught = taught_words(db, stored)
    edits = {name: state[name] for name in WORDED if state[name] != taught.get(name)}
    if state["status"] == "retired":
        return {**edits, "status": "retired"}
    # A lesson that someone brings back is spared further trials, as when an edit restores it.
    is_restored = stored.memory.kind == "task" and "status" in stored.edits
    return {**edits, "status": "active"} if is_restored else edits
