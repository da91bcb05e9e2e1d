"""Editing, retiring and restoring a memory."""

from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

import structlog
from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.ledger import audit, memories
from memory_ops.ledger.memories import Stored
from memory_ops.lifecycle.review import decisions
from memory_ops.memories.derive import WORDED, derive_again
from memory_ops.memories.indexing import write_points
from memory_ops.memories.kind import derive_memories, kind_named
from memory_ops.memories.scope import has_expired
from memory_ops.models.errors import CallerError, Conflict, RemqError
from memory_ops.models.memories import NEVER, Memory, MemoryEdit
from memory_ops.models.vectors import MemoryKey
from memory_ops.text.redaction import redact, redact_json, redact_tags

log = structlog.get_logger()

_ACTIONS = {None: "memory.edited", "retired": "memory.retired", "active": "memory.restored"}


def edit_memory(engine: Engine, workspace: str, memory_id: str, edit: MemoryEdit) -> Memory:
    asked = {name: value for name, value in edit if name in (*WORDED, "status")}
    edits = redact_json({name: value for name, value in asked.items() if value is not None})
    if edit.tags is not None:
        edits["tags"] = list(redact_tags(edit.tags))
    if "expires_at" in edit.model_fields_set:
        edits["expires_at"] = _as_edit(edit.expires_at)
    if not edits:
        raise CallerError(
            "give one of `when_to_use`, `content`, `metadata`, `status`, `tags` and `expires_at`"
        )

    with engine.ledger.write(workspace) as db:
        stored = memories.get(db, workspace, memory_id)
        if "metadata" in edits and edits["metadata"] != stored.memory.metadata:
            kind = kind_named(engine, stored.memory.kind)
            kind.check_metadata(edits["metadata"], "metadata", stored.memory)
        reason = edit.reason and redact(edit.reason)
        if stored.memory.status == "pending" and edit.status in ("active", "retired"):
            _decide(db, stored, edit, edits, reason)
        else:
            _edit(db, stored, edit, edits, reason)
        others = derive_memories(engine, db, workspace, [memory_id], None)
        memory = memories.get(db, workspace, memory_id).memory

    index_edited(engine, workspace, {memory_id, *others.created, *others.updated})
    return memory


def _edit(
    db: Connection, stored: Stored, edit: MemoryEdit, edits: dict[str, Any], reason: str | None
) -> None:
    memory = stored.memory
    if edit.version not in (None, memory.version):
        raise Conflict(
            f"the memory is now at version {memory.version}",
            code="version_changed",
            field="version",
        )
    if edit.status == "active" and memory.status == "superseded":
        raise Conflict(
            "a newer fact has superseded this memory: retire that one to bring this one back",
            code="superseded",
            field="status",
        )
    # A form that sends every field back must not pin the ones that it left alone.
    if edit.status == "active" and has_expired(memory):
        edits = {"expires_at": NEVER, **edits}
    held = {**dict(memory), "expires_at": _as_edit(memory.expires_at)}
    edits = {name: value for name, value in edits.items() if value != held[name]}
    worded, status = edits.keys() & WORDED, edits.get("status")
    may_serve = worded or status in ("active", "pending") or "expires_at" in edits
    if may_serve and decisions.is_reviewed(db, stored):
        decisions.require_reviewer()
    if status == "pending":
        del edits["status"]
        decisions.send_back(db, stored, edits, reason)
        return
    vouched = () if memory.status == "pending" else worded
    if derive_again(db, stored, edits=edits, reason=reason, vouched=vouched):
        audit.record(db, memory.workspace, _ACTIONS[status], memory.id, reason)


def _as_edit(expires_at: datetime | str | None) -> str:
    return expires_at.astimezone(UTC).isoformat() if isinstance(expires_at, datetime) else NEVER


def _decide(
    db: Connection, stored: Stored, edit: MemoryEdit, edits: dict[str, Any], reason: str | None
) -> None:
    decisions.require_reviewer()
    if edits.pop("status") == "retired":
        decisions.reject(db, stored, edit.version or stored.memory.version, reason)
    elif edit.version is None:
        raise CallerError("to approve a memory, give the `version` that you read", field="version")
    else:
        decisions.approve(db, stored, edit.version, edits, reason)


def index_edited(engine: Engine, workspace: str, ids: Collection[str]) -> None:
    try:
        write_points(engine, [MemoryKey(workspace, id_) for id_ in ids])
    except RemqError as error:
        # The edit stands: reads trust the ledger, and the sweeper will write the point.
        log.warning("index_write_put_off", code=error.code)
