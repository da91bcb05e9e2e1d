"""Queries on parts: the real queue. The broker holds only each workspace's next part."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, NamedTuple

from sqlalchemy import (
    CTE,
    Connection,
    RowMapping,
    Text,
    and_,
    bindparam,
    cast,
    exists,
    func,
    select,
)

from memory_ops.ledger import jobs
from memory_ops.ledger.schema import Instant
from memory_ops.ledger.tables import outages, parts
from memory_ops.ledger.write_behind import write
from memory_ops.models.ids import new_id, now
from memory_ops.models.jobs import JobError, JobResult
from memory_ops.telemetry import traceparent

QueueName = Literal["llm", "direct"]
QUEUES: tuple[QueueName, ...] = ("llm", "direct")
_NEVER = datetime(1970, 1, 1, tzinfo=UTC)

QUEUE, _WORKSPACE = bindparam("in_queue", type_=Text), bindparam("of", type_=Text)
NOW = bindparam("now", callable_=lambda: now(), type_=Instant)
_QUEUED = and_(parts.c.status == "queued", parts.c.queue == QUEUE)
READY = and_(_QUEUED, parts.c.ready_at <= NOW)
NOT_PAUSED = ~exists().where(outages.c.queue == QUEUE, outages.c.paused_until > NOW)
HELD = and_(
    parts.c.id == bindparam("part"),
    parts.c.token == bindparam("claim"),
    parts.c.status == "running",
)
_IS_HELD = select(exists().where(HELD))
_UPDATE_HELD = parts.update().where(HELD)


class NextPart(NamedTuple):
    id: str
    job_id: str
    workspace: str
    kind: str
    token: int
    queued_at: datetime
    attempts: int


def _with_queued_parts() -> CTE:
    """Each workspace is one step through the index, however many parts it has."""
    least = select(func.min(parts.c.workspace).label("name")).where(_QUEUED)
    first = least.cte("waiting", recursive=True)
    following = least.where(parts.c.workspace > first.c.name).correlate(first).scalar_subquery()
    return first.union_all(select(following).where(first.c.name.is_not(None)))


_WAITING, _NEXT = _with_queued_parts(), parts.alias("next")
_OLDEST_READY = (
    select(parts.c.seq).where(READY, parts.c.workspace == _WAITING.c.name).order_by(parts.c.seq)
)
_NEXT_OF_ONE = (
    select(*parts.c[NextPart._fields])
    .where(READY, NOT_PAUSED, parts.c.workspace == _WORKSPACE)
    .order_by(parts.c.seq)
    .limit(1)
)
_NEXT_OF_EACH = (
    select(*_NEXT.c[NextPart._fields])
    .join_from(
        _WAITING, _NEXT, _NEXT.c.seq == _OLDEST_READY.limit(1).correlate(_WAITING).scalar_subquery()
    )
    .where(NOT_PAUSED)
    .order_by(_NEXT.c.seq.desc())
)
_BACKLOG = select(
    func.count(),
    *(select(outages.c.error).filter_by(queue=queue).scalar_subquery() for queue in QUEUES),
).where(parts.c.status == "queued", parts.c.queue.in_(QUEUES), parts.c.workspace == _WORKSPACE)
_INSERT = parts.insert()
_WHERE_IT_STANDS = select(parts.c.workspace, parts.c.status).where(parts.c.id == bindparam("part"))
_TO_COMMIT = (
    select(parts.c.seq)
    .where(parts.c.job_id == bindparam("job"), parts.c.id != bindparam("part"))
    .where(parts.c.result.is_(None), parts.c.status.not_in(("failed", "cancelled")))
    .order_by(parts.c.seq.desc())
    .limit(1)
)


@dataclass(frozen=True)
class NewPart:
    kind: str
    queue: QueueName
    input: dict[str, Any]
    id: str = field(default_factory=new_id)
    result: JobResult | None = None
    """Set for work that was committed with its job, which leaves the part only its `finish`."""


@dataclass(frozen=True)
class Part:
    """A part as it stood when it was claimed. `token` tells this claim from any other."""

    id: str
    job_id: str
    workspace: str
    kind: str
    queue: QueueName
    input: dict[str, Any]
    attempts: int
    token: int
    outage_since: datetime | None
    result: JobResult | None
    traceparent: str | None = None
    among_others: bool = False
    """Its job has other parts, or its workspace had other unfinished ones."""
    in_outage: bool = False
    """Its queue had an outage, which ends if the part works."""

    @property
    def is_first_claim(self) -> bool:
        return self.token == 1


class Backlog(NamedTuple):
    waiting: int
    """The workspace's queued parts."""
    outages: dict[QueueName, JobError]


