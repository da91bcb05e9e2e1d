"""A Celery task for each kind of part. Flower shows all that a task takes, returns or raises, so
those are ids and error codes, and never a user's text."""

from contextlib import suppress
from functools import cache
from typing import Any
from uuid import NAMESPACE_OID, uuid5

import structlog
from celery import Celery, Task, signals
from celery.exceptions import Ignore, Retry
from celery.worker.state import revoked
from kombu.exceptions import OperationalError
from redis import RedisError

from memory_ops.jobs.control import cancel_job
from memory_ops.jobs.retries import Outcome
from memory_ops.ledger.parts import NextPart, QueueName
from memory_ops.models.errors import Conflict, NotFound, Outage
from memory_ops.registry import handlers

log = structlog.get_logger()


class PartFailed(Exception):
    """Its argument is the error's code. The job has the message."""


@cache
def task_name(kind: str) -> str:
    return f"remq.{kind if kind in handlers() else 'unknown'}"


def task_id(part: NextPart) -> str:
    """The same for all attempts at a part, and another once its job is retried by hand."""
    return str(uuid5(NAMESPACE_OID, f"{part.id} {part.queued_at.timestamp()}"))


def register_tasks(app: Celery) -> None:
    """A worker sets `app.runner` before it consumes."""
    for kind in (*handlers(), "unknown"):
        app.task(run_part, name=task_name(kind), bind=True, shared=False, throws=(PartFailed,))


def run_part(task: Task, job: str, part: str, queue: QueueName) -> str:
    try:
        outcome = task.app.runner.run(part, queue)
    except Outage as error:
        # Only the ledger's own outage gets this far. The sweeper will bring the part back.
        log.warning("part_interrupted", job=job, part=part, reason=str(error))
        outcome = Outcome("waiting", error.code)
    except Exception:
        log.exception("part_crashed", job=job, part=part)
        outcome = Outcome("waiting", "internal_error")

    match outcome.name:
        case "succeeded":
            return "succeeded"
        case "failed":
            raise PartFailed(outcome.code)
        case "retrying" | "waiting":
            # Not `task.retry()`: the ledger has the schedule, and outlives the broker.
            raise Retry(exc=PartFailed(outcome.code))
        case "dropped" if task.app.conf.worker_send_task_events:
            with suppress(OperationalError, RedisError):  # it is only for Flower
                task.send_event("task-revoked", retry=False)
    raise Ignore


def _cancel_revoked(sender: Task, request: Any, **_: Any) -> None:
    if runner := getattr(sender.app, "runner", None):
        revoked.discard(request.id)  # a part that can't be cancelled must run when it comes again
        with suppress(Conflict, NotFound):
            cancel_job(runner.engine, request.kwargs["job"])


signals.task_revoked.connect(_cancel_revoked)
