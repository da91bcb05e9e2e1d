"""Finding what has been kept for long enough."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby

from sqlalchemy import Connection, Select, exists, select

from memory_ops.ledger.audit import SUBMITTED, audit
from memory_ops.ledger.jobs import UNFINISHED
from memory_ops.ledger.outcome_tables import runs
from memory_ops.ledger.tables import jobs, parts, sources
from memory_ops.ledger.undo_tables import reverts, sealed_sources


def old_sources(db: Connection, before: datetime, limit: int) -> dict[str, list[str]]:
    """By workspace. A note is left out, since its text is its memory's."""
    has_expired = exists().where(
        sealed_sources.c.workspace == sources.c.workspace,
        sealed_sources.c.source_id == sources.c.id,
        sealed_sources.c.expired,
    )
    is_waiting = exists().where(
        parts.c.id == sources.c.part_id, jobs.c.id == parts.c.job_id, jobs.c.status.in_(UNFINISHED)
    )
    old = select(sources.c.workspace, sources.c.id).where(
        sources.c.created_at < before,
        sources.c.kind.in_(("trajectory", "conversation")),
        ~has_expired,
        ~is_waiting,
    )
    return _by_workspace(db, old.limit(limit))


def old_jobs(db: Connection, before: datetime, limit: int) -> dict[str, list[str]]:
    """By workspace. Only those that succeeded: the others' parts say what is still unlearned."""
    old = select(jobs.c.workspace, jobs.c.id).where(
        jobs.c.status == "succeeded", jobs.c.finished_at < before
    )
    return _by_workspace(db, old.limit(limit))


def with_old_runs(db: Connection, before: datetime) -> list[str]:
    return list(db.scalars(select(runs.c.workspace).where(runs.c.updated_at < before).distinct()))


def delete_jobs(db: Connection, workspace: str, ids: Sequence[str]) -> None:
    for column in (jobs.c.id, parts.c.job_id, reverts.c.job_id):
        db.execute(column.table.delete().where(column.in_(ids)))
    submissions = audit.delete().filter_by(workspace=workspace, action=SUBMITTED)
    db.execute(submissions.where(audit.c.target.in_(ids)))


def _by_workspace(db: Connection, query: Select[str, str]) -> dict[str, list[str]]:
    rows = sorted(db.execute(query))
    return {name: [id_ for _, id_ in its] for name, its in groupby(rows, lambda row: row[0])}
