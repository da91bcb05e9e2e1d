"""Taking parts back from workers that died."""

import structlog

from memory_ops.engine import Engine
from memory_ops.jobs.retries import use_attempt
from memory_ops.jobs.runner import Runner
from memory_ops.ledger import parts
from memory_ops.models.ids import now
from memory_ops.models.jobs import JobError

log = structlog.get_logger()

_WORKER_LOST = JobError(code="worker_lost", message="the worker died or froze while on this part")


def recover_parts(
    engine: Engine, beside: Runner | None = None, *, no_worker_alive: bool = False
) -> None:
    """`no_worker_alive` is for a data folder's new owner, who needn't wait for leases to end.

    The parts of the runner `beside` stay with it: if their leases have ended, the whole process
    stood still, as on a stalled disk or a sleeping laptop.
    """
    with engine.ledger.read() as db:
        abandoned = parts.running(db, lease_ends_before=None if no_worker_alive else now())
    # One wait for a busy workspace's lock, and not one for each part.
    for workspace in {part.workspace for part in abandoned}:
        with engine.ledger.write(workspace) as db:
            for part in (part for part in abandoned if part.workspace == workspace):
                if beside and beside.holds(part):
                    continue
                if no_worker_alive or parts.lease_ended(db, part):
                    outcome = use_attempt(db, engine.settings.jobs, part, _WORKER_LOST)
                    log.warning("worker_lost", job=part.job_id, part=part.id, outcome=outcome)
