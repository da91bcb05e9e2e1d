"""Finding the rows that still quote a block of recalled memory, which 0.1.0 stored."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, RowMapping, Table, Text, cast, or_, select

from memory_ops.kinds.tool.ledger.tool_calls import COLUMNS, Report, StoredCall
from memory_ops.kinds.tool.ledger.tool_tables import paired_calls, tool_calls
from memory_ops.ledger.audit import audit
from memory_ops.ledger.tables import contributions, memories, memory_versions, sources
from memory_ops.lifecycle.ledger.import_chunks import chunks
from memory_ops.text.recalled import SIGNS, without_recalled_in

_OF_CALLS = ("input", "output", "task", "error_class")


def source_contents(db: Connection, workspace: str) -> dict[str, dict[str, Any]]:
    return {row["id"]: row["content"] for row in _rows(db, sources, workspace, ["content"], "id")}


def calls(db: Connection, workspace: str) -> list[Report]:
    names = [column.name for column in COLUMNS]
    rows = _rows(db, tool_calls, workspace, _OF_CALLS, *names)
    return [StoredCall(**{name: row[name] for name in names}) for row in rows]


def clear_origins(db: Connection, workspace: str) -> set[str]:
    """Clear what memories are derived from. Returns the memories."""
    taught = _clear(db, contributions, workspace, ["draft"], "memory_id")
    edited = _clear(db, memories, workspace, ["edits"], "id")
    return {*(row["memory_id"] for row in taught), *(row["id"] for row in edited)}


def clear_copies(db: Connection, workspace: str) -> None:
    _clear(db, memories, workspace, ["when_to_use", "content", "metadata", "cues", "private"])
    _clear(db, memory_versions, workspace, ["state", "edits", "reason"])
    _clear(db, audit, workspace, ["reason"])
    _clear(db, paired_calls, workspace, _OF_CALLS)
    _clear(db, chunks, workspace, ["records"])


def _clear(
    db: Connection, table: Table, workspace: str, texts: Sequence[str], *more: str
) -> list[RowMapping]:
    key = table.primary_key.columns.keys()
    rows = _rows(db, table, workspace, texts, *key, *more)
    for row in rows:
        this = table.update().filter_by(**{name: row[name] for name in key})
        db.execute(this.values({name: without_recalled_in(row[name]) for name in texts}))
    return rows


def _rows(
    db: Connection, table: Table, workspace: str, texts: Sequence[str], *more: str
) -> list[RowMapping]:
    signs = (cast(table.c[name], Text).contains(sign) for name in texts for sign in SIGNS)
    columns = (table.c[name] for name in dict.fromkeys([*texts, *more]))
    found = db.execute(select(*columns).where(table.c.workspace == workspace, or_(*signs)))
    return [
        row
        for row in found.mappings()
        if any(without_recalled_in(row[name]) != row[name] for name in texts)
    ]
