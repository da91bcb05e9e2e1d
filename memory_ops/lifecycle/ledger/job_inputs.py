"""Queries on what a job was given to work on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, select, union

from memory_ops.kinds.personal.ledger.personal_tables import profile_versions
from memory_ops.kinds.tool.ledger.tool_tables import paired_calls, tool_calls
from memory_ops.ledger.statements import where_in
from memory_ops.ledger.tables import parts, profile_pending, sources
from memory_ops.ledger.undo_tables import reverts


class SourceNames(NamedTuple):
    id: str
    kind: str
    task_id: str | None
    run_id: str | None
    user: str | None


def reverted_job(db: Connection, revert_id: str) -> str | None:
    job_id: str | None = db.scalar(select(reverts.c.job_id).filter_by(reverted_by=revert_id))
    return job_id


def of_parts(db: Connection, job_id: str) -> list[dict[str, Any]]:
    """The inputs of its failed parts or, if none failed, of all."""
    query = select(*parts.c["status", "input"]).filter_by(job_id=job_id).order_by(parts.c.seq)
    rows = db.execute(query).all()
    return [row.input for row in rows if row.status == "failed"] or [row.input for row in rows]


def source_names(db: Connection, workspace: str, ids: Sequence[str]) -> list[SourceNames]:
    """In the order of `ids`."""
    query = select(*sources.c[SourceNames._fields]).filter_by(workspace=workspace)
    found = {row.id: SourceNames(*row) for row in where_in(db, query, sources.c.id, ids)}
    return [found[id_] for id_ in ids if id_ in found]


def tools_and_users(db: Connection, workspace: str, job_id: str) -> list[tuple[str, str | None]]:
    """Of the calls that the job brought."""
    brought = (
        select(table.c.tool, table.c.user).filter_by(workspace=workspace, job_id=job_id)
        for table in (tool_calls, paired_calls)
    )
    return [(tool, user) for tool, user in db.execute(union(*brought).order_by("tool", "user"))]


def users_of_profile(db: Connection, workspace: str, job_id: str) -> list[str]:
    named = (
        select(table.c.user).filter_by(workspace=workspace, job_id=job_id)
        for table in (profile_pending, profile_versions)
    )
    return list(db.scalars(union(*named)))