class Depth(NamedTuple):
    ready: int
    delayed: int
    running: int
    oldest_ready: datetime | None


def insert(db: Connection, workspace: str, job_id: str, new: Sequence[NewPart]) -> None:
    common = {"workspace": workspace, "job_id": job_id, "token": 0, **_freshly_queued()}
    common["traceparent"] = traceparent()
    rows = [
        {**vars(part), **common, "result": part.result and part.result.model_dump()} for part in new
    ]
    write(db, _INSERT, rows)


def backlog(db: Connection, workspace: str) -> Backlog:
    waiting, *errors = db.execute(_BACKLOG, {"of": workspace}).one()
    found = zip(QUEUES, errors, strict=True)
    return Backlog(waiting, {queue: JobError.model_validate(its) for queue, its in found if its})


def others_to_commit(db: Connection, part: Part) -> bool:
    """Whether another part of its job has yet to store its work."""
    return db.scalar(_TO_COMMIT, {"job": part.job_id, "part": part.id}) is not None


def depth(db: Connection, queue: QueueName) -> Depth:
    counts = select(
        func.count().filter(READY),
        func.count().filter(_QUEUED, ~READY),
        func.count().filter(parts.c.status == "running"),
        func.min(parts.c.queued_at).filter(READY),
    ).where(parts.c.status.in_(jobs.UNFINISHED), parts.c.queue == QUEUE)
    return Depth(*db.execute(counts, {"in_queue": queue}).one())


def next_of(db: Connection, queue: QueueName, workspace: str) -> NextPart | None:
    row = db.execute(_NEXT_OF_ONE, {"in_queue": queue, "of": workspace}).first()
    return NextPart(*row) if row else None


def next_of_each_workspace(db: Connection, queue: QueueName) -> list[NextPart]:
    """The latest to arrive first, so that it is published before a bulk load's next part."""
    return [NextPart(*row) for row in db.execute(_NEXT_OF_EACH, {"in_queue": queue})]


def workspace_and_status(db: Connection, part_id: str) -> tuple[str, str] | tuple[None, None]:
    row = db.execute(_WHERE_IT_STANDS, {"part": part_id}).first()
    return (row.workspace, row.status) if row else (None, None)


def is_running(db: Connection, part_id: str | None) -> bool:
    """If it isn't, it won't be claimed before this transaction ends."""
    status: str | None = db.scalar(select(parts.c.status).filter_by(id=part_id).with_for_update())
    return status == "running"


def is_held(db: Connection, part: Part) -> bool:
    """False once the part was cancelled, erased or given to another worker."""
    return bool(db.scalar(_IS_HELD, claim_on(part)))


def renew(db: Connection, part: Part, lease_seconds: float) -> None:
    _update_if_held(db, part, lease_until=after(lease_seconds))


def store_result(db: Connection, part: Part, result: JobResult) -> None:
    write(db, _UPDATE_HELD, [{"result": result.model_dump()}], **claim_on(part))


def end(db: Connection, part: Part, error: JobError | None) -> None:
    status = "failed" if error else "succeeded"
    if _update_if_held(db, part, status=status, error=error and error.model_dump()):
        jobs.count_ended(db, part.job_id, done=0 if error else 1, failed=1 if error else 0)


def put_back(
    db: Connection,
    part: Part,
    *,
    delay: float = 0,
    error: JobError | None = None,
    uses_attempt: bool = False,
    outage_since: datetime | None = None,
) -> None:
    """Queue a claimed part again, in `part.queue`."""
    _update_if_held(
        db,
        part,
        status="queued",
        queue=part.queue,
        ready_at=after(delay),
        attempts=part.attempts if uses_attempt else part.attempts - 1,
        error=error and error.model_dump(),
        outage_since=outage_since,
    )


def running(db: Connection, lease_ends_before: datetime | None) -> list[Part]:
    query = select(parts).where(parts.c.status == "running")
    if lease_ends_before is not None:
        query = query.where(parts.c.lease_until < lease_ends_before)
    return [part_from(row) for row in db.execute(query).mappings()]


