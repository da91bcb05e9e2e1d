"""Finding the rows that still quote a block of recalled memory, which 0.1.0 stored."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, RowMapping, Table, Text, cast, or_, select

from memory_ops.ledger.audit import audit
from memory_ops.ledger.tables import contributions, memories, memory_versions, sources
from memory_ops.text.recalled import SIGNS, without_recalled_in


def source_contents(db: Connection, workspace: str) -> dict[str, dict[str, Any]]:
    return {row["id"]: row["content"] for row in rows(db, sources, workspace, ["content"], "id")}


def clear_origins(db: Connection, workspace: str) -> set[str]:
    """Clear what memories are derived from. Returns the memories."""
    taught = clear(db, contributions, workspace, ["draft"], "memory_id")
    edited = clear(db, memories, workspace, ["edits"], "id")
    return {*(row["memory_id"] for row in taught), *(row["id"] for row in edited)}


def clear_copies(db: Connection, workspace: str) -> None:
    clear(
        db, memories, workspace, ["when_to_use", "content", "metadata", "cues", "private", "review"]
    )
    clear(db, memory_versions, workspace, ["state", "edits", "reason"])
    clear(db, audit, workspace, ["reason"])


def clear(
    db: Connection, table: Table, workspace: str, texts: Sequence[str], *more: str
) -> list[RowMapping]:
    key = table.primary_key.columns.keys()
    found = rows(db, table, workspace, texts, *key, *more)
    for row in found:
        this = table.update().filter_by(**{name: row[name] for name in key})
        db.execute(this.values({name: without_recalled_in(row[name]) for name in texts}))
    return found


def rows(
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
