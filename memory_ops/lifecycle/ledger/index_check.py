"""What the index should hold, according to the ledger."""

from typing import NamedTuple

from sqlalchemy import Connection, exists, func, select

from memory_ops.ledger.tables import index_pending, memories
from memory_ops.models.vectors import MemoryKey

_ITS_MARK = (index_pending.c.workspace == memories.c.workspace) & (
    index_pending.c.memory_id == memories.c.id
)


class Expected(NamedTuple):
    seq: int
    key: MemoryKey
    version: int
    active: bool
    pending: bool


def expected_after(db: Connection, seq: int, limit: int) -> list[Expected]:
    """The next memories of every workspace, whatever their status."""
    rows = db.execute(
        select(
            *memories.c["seq", "workspace", "id", "version", "status"],
            exists().where(_ITS_MARK).label("pending"),
        )
        .where(memories.c.seq > seq)
        .order_by(memories.c.seq)
        .limit(limit)
    )
    return [
        Expected(r.seq, MemoryKey(r.workspace, r.id), r.version, r.status == "active", r.pending)
        for r in rows
    ]


def pending_deletions(db: Connection) -> int:
    """How many erased memories may still have their points."""
    orphans = select(func.count()).select_from(index_pending).where(~exists().where(_ITS_MARK))
    return db.execute(orphans).scalar_one()
