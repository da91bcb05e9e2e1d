"""Queries on the composed memories that have contributions still to take in."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from memory_ops.ledger.statements import Upsert, bound_in
from memory_ops.ledger.tables import compose_pending as pending
from memory_ops.ledger.tables import contribution_sources, contributions
from memory_ops.ledger.write_behind import write
from memory_ops.models.ids import now

_THIS = (pending.c.workspace == bindparam("mark_in"), pending.c.memory_id == bindparam("marked"))
_ITS = (contributions.c.workspace == pending.c.workspace) & (
    contributions.c.memory_id == pending.c.memory_id
)
_MARK = Upsert(pending, lambda new: new.on_conflict_do_nothing())
_MOVE, _UNMARK = pending.update().where(*_THIS), pending.delete().where(*_THIS)
_FIRST = select(pending.c.first).where(*_THIS)
_WAITING = (
    select(*pending.c["workspace", "memory_id"], func.max(contributions.c.seq))
    .join_from(pending, contributions, _ITS & (contributions.c.seq >= pending.c.first))
    .group_by(*pending.c["workspace", "memory_id"])
)
_OF_JOB = _WAITING.where(
    pending.c.workspace == bindparam("workspace"), contributions.c.job_id == bindparam("job")
)
_OVERDUE = (
    _WAITING.where(pending.c.since <= bindparam("time"))
    .order_by(func.min(pending.c.since))
    .limit(bindparam("most"))
)
_TAUGHT = (
    select(contribution_sources.c.source_id, pending.c.memory_id)
    .join_from(contribution_sources, contributions)
    .join(pending, _ITS & (contributions.c.seq >= pending.c.first))
    .where(pending.c.workspace == bindparam("workspace"))
    .where(contribution_sources.c.source_id.in_(bindparam("sources")))
)
_FROM_THE_LAST_READ = (
    select(contributions.c.seq)
    .join_from(pending, contributions, _ITS & (contributions.c.seq >= bindparam("last")))
    .where(*_THIS, pending.c.first == bindparam("read"))
    .order_by(contributions.c.seq)
    .limit(2)
)


class Waiting(NamedTuple):
    workspace: str
    memory_id: str
    last: int
    """The `seq` of the latest contribution that is waited for."""


def mark(db: Connection, workspace: str, memory_id: str, first: int) -> None:
    """An earlier mark stays as it is."""
    _MARK.run(
        db, [{"workspace": workspace, "memory_id": memory_id, "first": first, "since": now()}]
    )


def unmark(db: Connection, workspace: str, memory_id: str) -> None:
    write(db, _UNMARK, [{}], mark_in=workspace, marked=memory_id)


def first(db: Connection, workspace: str, memory_id: str) -> int | None:
    seq: int | None = db.scalar(_FIRST, {"mark_in": workspace, "marked": memory_id})
    return seq


def of_job(db: Connection, workspace: str, job_id: str) -> list[Waiting]:
    return [
        Waiting._make(row) for row in db.execute(_OF_JOB, {"workspace": workspace, "job": job_id})
    ]


def overdue(db: Connection, time: datetime, limit: int) -> list[Waiting]:
    return [Waiting._make(row) for row in db.execute(_OVERDUE, {"time": time, "most": limit})]


def taught_by(db: Connection, workspace: str, source_ids: Sequence[str]) -> set[tuple[str, str]]:
    """Each of these sources with each memory that has yet to take it in."""
    rows = bound_in(db, _TAUGHT, "sources", source_ids, workspace=workspace)
    return {(row.source_id, row.memory_id) for row in rows}


def put_off(db: Connection, workspace: str, memory_id: str) -> None:
    write(db, _MOVE, [{"since": now()}], mark_in=workspace, marked=memory_id)


def take_in(db: Connection, workspace: str, memory_id: str, first: int, last: int) -> bool:
    """Move the mark from `first` to past `last`. False, and no change, if it isn't there now."""
    this = {"mark_in": workspace, "marked": memory_id}
    found = db.scalars(_FROM_THE_LAST_READ, {**this, "read": first, "last": last}).all()
    if not found or found[0] != last:
        return False
    if later := found[1:]:
        write(db, _MOVE, [{"first": later[0], "since": now()}], **this)
    else:
        unmark(db, workspace, memory_id)
    return True
