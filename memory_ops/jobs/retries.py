"""What becomes of a part that didn't succeed. The error's family decides."""

import random
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

import structlog
from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.index.base import IndexMissing
from memory_ops.jobs.budget import charge
from memory_ops.jobs.rebuild import submit_reindex
from memory_ops.jobs.work import ClaimLost, Deferred
from memory_ops.ledger import jobs, outages, parts
from memory_ops.ledger.parts import Part, QueueName
from memory_ops.llm.failures import without_quote
from memory_ops.models.errors import Outage, RateLimited, RemqError, RetryableError
from memory_ops.models.ids import now
from memory_ops.models.jobs import JobError, Usage
from memory_ops.models.workspaces import WHOLE_STORE
from memory_ops.settings import JobSettings

log = structlog.get_logger()

_LONGEST_BACKOFF_SECONDS = 300
_LONGEST_PAUSE_SECONDS = 30
_BUDGET_CHECK_SECONDS = 900  # so that a raised budget takes effect the same day


class Outcome(NamedTuple):
    name: str
    """succeeded, failed, retrying, waiting, dropped, or duplicate if another has claimed it."""
    code: str | None = None


def record(engine: Engine, part: Part, error: Exception, usage: Usage) -> Outcome:
    """Put the part back or fail it."""
    if not isinstance(error, RemqError):
        log.error("part_crashed", exc_info=error)
        error = RetryableError(
            f"Remq failed with {type(error).__name__}; the worker's log has the details",
            code="internal_error",
        )
    elif not isinstance(error, ClaimLost | Deferred):
        log.warning("part_set_back", code=error.code, reason=without_quote(str(error)))

    settings = engine.settings.jobs
    reason = JobError(code=error.code, message=str(error))
    with engine.ledger.write(part.workspace) as db:
        jobs.add_usage(db, part.job_id, usage)
        charge(db, part.workspace, usage)
        match error:
            case ClaimLost():
                return Outcome("dropped")
            case Deferred():
                part = replace(part, queue=error.queue or part.queue)
                parts.put_back(db, part, delay=error.delay)
                outcome = "waiting"
            case Outage() | IndexMissing():
                outcome = _wait_out(db, settings, part, reason)
            case RateLimited():
                delay = min(error.retry_after or 0, _BUDGET_CHECK_SECONDS)
                parts.put_back(db, part, delay=delay, error=reason)
                outcome = "waiting"
            case RetryableError():
                outcome = use_attempt(db, settings, part, reason, error.retry_after)
            case _:
                parts.end(db, part, reason)
                outcome = "failed"

    if isinstance(error, Outage):
        _pause(engine, part.queue, reason, error.retry_after)
    elif isinstance(error, IndexMissing):
        submit_reindex(engine)
    elif isinstance(error, Deferred) and not error.delay:
        engine.notify_workers(part.queue, part.workspace)
    return Outcome(outcome, "deferred" if isinstance(error, Deferred) else reason.code)


def use_attempt(
    db: Connection,
    settings: JobSettings,
    part: Part,
    reason: JobError,
    retry_after: float | None = None,
) -> str:
    if part.attempts >= settings.max_attempts:
        message = f"{reason.message} (gave up after {part.attempts} attempts)"
        parts.end(db, part, JobError(code=reason.code, message=message))
        return "failed"
    # Jitter also parts a job that kills its worker from the ones that died beside it.
    backoff = settings.backoff_seconds * 2 ** min(part.attempts - 1, 20)
    delay = max(_jittered(min(backoff, _LONGEST_BACKOFF_SECONDS)), retry_after or 0)
    parts.put_back(db, part, delay=delay, error=reason, uses_attempt=True)
    return "retrying"


def queue_works(engine: Engine, queue: QueueName, claimed_at: datetime) -> None:
    """End the queue's outage, if the part that worked was claimed after its last pause."""
    with engine.ledger.write(WHOLE_STORE) as db:
        outages.clear(db, queue, paused_until_before=claimed_at)


def _wait_out(db: Connection, settings: JobSettings, part: Part, reason: JobError) -> str:
    since = part.outage_since or now()
    if since <= _deadline_start(settings):
        parts.end(db, part, _past_deadline(settings, reason))
        return "failed"
    delay = _jittered(settings.backoff_seconds)
    parts.put_back(db, part, delay=delay, error=reason, outage_since=since)
    return "waiting"


def _pause(engine: Engine, queue: QueueName, reason: JobError, retry_after: float | None) -> None:
    settings = engine.settings.jobs
    with engine.ledger.write(WHOLE_STORE) as db:
        since = outages.began(db, queue) or now()
        lasted = (now() - since).total_seconds()
        pause = _jittered(min(max(settings.backoff_seconds, lasted / 2), _LONGEST_PAUSE_SECONDS))
        pause = min(max(pause, retry_after or 0), settings.outage_deadline_seconds)
        outages.pause(db, queue, since, now() + timedelta(seconds=pause), reason)

    # The parts behind the ones that probe the outage never get a turn, and must end too.
    cutoff = _deadline_start(settings)
    if since <= cutoff:
        with engine.ledger.read() as db:
            waiting = parts.workspaces_waiting(db, queue, cutoff)
        for workspace in waiting:
            with engine.ledger.write(workspace) as db:
                parts.fail_waiting(db, queue, workspace, cutoff, _past_deadline(settings, reason))


def _deadline_start(settings: JobSettings) -> datetime:
    return now() - timedelta(seconds=settings.outage_deadline_seconds)


def _past_deadline(settings: JobSettings, reason: JobError) -> JobError:
    waited = f"gave up after {settings.outage_deadline_seconds:g} s: jobs.outage_deadline_seconds"
    return JobError(code=reason.code, message=f"{reason.message} ({waited})")


def _jittered(seconds: float) -> float:
    return random.uniform(seconds / 2, seconds)
