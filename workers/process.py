"""What every process that runs parts has beside Celery: a runner, and the periodic tasks."""

from functools import partial

import structlog

from memory_ops.engine import Engine
from memory_ops.jobs.recovery import recover_parts
from memory_ops.ledger.parts import QUEUES
from memory_ops.models.errors import Outage
from memory_ops.registry import make_runner, periodic_tasks
from memory_ops.webhooks.verdicts import announce_verdicts

from .periodic import PeriodicTask
from .publisher import TaskPublisher
from .webhooks import WebhookSender

log = structlog.get_logger()

GRACE_SECONDS = 20
"""How long a stop waits for running parts before it hands them back to the queue."""
_SWEEPS_PER_VERDICT = 5  # working one out reads all of an experiment's runs


class WorkerProcess:
    def __init__(self, engine: Engine, publisher: TaskPublisher) -> None:
        self.runner, self._publisher = make_runner(engine), publisher
        jobs = engine.settings.jobs
        self._webhooks = WebhookSender(engine)
        verdict_seconds = jobs.sweep_seconds * _SWEEPS_PER_VERDICT
        # A thread each, so that a slow index or broker never costs a lease.
        self._periodic = [
            PeriodicTask("leases", jobs.lease_seconds / 4, self.runner.renew_leases),
            PeriodicTask("sweeper", jobs.sweep_seconds, self._sweep),
            PeriodicTask("webhooks", jobs.sweep_seconds, self._webhooks.start_ready),
            PeriodicTask("verdicts", verdict_seconds, partial(announce_verdicts, engine)),
            *(
                PeriodicTask(do.__name__, jobs.sweep_seconds, partial(do, engine))
                for do in periodic_tasks()
            ),
        ]

    def stop(self) -> None:
        try:
            self.runner.stop(GRACE_SECONDS)
        except Outage as error:
            log.warning("parts_left_to_their_leases", reason=str(error))
        for task in self._periodic:
            task.stop()
        self._webhooks.stop()

    def _sweep(self) -> None:
        """Set going whatever a crash or a lost message left undone. Any number may run at once."""
        recover_parts(self.runner.engine, self.runner)
        for queue in QUEUES:
            self._publisher.replace_lost(queue)
