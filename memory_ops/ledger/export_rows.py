"""Reading all of a workspace as it stood at one moment, a few rows at a time."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from sqlalchemy import Connection, Select, Table, select

from memory_ops.ledger.database import Ledger
from memory_ops.ledger.memories import Stored, load_in_order
from memory_ops.ledger.tables import contribution_sources, memories

Row = dict[str, Any]

_ROWS_AT_ONCE = 50


@contextmanager
def snapshot(ledger: Ledger) -> Iterator[Connection]:
    """It sees no later write, and holds none up."""
    with ledger.read() as db:
        is_sqlite = db.dialect.name == "sqlite"
        if not is_sqlite:
            db.execution_options(isolation_level="REPEATABLE READ")
        with db.begin():
            if is_sqlite:
                db.exec_driver_sql("BEGIN")
            yield db


def rows(db: Connection, table: Table, workspace: str, names: Iterable[str]) -> Iterator[Row]:
    """Those of `names` that are columns, in the order of arrival."""
    query = select(*(table.c[name] for name in names if name in table.c))
    query = query.where(table.c.workspace == workspace).order_by(*table.primary_key)
    return stream(db, query)


def links(db: Connection, seqs: Iterable[int]) -> Iterator[Row]:
    """From these contributions to their sources."""
    query = select(contribution_sources).where(contribution_sources.c.contribution.in_(seqs))
    return stream(db, query.order_by(*contribution_sources.primary_key))


def active(db: Connection, workspace: str, kinds: Collection[str] = ()) -> Iterator[Stored]:
    """Oldest first. With no `kinds`, of every kind."""
    query = select(memories.c.id).filter_by(workspace=workspace, status="active")
    if kinds:
        query = query.where(memories.c.kind.in_(kinds))
    for batch in batched(stream(db, query.order_by(memories.c.seq))):
        yield from load_in_order(db, workspace, [row["id"] for row in batch])


def stream(db: Connection, query: Select[*tuple[Any, ...]]) -> Iterator[Row]:
    with db.execute(query, execution_options={"yield_per": _ROWS_AT_ONCE}) as result:
        yield from map(dict, result.mappings())


def batched(rows: Iterator[Row]) -> Iterator[list[Row]]:
    return iter(lambda: list(islice(rows, _ROWS_AT_ONCE)), [])
