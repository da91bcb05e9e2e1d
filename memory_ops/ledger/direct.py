"""Queries that every retrieval runs.

SQLite answers one of these in less time than SQLAlchemy takes to send it, so there they go straight
to the driver. PostgreSQL's round trip costs more than either.
"""

import sqlite3
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import CompoundSelect, Connection, Select, exc
from sqlalchemy.dialects import sqlite

from memory_ops.ledger.database import batches

_SQLITE = sqlite.dialect()
# Lists are padded to a multiple of this, since the driver keeps only so many statements parsed.
_LIST_STEP = 8


class DirectQuery:
    """Its parameters are text or numbers, and its rows are plain sequences."""

    def __init__(self, query: Select[*tuple[Any, ...]] | CompoundSelect[*tuple[Any, ...]]) -> None:
        self._query = query
        self._compiled = query.compile(dialect=_SQLITE)
        self._names = self._compiled.positiontup or []
        self._constants = self._compiled.params
        types = (column.type.dialect_impl(_SQLITE) for column in query.selected_columns)
        readers = (type_.result_processor(_SQLITE, None) for type_ in types)
        self._readers = [(at, read) for at, read in enumerate(readers) if read]
        self._sql = lru_cache(maxsize=64)(self._render)

    def rows(self, db: Connection, **values: Any) -> Sequence[Sequence[Any]]:
        if db.dialect.name != "sqlite":
            return db.execute(self._query, values).all()
        bound: list[Any] = []
        lengths = []
        for name in self._names:
            value = values[name] if name in values else self._constants[name]
            if isinstance(value, list):
                value = value + value[-1:] * (-len(value) % _LIST_STEP)
                lengths.append((name, len(value)))
                bound += value
            else:
                bound.append(value)
        sql, driver = self._sql(*lengths), db.connection.driver_connection
        assert driver is not None
        try:
            rows: list[Sequence[Any]] = driver.execute(sql, bound).fetchall()
        except sqlite3.Error as error:  # as SQLAlchemy would raise it, for `Ledger.read` to sort
            raise exc.DBAPIError.instance(sql, None, error, sqlite3.Error) from error
        return list(map(self._read, rows)) if self._readers else rows

    def rows_in(
        self, db: Connection, name: str, among: Sequence[Any], **values: Any
    ) -> list[Sequence[Any]]:
        """With `among` as its parameter `name`, in batches: a statement binds only so many."""
        return [
            row for batch in batches(among) for row in self.rows(db, **{name: [*batch]}, **values)
        ]

    def _render(self, *lengths: tuple[str, int]) -> str:
        lists = {name: [None] * length for name, length in lengths}
        return self._compiled.construct_expanded_state(self._constants | lists).statement

    def _read(self, row: Sequence[Any]) -> list[Any]:
        values = list(row)
        for at, read in self._readers:
            values[at] = read(values[at])
        return values
