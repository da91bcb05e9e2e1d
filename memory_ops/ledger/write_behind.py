"""Sending a transaction's small writes to PostgreSQL as one statement.

Each round trip under a workspace's lock keeps every other writer waiting. So a write of one row,
whose answer nobody needs, waits for the transaction's next statement or its commit.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import (
    Connection,
    Delete,
    Engine,
    Executable,
    Insert,
    Update,
    bindparam,
    event,
    select,
)

_Statement = Insert | Update | Delete
_WAITING = "waiting_writes"


class _Shape(NamedTuple):
    statement: _Statement
    columns: tuple[str, ...]


class _Write(NamedTuple):
    statement: _Statement
    row: Mapping[str, Any]
    where: Mapping[str, Any]


def configure(pool: Engine) -> None:
    event.listen(pool, "before_cursor_execute", lambda db, *_: _flush(db))


@contextmanager
def writing_behind(db: Connection) -> Iterator[None]:
    """Around the body of a transaction."""
    info = db.info  # which a broken connection would no longer give
    info[_WAITING] = []
    try:
        yield
        _flush(db)
    finally:
        info.pop(_WAITING, None)


def write(
    db: Connection, statement: _Statement, rows: Sequence[Mapping[str, Any]], **where: Any
) -> None:
    """`statement` is a constant. The rows name its columns, and `where` its other parameters."""
    waiting: list[_Write] | None = db.info.get(_WAITING)
    if waiting is None or len(rows) != 1:
        if rows:
            db.execute(statement, [{**row, **where} for row in rows])
        return
    # The parts of one statement can't see each other's changes, and share its parameters.
    if any(its.statement.table is statement.table or its.where.keys() & where for its in waiting):
        _flush(db)
    waiting.append(_Write(statement, rows[0], where))


def _flush(db: Connection) -> None:
    if not (waiting := db.info.get(_WAITING)):
        return
    writes, waiting[:] = list(waiting), []
    values: dict[str, Any] = {}
    for at, its in enumerate(writes):
        values |= {f"w{at}_{name}": value for name, value in its.row.items()} | dict(its.where)
    db.execute(_joined(tuple(_Shape(its.statement, tuple(its.row)) for its in writes)), values)


@lru_cache(maxsize=256)
def _joined(shapes: tuple[_Shape, ...]) -> Executable:
    return select(1).add_cte(
        *(_bound(its, f"w{at}").cte(f"w{at}") for at, its in enumerate(shapes))
    )


def _bound(shape: _Shape, prefix: str) -> _Statement:
    if isinstance(shape.statement, Delete):
        return shape.statement
    return shape.statement.values({name: bindparam(f"{prefix}_{name}") for name in shape.columns})
