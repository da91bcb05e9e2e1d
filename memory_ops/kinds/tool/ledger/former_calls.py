"""Queries on the traces of tool calls that were taken back, and not erased."""

from collections.abc import Sequence

from sqlalchemy import Connection, select, union

from memory_ops.kinds.tool.ledger.tool_tables import paired_calls, tool_calls
from memory_ops.ledger.database import batches
from memory_ops.ledger.undo_tables import former_calls


def note(db: Connection, workspace: str, column: str, values: Sequence[str]) -> None:
    """Call it before the calls with one of `values` in `column` are withdrawn."""
    names = former_calls.c.keys()
    for batch in batches(values):
        these = (
            select(*table.c[tuple(names)]).where(
                table.c.workspace == workspace, table.c[column].in_(batch)
            )
            for table in (tool_calls, paired_calls)
        )
        db.execute(former_calls.insert().from_select(names, union(*these)))


def take(db: Connection, workspace: str, column: str, values: Sequence[str]) -> set[str]:
    """Delete these traces, and return their tools."""
    delete = former_calls.delete().filter_by(workspace=workspace).returning(former_calls.c.tool)
    return {
        tool
        for batch in batches(values)
        for tool in db.scalars(delete.where(former_calls.c[column].in_(batch)))
    }
