"""Queries on who is behind runs and calls, which is what makes their words common."""

from collections.abc import Collection

from sqlalchemy import Connection, select

from memory_ops.kinds.tool.ledger.tool_tables import tool_calls
from memory_ops.ledger.database import batches
from memory_ops.ledger.tables import sources
from memory_ops.models.quotes import origin_of

_LATEST_FAILURES = 300


def task_ids(db: Connection, workspace: str, source_ids: Collection[str]) -> dict[str, str | None]:
    ours = select(sources.c.id, sources.c.task_id).where(sources.c.workspace == workspace)
    return {
        row.id: row.task_id
        for batch in batches(sorted(source_ids))
        for row in db.execute(ours.where(sources.c.id.in_(batch)))
    }


def of_error(db: Connection, workspace: str, tool: str, error_class: str) -> set[str]:
    calls = tool_calls.c
    its_run = (sources.c.workspace == calls.workspace) & (sources.c.id == calls.source_id)
    rows = db.execute(
        select(calls.user, sources.c.task_id, calls.task)
        .outerjoin_from(tool_calls, sources, its_run)
        .where(calls.workspace == workspace, calls.tool == tool, calls.error_class == error_class)
        .order_by(calls.time.desc())
        .limit(_LATEST_FAILURES)
    )
    return {origin_of(*row) for row in set(rows)}