def drop_skipped_texts(db: Connection, workspace: str, of: Container[str] | None = None) -> None:
    """Remove what an LLM wrote from jobs' results: all of it, or what it wrote of some sources."""
    has_text = cast(parts.c.result, Text).regexp_match('"text": ?"')
    query = select(*parts.c["id", "result"]).filter_by(workspace=workspace).where(has_text)
    for part_id, result in db.execute(query).all():
        for skip in result["skipped"]:
            if skip.get("text") is not None and (of is None or skip["source_id"] in of):
                skip.update(text=None, detail="Its text went with an erasure, or has expired.")
        db.execute(parts.update().filter_by(id=part_id).values(result=result))


def start_over(db: Connection, workspace: str) -> None:
    """Fence off the workspace's running parts, so that none commits what it read before now."""
    unfinished = (
        select(parts)
        .where(parts.c.status.in_(jobs.UNFINISHED), parts.c.queue.in_(QUEUES))
        .where(parts.c.workspace == workspace, parts.c.result.is_(None))
    )
    # Nor may one be claimed, and read, before this transaction has ended.
    for row in db.execute(unfinished.with_for_update()).mappings().all():
        if row["status"] == "running":
            put_back(db, part_from(row))


def stop_relearning(db: Connection, workspace: str, source_id: str) -> None:
    """Have the parts that would learn a conversation's pieces again skip them instead."""
    pending = select(parts.c.id, parts.c.input).where(
        parts.c.status.in_((*jobs.UNFINISHED, "failed", "cancelled")),
        parts.c.queue.in_(QUEUES),
        parts.c.workspace == workspace,
    )
    for row in db.execute(pending).all():
        if row.input.get("again") and row.input["sources"] == [source_id]:
            skipping = {**row.input, "again": False}
            db.execute(parts.update().where(parts.c.id == row.id).values(input=skipping))


def lease_ended(db: Connection, part: Part) -> bool:
    ended = exists().where(HELD, parts.c.lease_until < NOW)
    return bool(db.scalar(select(ended), claim_on(part)))


def cancel(db: Connection, job_id: str) -> None:
    """A part that has committed goes on, since its memories must still reach the index."""
    db.execute(
        parts.update()
        .where(
            parts.c.job_id == job_id, parts.c.status.in_(jobs.UNFINISHED), parts.c.result.is_(None)
        )
        .values(status="cancelled", error=None)
    )


def queue_again(db: Connection, job_id: str, *, has_llm: bool) -> list[QueueName]:
    """Queue a job's failed and cancelled parts afresh, and return the queue of each."""
    queue = parts.c.queue if has_llm else "direct"
    queues = db.scalars(
        parts.update()
        .where(parts.c.job_id == job_id, parts.c.status.in_(("failed", "cancelled")))
        .values(**_freshly_queued(), queue=queue, error=None, outage_since=None)
        .returning(parts.c.queue)
    ).all()
    return list(queues)


def workspaces_waiting(db: Connection, queue: QueueName, since: datetime) -> list[str]:
    waiting_long = select(parts.c.workspace).where(_QUEUED, parts.c.queued_at <= since)
    return list(db.scalars(waiting_long.distinct(), {"in_queue": queue}))


def fail_waiting(
    db: Connection, queue: QueueName, workspace: str, since: datetime, error: JobError
) -> None:
    job_ids = db.scalars(
        parts.update()
        .where(_QUEUED, parts.c.workspace == workspace, parts.c.queued_at <= since)
        .values(status="failed", error=error.model_dump())
        .returning(parts.c.job_id),
        {"in_queue": queue},
    ).all()
    for job_id in set(job_ids):
        jobs.count_ended(db, job_id, failed=job_ids.count(job_id))


def _freshly_queued() -> dict[str, Any]:
    return {"status": "queued", "attempts": 0, "queued_at": now(), "ready_at": _NEVER}


def after(seconds: float) -> datetime:
    return now() + timedelta(seconds=seconds)


def claim_on(part: Part) -> dict[str, object]:
    return {"part": part.id, "claim": part.token}


def _update_if_held(db: Connection, part: Part, **values: object) -> bool:
    return bool(db.execute(_UPDATE_HELD, {**claim_on(part), **values}).rowcount)


def part_from(row: RowMapping) -> Part:
    values = {name: row[name] for name in Part.__dataclass_fields__ if name in row}
    values["result"] = row["result"] and JobResult.model_validate(row["result"])
    return Part(**values)
