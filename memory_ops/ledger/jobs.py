"""Queries on jobs."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Executable, RowMapping, bindparam, exists, select

from memory_ops.ledger import metrics, outbox
from memory_ops.ledger.pages import Paging, page
from memory_ops.ledger.tables import jobs, outages, parts
from memory_ops.ledger.undo_tables import reverts
from memory_ops.ledger.write_behind import write
from memory_ops.models.base import Page
from memory_ops.models.errors import Conflict, NotFound
from memory_ops.models.ids import now
from memory_ops.models.jobs import Job, JobError, JobResult, JobStatus, Progress, Skip, Usage
from memory_ops.models.webhooks import EventType
from memory_ops.models.workspaces import WHOLE_STORE

_Row = Mapping[Any, Any]
UNFINISHED = ("queued", "running")
_EVENTS: dict[JobStatus, EventType] = {
    "succeeded": "job.succeeded",
    "failed": "job.failed",
    "cancelled": "job.cancelled",
}
_JOBS = select(
    jobs,
    select(reverts.c.reverted_by)
    .where(reverts.c.job_id == jobs.c.id)
    .scalar_subquery()
    .label("reverted_by"),
)
_IS_REVERTED = exists().where(reverts.c.job_id == jobs.c.id)
_INSERT = jobs.insert()
_BY_ID = _JOBS.where(jobs.c.id == bindparam("job"))
_STATUS = select(*jobs.c["workspace", "status"]).where(jobs.c.id == bindparam("job"))
_WITH_KEY = select(*jobs.c["id", "request_digest"]).where(
    jobs.c.workspace == bindparam("of"), jobs.c.idempotency_key == bindparam("key")
)
_ITS_PARTS = (
    select(*parts.c["status", "queue", "attempts", "result", "error"])
    .where(parts.c.job_id == bindparam("job"))
    .order_by(parts.c.seq)
)
_UPDATE = jobs.update().where(jobs.c.id == bindparam("job"))
_START = _UPDATE.where(jobs.c.status == "queued").values(status="running")
_COUNT_ENDED = _UPDATE.values(
    {name: jobs.c[name] + bindparam(f"more_{name}") for name in ("done", "failed")}
).returning(*jobs.c["status", "total", "done", "failed"])
_ADD_USAGE = _UPDATE.values(
    {name: jobs.c[name] + bindparam(f"more_{name}") for name in Usage.model_fields}
)


def insert(
    db: Connection,
    job_id: str,
    workspace: str,
    kind: str,
    *,
    results: Sequence[JobResult | None],
    skipped: Sequence[Skip] = (),
    idempotency_key: str | None = None,
    request_digest: str | None = None,
) -> Job:
    """`results` has one for each of its parts, which is None unless that is committed already."""
    time = now()
    row = {
        "id": job_id,
        "workspace": workspace,
        "kind": kind,
        "status": "queued" if results else "succeeded",
        "idempotency_key": idempotency_key,
        "request_digest": request_digest,
        "total": len(results),
        "done": 0,
        "failed": 0,
        "skipped": [skip.model_dump() for skip in skipped],
        **Usage().model_dump(),
        "created_at": time,
        "started_at": None if results else time,
        "finished_at": None if results else time,
    }
    write(db, _INSERT, [row])
    if not results:
        outbox.add(db, workspace, "job.succeeded", job_id=job_id, kind=kind)
    its_parts = [{"attempts": 0, "result": result.model_dump()} for result in results if result]
    return _job(row, its_parts, None)


def with_key(db: Connection, workspace: str, key: str, request_digest: str) -> str | None:
    """The job that this very request started before, if any."""
    row = db.execute(_WITH_KEY, {"of": workspace, "key": key}).first()
    if row and row.request_digest not in (request_digest, None):  # None after an erasure
        raise Conflict(
            "this key was used for another request in this workspace",
            code="idempotency_key_reused",
            field="Idempotency-Key",
        )
    return row.id if row else None


def unfinished_of_kind(db: Connection, workspace: str, kind: str) -> str | None:
    job_id: str | None = db.scalar(
        select(jobs.c.id)
        .where(jobs.c.workspace == workspace, jobs.c.kind == kind, jobs.c.status.in_(UNFINISHED))
        .limit(1)
    )
    return job_id


def failed(db: Connection, workspace: str) -> dict[str, str]:
    """The kind of each failed job that hasn't been reverted, oldest first."""
    query = select(jobs.c.id, jobs.c.kind).filter_by(workspace=workspace, status="failed")
    return {row.id: row.kind for row in db.execute(query.where(~_IS_REVERTED).order_by(jobs.c.seq))}


