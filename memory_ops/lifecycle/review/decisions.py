"""Approving and rejecting. Each runs in its caller's transaction, and says why if it can't."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from memory_ops.ledger import audit, memories, review, workspaces
from memory_ops.ledger.memories import Stored
from memory_ops.memories.derive import WORDED, derive_again
from memory_ops.models.caller import current_caller
from memory_ops.models.errors import Conflict, Forbidden
from memory_ops.models.review import Proposed, ReviewState


def is_reviewed(db: Connection, stored: Stored) -> bool:
    memory = stored.memory
    is_on = memory.awaits_review or workspaces.settings(db, memory.workspace).review
    return is_on and memory.kind != "personal"


def require_reviewer() -> None:
    """The key that sends runs has the role `write`, and must not get text past review."""
    if (role := current_caller.get().role) != "admin":
        raise Forbidden(f"under review this needs a key with the role admin, and yours has {role}")


def as_read(stored: Stored, version: int) -> Proposed:
    """What waits, if whoever read it at `version` has seen all of it. Counts may have moved on."""
    if stored.proposed is None:
        raise Conflict("nothing of this memory awaits review", code="not_awaiting_review")
    if not stored.proposed.version <= version <= stored.memory.version:
        raise Conflict(
            f"the proposal at version {stored.memory.version} has other words: read it again",
            code="version_changed",
            field="version",
        )
    return stored.proposed


def approve(
    db: Connection, stored: Stored, version: int, edits: Mapping[str, Any], reason: str | None
) -> None:
    proposed, state = as_read(stored, version), stored.review or ReviewState()
    # A form that sends every field back must not pin the ones that it left alone.
    shared = {"when_to_use": proposed.shared_when_to_use, "content": proposed.shared_content}
    same = {"metadata": proposed.metadata, **shared}
    edits = {name: value for name, value in edits.items() if value != same.get(name)}
    state = replace(state, approved=(*state.approved, *proposed.marks))
    worded = edits.keys() & WORDED
    derive_again(
        db,
        replace(stored, review=state),
        edits=edits,
        reason=reason,
        cause="approved",
        vouched=worded,
    )
    if worded:
        audit.record(db, stored.memory.workspace, "memory.edited", stored.memory.id, reason)
    audit.record(db, stored.memory.workspace, "memory.approved", stored.memory.id, reason)


def reject(db: Connection, stored: Stored, version: int, reason: str | None) -> None:
    """A new memory is retired, and later runs only add to that. A change is left out for good."""
    proposed, state = as_read(stored, version), stored.review or ReviewState()
    if proposed.is_new:
        derive_again(db, stored, edits={"status": "retired"}, reason=reason, cause="rejected")
    else:
        state = replace(state, rejected=(*state.rejected, *proposed.marks, *proposed.added))
        # An import may have brought the change as an edit, which would shut out what runs teach.
        before = review.edits_before(db, stored, proposed.version)
        served = {name: getattr(stored.memory, name) for name in WORDED}
        edits = {k: v for k, v in stored.edits.items() if v == served.get(k, v)}
        edits |= {name: served[name] for name in WORDED if name in before and name in stored.edits}
        stored = replace(stored, review=state, edits=edits)
        derive_again(db, stored, reason=reason, cause="rejected")
    audit.record(db, stored.memory.workspace, "memory.rejected", stored.memory.id, reason)


def send_back(db: Connection, stored: Stored, edits: Mapping[str, Any], reason: str | None) -> None:
    """Forget all decisions on it, so that it waits as a new memory does."""
    if (
        stored.memory.kind == "personal"
        or not workspaces.settings(db, stored.memory.workspace).review
    ):
        raise Conflict(
            "only shared memories of a workspace with `review` on can be pending",
            code="not_reviewed",
            field="status",
        )
    memory = stored.memory.model_copy(update={"status": "retired"})
    kept = {name: value for name, value in stored.edits.items() if name != "status"}
    anew = replace(stored, memory=memory, edits=kept, review=None)
    if not derive_again(db, anew, edits=dict(edits), reason=reason, cause="proposed"):
        raise Conflict(
            "nothing stands behind this memory any more: restore it to have it reviewed",
            code="not_reviewed",
            field="status",
        )
    audit.record(db, memory.workspace, "memory.sent_back", memory.id, reason)


def turn_review(db: Connection, workspace: str, on: bool) -> list[str]:
    """What is live stays live, and what was rejected stays out. Returns the memories to index."""
    review.turn(db, workspace, on)
    audit.record(db, workspace, "workspace.edited", reason=f"Review is {'on' if on else 'off'}.")
    ids = review.served_by_code(db, workspace) if on else review.waiting_ids(db, workspace)
    changed = []
    for stored in memories.load(db, workspace, ids):
        if not on:
            approve(db, stored, stored.memory.version, {}, "Review was turned off.")
        # Its lines must be known, to be held or withdrawn one by one.
        elif not derive_again(db, stored, cause="revised", vouched=() if stored.review else WORDED):
            continue
        changed.append(stored.memory.id)
    return changed
