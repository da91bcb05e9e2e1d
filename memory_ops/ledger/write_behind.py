"""Sending a transaction's small writes to PostgreSQL as one statement.

Each round trip under a workspace's lock keeps every other writer waiting. So a write of a few rows,
whose answer nobody needs, waits for the transaction's next statement or its commit.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic_core import to_json
from sqlalchemy import (
    JSON,
    Connection,
    Delete,
    Engine,
    Executable,
    Insert,
    LargeBinary,
    Text,
    TypeDecorator,
    Update,
    bindparam,
    cast,
    column,
    event,
    func,
    select,
)
from sqlalchemy.dialects.postgresql.base import PGDialect
from sqlalchemy.types import TypeEngine

_Statement = Insert | Update | Delete
_WAITING = "waiting_writes"
_FEW_ROWS = 50
_POSTGRES = PGDialect()  # type: ignore[no-untyped-call]


class _Shape(NamedTuple):
    statement: _Statement
    columns: tuple[str, ...]
    has_several_rows: bool


class _Write(NamedTuple):
    shape: _Shape
    rows: Sequence[Mapping[str, Any]]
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
    """`statement` is a constant. The rows name its columns, and `where` its other parameters.

    No two rows of an upsert may have the same key.
    """
    waiting: list[_Write] | None = db.info.get(_WAITING)
    if not rows:
        return
    if waiting is None or len(rows) > (_FEW_ROWS if isinstance(statement, Insert) else 1):
        db.execute(statement, [{**row, **where} for row in rows])
        return
    # The parts of one statement can't see each other's changes, and share its parameters.
    table = statement.table
    if any(its.shape.statement.table is table or its.where.keys() & where for its in waiting):
        _flush(db)
    waiting.append(_Write(_Shape(statement, tuple(rows[0]), len(rows) > 1), rows, where))


def _flush(db: Connection) -> None:
    if not (waiting := db.info.get(_WAITING)):
        return
    writes, waiting[:] = list(waiting), []
    values: dict[str, Any] = {}
    for at, (shape, rows, where) in enumerate(writes):
        row = {"rows": _as_json(shape, rows)} if shape.has_several_rows else rows[0]
        values |= {f"w{at}_{name}": value for name, value in row.items()} | dict(where)
    db.execute(_joined(tuple(its.shape for its in writes)), values)


@lru_cache(maxsize=256)
def _joined(shapes: tuple[_Shape, ...]) -> Executable:
    bound = (_bound(shape, f"w{at}").cte(f"w{at}") for at, shape in enumerate(shapes))
    return select(1).add_cte(*bound)


def _bound(shape: _Shape, prefix: str) -> _Statement:
    statement = shape.statement
    if isinstance(statement, Delete):
        return statement
    if isinstance(statement, Insert) and shape.has_several_rows:
        return _from_json(statement, shape.columns, f"{prefix}_rows")
    return statement.values({name: bindparam(f"{prefix}_{name}") for name in shape.columns})


def _as_json(shape: _Shape, rows: Sequence[Mapping[str, Any]]) -> str:
    columns = shape.statement.table.c
    flat = [{name: _flat(columns[name].type, row[name]) for name in shape.columns} for row in rows]
    return to_json(flat, bytes_mode="hex", inf_nan_mode="strings").decode()


def _flat(type_: TypeEngine[Any], value: Any) -> Any:
    if isinstance(type_, TypeDecorator):
        return type_.process_bind_param(value, _POSTGRES)
    # JSON goes as text, or PostgreSQL would refuse the escapes that its text can't hold.
    return to_json(value).decode() if isinstance(type_, JSON) and value is not None else value


def _from_json(statement: Insert, names: Sequence[str], parameter: str) -> Insert:
    """One parameter for all the rows, so that their number doesn't change the statement."""
    records = func.json_to_recordset(cast(bindparam(parameter, type_=Text), JSON))
    rows = records.table_valued(*(column(name, Text) for name in names))
    rows = rows.render_derived(with_types=True)
    types = {name: statement.table.c[name].type for name in names}
    values = (
        func.decode(rows.c[name], "hex")
        if isinstance(its, LargeBinary)
        else cast(rows.c[name], its)
        for name, its in types.items()
    )
    return statement.from_select(names, select(*values))