def workspace_and_status(
    db: Connection, job_id: str, *, lock: bool = False
) -> tuple[str, JobStatus]:
    """With `lock`, the job keeps that status until the transaction ends."""
    row = _row(db, _STATUS.with_for_update() if lock else _STATUS, job_id)
    return row["workspace"], row["status"]


def mark_started(db: Connection, job_id: str) -> None:
    db.execute(_START, {"job": job_id, "started_at": now()})


def count_ended(db: Connection, job_id: str, *, done: int = 0, failed: int = 0) -> None:
    """Count parts that have ended, and end the job with its last."""
    row = db.execute(_COUNT_ENDED, {"job": job_id, "more_done": done, "more_failed": failed}).one()
    if row.status in UNFINISHED and row.done + row.failed == row.total:
        finish(db, job_id, "failed" if row.failed else "succeeded")


def finish(db: Connection, job_id: str, status: JobStatus) -> None:
    ended = jobs.update().where(jobs.c.id == job_id).values(status=status, finished_at=now())
    workspace, kind = db.execute(ended.returning(jobs.c.workspace, jobs.c.kind)).one()
    outbox.add(db, workspace, _EVENTS[status], job_id=job_id, kind=kind)
    metrics.JOBS.labels(kind, status).inc()


def reopen(db: Connection, job_id: str) -> None:
    db.execute(
        jobs.update().where(jobs.c.id == job_id).values(status="queued", failed=0, finished_at=None)
    )
    count_ended(db, job_id)


def add_usage(db: Connection, job_id: str, usage: Usage) -> None:
    added = {f"more_{name}": amount for name, amount in usage}
    if any(added.values()):
        write(db, _ADD_USAGE, [{}], job=job_id, **added)


def get(db: Connection, job_id: str) -> Job:
    return _read(db, _row(db, _BY_ID, job_id))


def list_page(
    db: Connection,
    workspaces: Collection[str] | None,
    status: JobStatus | None,
    paging: Paging,
    *,
    reverted: bool | None = None,
) -> Page[Job]:
    query = _JOBS
    if reverted is not None:
        query = query.where(_IS_REVERTED if reverted else ~_IS_REVERTED)
    if workspaces is not None:
        query = query.where(jobs.c.workspace.in_(workspaces))
    if status is not None:
        query = query.where(jobs.c.status == status)
    return page(db, query, jobs.c.seq, paging, lambda row: _read(db, row))


def _row(db: Connection, query: Executable, job_id: str) -> RowMapping:
    row = db.execute(query, {"job": job_id}).mappings().first()
    if row is None:
        raise NotFound("there is no such job")
    return row


def _read(db: Connection, row: RowMapping) -> Job:
    its_parts = db.execute(_ITS_PARTS, {"job": row["id"]}).mappings().all()
    return _job(row, its_parts, _error(db, row, its_parts))


def _job(row: _Row, its_parts: Sequence[_Row], error: JobError | None) -> Job:
    return Job(
        id=row["id"],
        workspace=None if row["workspace"] == WHOLE_STORE else row["workspace"],
        kind=row["kind"],
        status=row["status"],
        progress=Progress.model_validate(row),
        attempts=max((part["attempts"] for part in its_parts), default=0),
        created_at=row["created_at"],
        started_at=row["started_at"],
        finished_at=row["finished_at"],
        result=_result(row, its_parts),
        usage=Usage.model_validate(row),
        error=error,
        reverted_by=row.get("reverted_by"),
    )


def _result(row: _Row, its_parts: Sequence[_Row]) -> JobResult:
    results = [part["result"] for part in its_parts if part["result"]]
    created = dict.fromkeys(id_ for result in results for id_ in result["created"])
    updated = dict.fromkeys(id_ for result in results for id_ in result["updated"])
    return JobResult(
        created=list(created),
        updated=[id_ for id_ in updated if id_ not in created],
        skipped=row["skipped"] + [skip for result in results for skip in result["skipped"]],
        removed=next((result["removed"] for result in results if result.get("removed")), None),
        checked=next((result["checked"] for result in results if result.get("checked")), None),
    )


def _error(db: Connection, row: RowMapping, its_parts: Sequence[RowMapping]) -> JobError | None:
    errors = [part["error"] for part in its_parts if part["status"] == "failed"]
    if not errors and row["status"] in UNFINISHED:
        queues = {part["queue"] for part in its_parts if part["status"] == "queued"}
        errors = [part["error"] for part in its_parts if part["error"]] or list(
            db.scalars(select(outages.c.error).where(outages.c.queue.in_(queues)))
        )
    return JobError.model_validate(errors[0]) if errors else None
