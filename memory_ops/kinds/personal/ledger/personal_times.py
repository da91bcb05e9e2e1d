"""Finding a user's memories by time, which the index doesn't hold."""

from datetime import datetime

from sqlalchemy import ColumnElement, Connection, select

from memory_ops.ledger.tables import memories


def superseded_after(
    db: Connection, workspace: str, user: str, time: datetime, limit: int
) -> list[str]:
    """Earliest first, so those that already held at `time` lead."""
    ended_later = (memories.c.status == "superseded") & (memories.c.valid_to > time)
    return _earliest(db, workspace, user, ended_later, limit)


def said_between(
    db: Connection, workspace: str, user: str, start: datetime, end: datetime, limit: int
) -> list[str]:
    within = (memories.c.valid_from >= start) & (memories.c.valid_from < end)
    return _earliest(db, workspace, user, within & (memories.c.status != "retired"), limit)


def _earliest(
    db: Connection, workspace: str, user: str, condition: ColumnElement[bool], limit: int
) -> list[str]:
    theirs = select(memories.c.id).filter_by(workspace=workspace, user=user).where(condition)
    return list(db.scalars(theirs.order_by(memories.c.valid_from, memories.c.seq).limit(limit)))
