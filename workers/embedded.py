"""Celery workers in threads, for a process that is also the gateway or a user's program.

Celery expects to own its process: its event loop and its stop flag are global, and its thread
pool keeps the interpreter from exiting. The two subclasses here remove those assumptions.
"""

import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import celery.events  # noqa: F401  # two threads that both import it first can deadlock
import structlog
from celery.bootsteps import RUN
from celery.concurrency.base import apply_target
from celery.concurrency.thread import TaskPool
from celery.exceptions import WorkerShutdown
from celery.worker.consumer import Consumer
from kombu import Connection
from kombu.exceptions import OperationalError

from memory_ops.engine import Engine
from memory_ops.jobs.runner import Runner
from memory_ops.ledger.parts import QueueName

from .app import Broker, make_app
from .process import WorkerProcess
from .publisher import TaskPublisher
from .tasks import register_tasks

log = structlog.get_logger()

_IDLE_POLL_SECONDS = 0.2
_BUSY_POLL_SECONDS = 0.001  # only remote control can be waiting while every thread is busy
_RECONNECT_SECONDS = 0.5


@contextmanager
def embedded_workers(engine: Engine, publisher: TaskPublisher) -> Iterator[None]:
    process = WorkerProcess(engine, publisher)
    workers = [
        _Worker(publisher.broker, process.runner, queue, threads)
        for queue, threads in engine.settings.worker.threads.items()
    ]
    for worker in workers:
        worker.thread.start()
    try:
        yield
    finally:
        process.stop()
        for worker in workers:
            worker.stopping.set()
        for worker in workers:
            worker.thread.join(timeout=10)


class _Worker:
    def __init__(self, broker: Broker, runner: Runner, queue: QueueName, threads: int) -> None:
        self.stopping = threading.Event()
        self._broker, self._runner, self._queue, self._threads = broker, runner, queue, threads
        self.thread = threading.Thread(target=self._run, name=f"remq-{queue}", daemon=True)

    def _run(self) -> None:
        # A controller also returns after an error that Celery can't recover from.
        while not self.stopping.is_set():
            try:
                self._consume()
            except Exception:
                log.exception("queue_restarting", queue=self._queue)
            self.stopping.wait(_RECONNECT_SECONDS)

    def _consume(self) -> None:
        app = make_app(self._broker)
        app.set_current()
        app.runner = self._runner
        register_tasks(app)
        controller = app.WorkController(
            hostname=f"{self._queue}-{os.getpid()}@{socket.gethostname()}",
            queues=[self._broker.queue_name(self._queue)],
            concurrency=self._threads,
            pool_cls=_DaemonThreads,
            consumer_cls=_StoppableConsumer,
            use_eventloop=False,
            without_mingle=True,
            without_gossip=True,
            without_heartbeat=not self._broker.redis,
        )
        controller.consumer.owner = self
        controller.start()


class _DaemonThreads(TaskPool):  # type: ignore[misc]
    """The `threads` pool, but a hanging LLM call can't keep the process alive."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._slots = threading.Semaphore(self.limit)
        self.freed = threading.Event()

    def on_apply(
        self,
        target: Callable[..., Any],
        args: Any = None,
        kwargs: Any = None,
        callback: Any = None,
        accept_callback: Any = None,
        **_: Any,
    ) -> None:
        def run() -> None:
            self.app.set_current()
            with self._slots:
                apply_target(target, args, kwargs, callback, accept_callback)
            self.freed.set()

        threading.Thread(target=run, name="remq-part", daemon=True).start()


class _StoppableConsumer(Consumer):  # type: ignore[misc]
    owner: _Worker

    def loop(self, _self: Any, connection: Connection, consumer: Any, *_: Any) -> None:
        consumer.on_message = self.create_task_handler()
        consumer.consume()
        self.on_ready()
        while self.blueprint.state == RUN and self.connection:
            if self.owner.stopping.is_set():
                raise WorkerShutdown(0)
            self.pool.freed.clear()
            self.perform_pending_operations()
            idle = consumer.channel.qos.can_consume()
            with suppress(TimeoutError):
                connection.drain_events(timeout=_IDLE_POLL_SECONDS if idle else _BUSY_POLL_SECONDS)
            if not idle:
                self.pool.freed.wait(_IDLE_POLL_SECONDS)

    def ensure_connected(self, conn: Connection) -> Connection:
        warned = False
        while True:
            try:
                return conn.ensure_connection(max_retries=0)
            except OperationalError as error:
                if not warned:
                    log.warning("waiting_for_the_broker", reason=str(error))
                    warned = True
            if self.owner.stopping.wait(_RECONNECT_SECONDS):
                raise WorkerShutdown(0)
