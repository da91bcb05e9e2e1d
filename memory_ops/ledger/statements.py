"""Helpers for statements.

Building a statement takes SQLAlchemy longer than the database takes to run it. So those that every
retrieval or every part runs are built once, as constants with bound parameters.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Delete,
    Executable,
    Row,
    Select,
    Table,
    Update,
    or_,
)
from sqlalchemy.dialects import postgresql, sqlite

from memory_ops.ledger.database import batches
from memory_ops.ledger.write_behind import write

Insert = postgresql.Insert | sqlite.Insert


def where_in(
    db: Connection,
    statement: Select[*tuple[Any, ...]] | Update | Delete,
    column: Column[Any],
    values: Collection[Any],
) -> list[Row[*tuple[Any, ...]]]:
    """Run it on the rows with one of `values`, in batches: a statement binds only so many."""
    results = (db.execute(statement.where(column.in_(batch))) for batch in batches(list(values)))
    return [row for result in results if result.returns_rows for row in result]


def bound_in(
    db: Connection, query: Executable, name: str, values: Sequence[Any], **others: Any
) -> list[Row[*tuple[Any, ...]]]:
    """The same for a query that was built once, with `values` as its parameter `name`."""
    return [row for batch in batches(values) for row in db.execute(query, {name: batch, **others})]


def delete_in(db: Connection, workspace: str, column: Column[Any], values: Collection[Any]) -> int:
    """Delete the workspace's rows with one of `values`, and say how many went."""
    delete = column.table.delete().filter_by(workspace=workspace)
    return sum(db.execute(delete.where(column.in_(b))).rowcount for b in batches(list(values)))


def in_any_case(text: ColumnElement[str], word: str) -> ColumnElement[bool]:
    """Whether `text` holds `word`."""
    # SQLite, and PostgreSQL in the C locale, ignore the case of ASCII letters only.
    cases = [word] if word.isascii() else {word, word.lower(), word.upper(), word.title()}
    return or_(*(text.icontains(each, autoescape=True) for each in cases))


class Upsert:
    """An INSERT with an ON CONFLICT clause, built once for each database."""

    def __init__(self, table: Table, on_conflict: Callable[[Insert], Insert]) -> None:
        self._built = {
            "sqlite": on_conflict(sqlite.insert(table)),
            "postgresql": on_conflict(postgresql.insert(table)),
        }

    def run(self, db: Connection, rows: Sequence[Mapping[str, Any]]) -> None:
        write(db, self._built[db.dialect.name], rows)


def put(db: Connection, table: Table, key: tuple[str, ...], rows: Sequence[dict[str, Any]]) -> None:
    """Insert the rows, each in place of any that has the same `key` columns."""
    if rows:
        last_of_each = {tuple(row[name] for name in key): row for row in rows}
        _replacing(table, key, tuple(rows[0])).run(db, list(last_of_each.values()))


@cache
def _replacing(table: Table, key: tuple[str, ...], columns: tuple[str, ...]) -> Upsert:
    changed = [name for name in columns if name not in key]
    return Upsert(
        table,
        lambda new: new.on_conflict_do_update(
            index_elements=key, set_={name: new.excluded[name] for name in changed}
        ),
    )
