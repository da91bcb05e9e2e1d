"""Looking up and inserting many rows at once, for an import."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, Table, func, select

from memory_ops.ledger.database import upsert
from memory_ops.ledger.statements import where_in
from memory_ops.ledger.tables import contribution_sources, contributions, index_pending

Found = Row[*tuple[Any, ...]]
Values = Mapping[str, Any]


def last_seq(db: Connection, table: Table, workspace: str) -> int:
    return db.scalar(select(func.max(table.c.seq)).where(table.c.workspace == workspace)) or 0


def find(
    db: Connection, table: Table, workspace: str, by: str, values: Collection[str], *columns: str
) -> list[Found]:
    """The rows whose column `by` has one of `values`."""
    query = select(*table.c[by, *columns]).where(table.c.workspace == workspace)
    return where_in(db, query, table.c[by], set(values))


def drawn_from(db: Connection, source_ids: Collection[str]) -> list[Found]:
    """The contributions, of any workspace, that draw on these sources."""
    query = select(
        *contributions.c["seq", "workspace", "memory_id", "origin_id", "repeat_key", "withdrawn_by"]
    ).join(contribution_sources)
    return where_in(db, query, contribution_sources.c.source_id, set(source_ids))


def insert(db: Connection, table: Table, workspace: str, rows: Sequence[Values]) -> None:
    """A row whose key is taken is left out, and so is a value that has no column."""
    if rows:
        db.execute(upsert(db, table).on_conflict_do_nothing(), _fitted(table, workspace, rows))


def insert_contributions(db: Connection, workspace: str, rows: Sequence[Values]) -> Sequence[int]:
    """Each has its links under `sources`. Returns their numbers."""
    if not rows:
        return []
    numbered = contributions.insert().returning(contributions.c.seq, sort_by_parameter_order=True)
    seqs = db.scalars(numbered, _fitted(contributions, workspace, rows)).all()
    links = [
        {**link, "contribution": seq}
        for seq, row in zip(seqs, rows, strict=True)
        for link in row["sources"]
    ]
    insert(db, contribution_sources, workspace, links)
    return seqs


def unindexed(db: Connection, workspace: str, after: str, limit: int) -> Sequence[str]:
    memory_id = index_pending.c.memory_id
    marked = select(memory_id).where(index_pending.c.workspace == workspace, memory_id > after)
    return db.scalars(marked.order_by(memory_id).limit(limit)).all()


def _fitted(table: Table, workspace: str, rows: Sequence[Values]) -> list[Values]:
    names = [name for name in rows[0] if name in table.c]
    place = {"workspace": workspace} if "workspace" in table.c else {}
    return [{name: row[name] for name in names} | place for row in rows]
