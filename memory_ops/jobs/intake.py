"""Accepting work: a job is committed with its input before anyone is told about it."""

from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass, field

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.sources import DUPLICATE, is_duplicate, part_ids, skip
from memory_ops.ledger import audit, jobs, parts, sources, workspaces
from memory_ops.ledger.parts import Backlog, NewPart
from memory_ops.ledger.sources import NewSource, SourceState
from memory_ops.models.caller import current_caller
from memory_ops.models.errors import CallerError, QueueFull
from memory_ops.models.ids import digest, new_id
from memory_ops.models.jobs import Job, Skip
from memory_ops.models.workspaces import WHOLE_STORE

Split = Callable[[Sequence[NewSource | SourceState]], list[NewPart]]
"""Divides the sources that are to be learned into parts."""


@dataclass(frozen=True)
class Plan:
    parts: list[NewPart]
    skipped: list[Skip] = field(default_factory=list)
    withdraws: bool = False
    """Of an erasure or a revert. A full queue doesn't refuse it, and it makes no workspace."""


def check_items(engine: Engine, items: Sized, field: str) -> None:
    limit = engine.settings.limits.items
    if len(items) > limit:
        raise CallerError(
            f"a request holds at most {limit:,} items (limits.items)",
            code="too_many_items",
            field=field,
        )


def accept(
    engine: Engine,
    workspace: str,
    kind: str,
    plan: Callable[[Connection, str], Plan],
    idempotency_key: str | None,
    request: object = None,
) -> Job:
    """`plan` stores the job's input. `request` tells a retry from a reuse of the key."""
    key = idempotency_key and digest(idempotency_key)
    request_digest = digest([kind, request]) if key else None
    backlog = backlog_of(engine, workspace)
    with engine.ledger.write(workspace) as db:
        if key and request_digest and (before := jobs.with_key(db, workspace, key, request_digest)):
            return jobs.get(db, before)
        job_id = new_id()
        planned = plan(db, job_id)
        job = store_job(engine, db, workspace, kind, job_id, planned, backlog, key, request_digest)
    notify_workers(engine, workspace, planned)
    return job


def accept_once(engine: Engine, workspace: str, kind: str, plan: Plan) -> Job:
    """For work of which one job at a time is enough."""
    backlog = backlog_of(engine, workspace)
    with engine.ledger.write(workspace) as db:
        if under_way := jobs.unfinished_of_kind(db, workspace, kind):
            return jobs.get(db, under_way)
        job = store_job(engine, db, workspace, kind, new_id(), plan, backlog)
    notify_workers(engine, workspace, plan)
    return job


def accept_sources(
    engine: Engine,
    workspace: str,
    kind: str,
    submitted: Sequence[NewSource],
    split: Split,
    idempotency_key: str | None,
) -> Job:
    """For sources that are known by their content: store the new ones, and queue the unlearned."""

    def plan(db: Connection, job_id: str) -> Plan:
        stored = sources.current_forms(db, workspace, [source.identity for source in submitted])
        known: dict[str, NewSource | SourceState] = {source.identity: source for source in stored}
        to_learn: dict[str, NewSource | SourceState] = {}
        skipped = []
        for source in submitted:
            current = known.setdefault(source.identity, source)
            if is_duplicate(current, to_learn):
                skipped.append(skip(DUPLICATE, current.id))
            else:
                to_learn[current.id] = current
        new_parts = split(list(to_learn.values()))
        new = [source for source in to_learn.values() if isinstance(source, NewSource)]
        sources.insert(db, workspace, job_id, new, part_ids(new_parts))
        return Plan(new_parts, skipped)

    request = [(source.identity, source.digest) for source in submitted]
    return accept(engine, workspace, kind, plan, idempotency_key, request)


def backlog_of(engine: Engine, workspace: str) -> Backlog:
    """Counted without the lock, so requests that arrive together may pass the limit together."""
    with engine.ledger.read() as db:
        return parts.backlog(db, workspace)


def store_job(
    engine: Engine,
    db: Connection,
    workspace: str,
    kind: str,
    job_id: str,
    plan: Plan,
    backlog: Backlog,
    key: str | None = None,
    request_digest: str | None = None,
) -> Job:
    """Call `notify_workers` once the transaction has been committed."""
    if not plan.withdraws:
        _check_room(engine, workspace, plan, backlog)
        workspaces.ensure(db, workspace)
        if current_caller.get(None):  # Remq's own background jobs would only be noise
            audit.record(db, workspace, audit.SUBMITTED, job_id)
    job = jobs.insert(
        db,
        job_id,
        workspace,
        kind,
        results=[part.result for part in plan.parts],
        skipped=plan.skipped,
        idempotency_key=key,
        request_digest=request_digest,
    )
    parts.insert(db, workspace, job_id, plan.parts)
    job.error = next(filter(None, (backlog.outages.get(part.queue) for part in plan.parts)), None)
    return job


def _check_room(engine: Engine, workspace: str, plan: Plan, backlog: Backlog) -> None:
    if workspace != WHOLE_STORE:  # an erasure ends with work on the index
        engine.ledger.require_room()
    limit = engine.settings.limits.waiting_parts
    if plan.parts and backlog.waiting + len(plan.parts) > limit:
        raise QueueFull(
            f"a workspace may have at most {limit:,} parts waiting (limits.waiting_parts): "
            "send this again later, or add workers"
        )


def notify_workers(engine: Engine, workspace: str, plan: Plan) -> None:
    for queue in {part.queue for part in plan.parts}:
        engine.notify_workers(queue, workspace)
