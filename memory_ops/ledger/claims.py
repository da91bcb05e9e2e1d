"""Claiming a part, and ending it.

PostgreSQL does each in one statement, without the workspace's lock. That statement passes over any
row that a transaction holds, so it never waits and can't deadlock. The caller then does the same
under the lock, as it always does on SQLite.
"""

from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Update,
    bindparam,
    case,
    exists,
    literal,
    literal_column,
    null,
    select,
)

from memory_ops.ledger import jobs as job_queries
from memory_ops.ledger import metrics
from memory_ops.ledger.jobs import UNFINISHED
from memory_ops.ledger.outbox import webhooks
from memory_ops.ledger.parts import (
    HELD,
    NOT_PAUSED,
    NOW,
    QUEUE,
    QUEUES,
    READY,
    Part,
    QueueName,
    after,
    claim_on,
    part_from,
)
from memory_ops.ledger.tables import jobs, outages, parts

_OTHERS, _JOB = parts.alias("others"), jobs.alias("its_job")
_CLAIMABLE = (parts.c.id == bindparam("part"), READY, NOT_PAUSED)


def _claiming(*conditions: Any) -> Update:
    claimed = {
        "status": "running",
        "attempts": parts.c.attempts + 1,
        "token": parts.c.token + 1,
        "lease_until": bindparam("until"),
    }
    others: ColumnElement[bool] = exists().where(
        _OTHERS.c.status.in_(UNFINISHED),
        _OTHERS.c.queue.in_(QUEUES),
        _OTHERS.c.workspace == literal_column("parts.workspace"),
        _OTHERS.c.id != bindparam("part"),
    )
    others |= exists().where(_JOB.c.id == literal_column("parts.job_id"), _JOB.c.total > 1)
    outage = exists().where(outages.c.queue == QUEUE)
    update = parts.update().where(*conditions).values(claimed)
    return update.returning(parts, others.label("among_others"), outage.label("in_outage"))


_CLAIM = _claiming(*_CLAIMABLE)

_FREE_PART = (
    select(parts.c.seq, parts.c.job_id, jobs.c.status.label("job_status"))
    .join_from(parts, jobs, jobs.c.id == parts.c.job_id)
    .where(*_CLAIMABLE)
    .with_for_update(of=parts, skip_locked=True)
    .cte("free")
)
_QUEUED_JOB = jobs.alias("queued")
_STARTED = (
    jobs.update()
    .where(
        jobs.c.seq
        == select(_QUEUED_JOB.c.seq)
        .join(_FREE_PART, _FREE_PART.c.job_id == _QUEUED_JOB.c.id)
        .where(_QUEUED_JOB.c.status == "queued")
        .with_for_update(of=_QUEUED_JOB, skip_locked=True)
        .scalar_subquery()
    )
    .values(status=literal("running"), started_at=NOW)
    .returning(jobs.c.seq)
    .cte("started")
)
_TRY_CLAIM = _claiming(
    parts.c.seq == _FREE_PART.c.seq,
    (_FREE_PART.c.job_status != "queued") | exists(_STARTED.select()),
)

_IS_LAST = jobs.c.status.in_(UNFINISHED) & (jobs.c.done + jobs.c.failed + 1 == jobs.c.total)
_ENDING = (
    select(parts.c.seq, parts.c.job_id, _IS_LAST.label("is_last"))
    .join_from(parts, jobs, jobs.c.id == parts.c.job_id)
    # A job's event is written under the lock, which keeps its webhooks from going meanwhile.
    .where(HELD, ~(_IS_LAST & exists().where(webhooks.c.workspace == jobs.c.workspace)))
    .with_for_update(skip_locked=True)
    .cte("ending")
)
_TRY_END = (
    jobs.update()
    .where(jobs.c.id == _ENDING.c.job_id)
    .values(
        done=jobs.c.done + 1,
        status=case(
            (~_ENDING.c.is_last, jobs.c.status), (jobs.c.failed > 0, "failed"), else_="succeeded"
        ),
        finished_at=case((_ENDING.c.is_last, NOW), else_=jobs.c.finished_at),
    )
    .returning(jobs.c.kind, jobs.c.status, _ENDING.c.is_last)
    .add_cte(
        parts.update()
        .where(parts.c.seq == _ENDING.c.seq)
        .values(status=literal("succeeded"), error=null())
        .cte("ended")
    )
)


def claim(db: Connection, queue: QueueName, part_id: str, lease_seconds: float) -> Part | None:
    """Take the part if it is ready. The attempt counts now, in case it kills us."""
    if part := _claim(db, _CLAIM, queue, part_id, lease_seconds):
        job_queries.mark_started(db, part.job_id)
    return part


def try_claim(db: Connection, queue: QueueName, part_id: str, lease_seconds: float) -> Part | None:
    """The same without the lock, if nothing is in the way."""
    if db.dialect.name == "sqlite":
        return None
    return _claim(db, _TRY_CLAIM, queue, part_id, lease_seconds)


def try_end(db: Connection, part: Part) -> bool:
    """Have the part succeed without the lock, if nothing is in the way."""
    job = None if db.dialect.name == "sqlite" else db.execute(_TRY_END, claim_on(part)).first()
    if job and job.is_last:
        metrics.JOBS.labels(job.kind, job.status).inc()
    return job is not None


def _claim(
    db: Connection, statement: Update, queue: QueueName, part_id: str, lease_seconds: float
) -> Part | None:
    values = {"in_queue": queue, "part": part_id, "until": after(lease_seconds)}
    row = db.execute(statement, values).mappings().first()
    return None if row is None else part_from(row)
