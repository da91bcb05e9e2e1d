"""How the rows of one table leave in an export, and come back in an import."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Table

from memory_ops.ledger import export_rows
from memory_ops.ledger.export_rows import Row
from memory_ops.memories.merge import Merge
from memory_ops.models.base import Request


class Record(Request):
    line: int = 0
    """Where it stood in the file, for errors."""


@dataclass(frozen=True)
class RecordType:
    """The defaults need a table with a `workspace` column and a primary key."""

    name: str
    model: type[Record]
    table: Table
    reader: Callable[[Connection, str], Iterable[Row]] | None = None
    """It gives ids in place of row numbers. By default, the columns that the model names."""
    merger: Callable[[Merge, Sequence[Any]], None] | None = None
    """By default each record becomes a row, unless the workspace has one with its key."""

    def read(self, db: Connection, workspace: str) -> Iterable[Row]:
        if self.reader:
            return self.reader(db, workspace)
        return export_rows.rows(db, self.table, workspace, self.model.model_fields)

    def merge(self, merge: Merge, records: Sequence[Any]) -> None:
        if self.merger:
            return self.merger(merge, records)
        rows = [record.model_dump() for record in records]
        for key in self.model.model_fields.keys() & {"source_id", "memory_id"}:
            rows = [{**row, key: merge.own_id(row[key])} for row in rows]
        return merge.insert(self.table, rows)
