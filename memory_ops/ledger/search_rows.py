"""Reading the rows of a search's hits.

A search ranks some thirty rows and returns three. Making a `Memory` of each would take longer than
the search itself, so a row is parsed whole only when it is asked for.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from pydantic_core import from_json
from sqlalchemy import JSON, ColumnElement, Connection, Text, cast, type_coerce
from sqlalchemy.types import NullType

from memory_ops.ledger.direct import DirectQuery
from memory_ops.ledger.memories import BY_IDS, Embedded, embedded_from, memory_from
from memory_ops.ledger.schema import Instant, in_utc
from memory_ops.models.memories import Memory, MemoryKind, MemoryStatus


class RankingFields(NamedTuple):
    """The fields of a memory that ranking reads. Its wording is the whole, not the shared one."""

    workspace: str
    id: str
    kind: MemoryKind
    user: str | None
    status: MemoryStatus
    author: str
    support: int
    when_to_use: str
    content: str
    tags: list[str]
    learned_at: datetime | None
    expires_at: datetime | None


class SearchRow(NamedTuple):
    fields: RankingFields
    cues: list[str]
    embedded: Embedded | None
    private: dict[str, Any] | None
    columns: Sequence[Any]

    @property
    def is_scored(self) -> bool:
        return bool(self.columns[_SCORED])

    def whole(self) -> Memory:
        fields = dict(zip(_NAMES, self.columns, strict=True))
        for name in _PARSED_LATE:
            fields[name] = from_json(fields[name])
        for name in _TIMES:
            fields[name] = fields[name] and _time(fields[name])
        return memory_from(fields)


def _unparsed(column: ColumnElement[Any]) -> ColumnElement[Any]:
    as_stored = cast(column, Text) if isinstance(column.type, JSON) else column
    return type_coerce(as_stored, NullType())


_FIRST = ("embedded_with", "vector", "cues", "private", *RankingFields._fields)
_UNUSED = ("seq", "wording_key", "review", "rule_for")
_PARSED_LATE = ("tags", "metadata", "sources", "edits")
_COLUMNS = BY_IDS.selected_columns
_NAMES = [*_FIRST, *(each.name for each in _COLUMNS if each.name not in (*_FIRST, *_UNUSED))]
_SCORED = _NAMES.index("scored")
_TIMES = [name for name in _NAMES if isinstance(_COLUMNS[name].type, Instant)]
_SEARCH_ROWS = DirectQuery(
    BY_IDS.with_only_columns(*(_unparsed(_COLUMNS[name]).label(name) for name in _NAMES))
)


def load(db: Connection, workspace: str, ids: Sequence[str]) -> list[SearchRow]:
    """Those that exist, in no particular order."""
    return list(map(_search_row, _SEARCH_ROWS.rows_in(db, "ids", ids, workspace=workspace)))


def _search_row(row: Sequence[Any]) -> SearchRow:
    model, vector, cues, private, *plain, when, content, tags, learned, expires = row[: len(_FIRST)]
    if private := private and from_json(private):
        when, content = private["when_to_use"], private["content"]
    scope = from_json(tags), learned and _time(learned), expires and _time(expires)
    fields = RankingFields._make((*plain, when, content, *scope))
    return SearchRow(fields, from_json(cues), embedded_from(model, vector), private, row)


def _time(stored: str | datetime) -> datetime:
    """SQLite's driver gives text, in UTC, and PostgreSQL's a time."""
    return datetime.fromisoformat(stored + "Z") if isinstance(stored, str) else in_utc(stored)
