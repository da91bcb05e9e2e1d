"""The app that Celery's own worker runs, with two bootsteps that add Remq to it."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import structlog
from celery import Celery, bootsteps
from celery.concurrency.thread import TaskPool
from kombu import Queue

from memory_ops.ledger.parts import QUEUES, QueueName
from memory_ops.models.errors import SettingsError
from memory_ops.settings import Settings

from .app import Broker, make_app
from .process import WorkerProcess
from .publisher import open_publishing_engine
from .tasks import register_tasks

log = structlog.get_logger()


def make_worker_app(
    settings: Settings, broker: Broker, beat: Callable[[QueueName], None]
) -> Celery:
    """`beat` is called every second for each queue that the worker is consuming."""

    class RunParts(bootsteps.StartStopStep):  # type: ignore[misc]
        requires = ("celery.worker.components:Pool",)  # so that it stops before the pool does

        def create(self, worker: Any) -> None:
            if worker.pool_cls is not TaskPool:
                raise SettingsError("Remq's workers need --pool=threads, which is their default")
            with ExitStack() as stack:
                process = WorkerProcess(*open_publishing_engine(settings, broker, stack))
                stack.callback(process.stop)
                app.runner, self._stack = process.runner, stack.pop_all()

        def start(self, worker: Any) -> None:
            log.info("worker_started", name=worker.hostname, threads=worker.concurrency)

        def stop(self, worker: Any) -> None:
            log.info("worker_stopping", name=worker.hostname)
            self._stack.close()

    class Heartbeat(bootsteps.StartStopStep):  # type: ignore[misc]
        """On the consumer's own loop, so a worker that is stuck or disconnected falls silent."""

        requires = ("celery.worker.consumer.tasks:Tasks",)
        _timer: Any = None

        def start(self, consumer: Any) -> None:
            self._timer = consumer.timer.call_repeatedly(1, self._beat, (consumer,))

        def stop(self, consumer: Any) -> None:
            if self._timer:
                self._timer.cancel()

        shutdown = stop

        def _beat(self, consumer: Any) -> None:
            for queue in QUEUES:
                if consumer.task_consumer.consuming_from(broker.queue_name(queue)):
                    beat(queue)

    app = make_app(broker)
    app.conf.update(
        task_queues=[Queue(name, routing_key=name) for name in map(broker.queue_name, QUEUES)],
        task_default_queue=broker.queue_name("direct"),
        worker_pool="threads",
        worker_concurrency=sum(settings.worker.threads.values()),
        worker_redirect_stdouts=False,
    )
    app.steps["worker"].add(RunParts)
    app.steps["consumer"].add(Heartbeat)
    register_tasks(app)
    return app
