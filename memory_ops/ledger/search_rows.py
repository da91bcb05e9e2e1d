"""Reading the rows of a search's hits.

A search ranks some thirty rows and returns three. Making a `Memory` of each would take longer than
the search itself, so a row is parsed whole only when it is asked for.
"""

import json
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from pydantic_core import from_json
from sqlalchemy import Connection, Row, Text, cast, type_coerce
from sqlalchemy.types import NullType

from memory_ops.ledger.memories import BY_IDS, Embedded, embedded_from, memory_from
from memory_ops.ledger.schema import in_utc
from memory_ops.ledger.statements import bound_in
from memory_ops.ledger.tables import memories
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
    whole: Callable[[], Memory]
    private: dict[str, Any] | None


_FIRST = ("embedded_with", "vector", *RankingFields._fields)
_PARSED_LATE = ("metadata", "sources", "edits")
_AS_TEXT = ("cues", "private", *_PARSED_LATE)
_TIMES = ("created_at", "updated_at", "valid_from", "valid_to")
_UNUSED = ("seq", "wording_key", "review")
_NAMED_ABOVE = {*_FIRST, *_AS_TEXT, *_TIMES, *_UNUSED}
_SEARCH_ROWS = BY_IDS.with_only_columns(
    *(memories.c[name] for name in _FIRST),
    *(cast(memories.c[name], Text).label(name) for name in _AS_TEXT),
    *(type_coerce(memories.c[name], NullType()).label(name) for name in _TIMES),
    *(c for c in BY_IDS.selected_columns if c.name not in _NAMED_ABOVE),
)
_NAMES = [column.name for column in _SEARCH_ROWS.selected_columns]


def load(db: Connection, workspace: str, ids: Sequence[str]) -> list[SearchRow]:
    """Those that exist, in no particular order."""
    return [_search_row(row) for row in bound_in(db, _SEARCH_ROWS, "ids", ids, workspace=workspace)]


def _search_row(row: Row[Any]) -> SearchRow:
    model, vector, *values, cues, private = row[: len(_FIRST) + 2]
    fields = RankingFields._make(values)
    if private := private and from_json(private):
        fields = fields._replace(when_to_use=private["when_to_use"], content=private["content"])
    embedded = embedded_from(model, vector)
    return SearchRow(fields, from_json(cues), embedded, partial(_whole, row), private)


def _whole(row: Row[Any]) -> Memory:
    fields = dict(zip(_NAMES, row, strict=True))
    fields |= {name: json.loads(fields[name]) for name in _PARSED_LATE}
    fields |= {name: _time(fields[name]) for name in _TIMES if fields[name]}
    return memory_from(fields)


def _time(stored: str | datetime) -> datetime:
    """SQLite's driver gives text, and PostgreSQL's a time."""
    return in_utc(datetime.fromisoformat(stored) if isinstance(stored, str) else stored)
