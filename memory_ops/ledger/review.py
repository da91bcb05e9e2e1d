"""Queries on what waits for review."""

from typing import Any

from sqlalchemy import Connection, func, select, true

from memory_ops.ledger.memories import REVIEW, Stored, load_in_order
from memory_ops.ledger.pages import Paging, page
from memory_ops.ledger.tables import memories, memory_versions, workspaces
from memory_ops.models.base import Page

_WAITING = select(memories.c.seq, memories.c.id).where(memories.c.awaits_review == true())


def turn(db: Connection, workspace: str, on: bool) -> None:
    db.execute(workspaces.update().filter_by(name=workspace).values(review=on))


def save_state(db: Connection, stored: Stored) -> None:
    """For a change that makes no new version."""
    this = memories.update().filter_by(workspace=stored.memory.workspace, id=stored.memory.id)
    db.execute(this.values(review=stored.review and REVIEW.dump_python(stored.review, mode="json")))


def waiting_page(db: Connection, workspace: str, paging: Paging) -> tuple[Page[str], list[Stored]]:
    """Oldest first: a page of their ids, and the memories."""
    query = _WAITING.filter_by(workspace=workspace)
    ids = page(db, query, memories.c.seq, paging, lambda row: str(row["id"]), newest_first=False)
    return ids, load_in_order(db, workspace, ids.items)


def waiting_ids(db: Connection, workspace: str) -> list[str]:
    return [row.id for row in db.execute(_WAITING.filter_by(workspace=workspace))]


def count_waiting(db: Connection, workspace: str) -> int:
    query = _WAITING.filter_by(workspace=workspace).with_only_columns(func.count(memories.c.seq))
    return db.execute(query).scalar_one()


def edits_before(db: Connection, stored: Stored, version: int) -> dict[str, Any]:
    """None, if the history has been cut since."""
    its = {"workspace": stored.memory.workspace, "memory_id": stored.memory.id}
    return db.scalar(select(memory_versions.c.edits).filter_by(**its, version=version - 1)) or {}


def served_by_code(db: Connection, workspace: str) -> list[str]:
    """The active memories that may be lists: playbooks, lessons on errors, guides."""
    query = select(memories.c.id).filter_by(workspace=workspace, status="active")
    by_code = (memories.c.kind == "tool") | (memories.c.author == "extractive")
    return list(db.scalars(query.where(memories.c.kind != "personal", by_code)))


def unserved_lessons(db: Connection, workspace: str, limit: int) -> list[str]:
    """The latest of an LLM's lessons that wait or were rejected, and so aren't in the index."""
    query = select(memories.c.id).filter_by(workspace=workspace, kind="task")
    query = query.where(
        memories.c.status.in_(["pending", "retired"]),
        memories.c.review.is_not(None),
        memories.c.support > 0,
        memories.c.author != "extractive",
    )
    return list(db.scalars(query.order_by(memories.c.seq.desc()).limit(limit)))
