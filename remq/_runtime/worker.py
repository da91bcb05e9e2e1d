"""`remq worker`: Celery's own worker, once for each queue, since a worker has only one pool."""

import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import wait

import structlog
from celery import Celery, signals
from prometheus_client import REGISTRY, CollectorRegistry, start_http_server
from prometheus_client.multiprocess import MultiProcessCollector

from memory_ops.ledger.parts import QueueName
from memory_ops.models.errors import RemqError, SettingsError
from memory_ops.settings import Settings
from remq._runtime import heartbeat
from remq._runtime.logs import log_to_stderr
from remq._runtime.service import configured_broker
from remq._runtime.wiring import Broker, make_worker_app

log = structlog.get_logger()


def worker_app(settings: Settings) -> Celery:
    # Celery's own set-up would log exceptions' messages, which can quote a user's text.
    signals.setup_logging.connect(lambda **_: log_to_stderr(settings.log_level), weak=False)
    return make_worker_app(settings, _broker(settings), heartbeat.beat)


def work(settings: Settings) -> int:
    """Returns the exit status. With two queues, a child takes one, and the two end together."""
    broker, threads, pid = _broker(settings), settings.worker.threads, os.getpid()
    if not threads:
        raise SettingsError("worker.llm_threads and worker.direct_threads are both 0")

    def consume(queue: QueueName) -> int:
        app = worker_app(settings)
        app.set_default()
        worker = app.Worker(
            hostname=f"{queue}-{pid}@{socket.gethostname()}",
            queues=[broker.queue_name(queue)],
            concurrency=threads[queue],
            without_mingle=True,
            without_gossip=True,
            quiet=True,
        )
        worker.start()
        return int(worker.exitcode or 0)

    first, *second = threads
    if not second:
        serve_metrics(settings)
        return consume(first)
    child = multiprocessing.get_context("fork").Process(target=_as_child, args=(consume, *second))
    child.start()
    try:
        signals.worker_shutting_down.connect(lambda **_: child.terminate(), weak=False)
        signals.worker_ready.connect(lambda **_: _end_with(child, signal.SIGTERM), weak=False)
        serve_metrics(settings)
        status = consume(first)
    finally:
        child.terminate()
        child.join()
    return status or int(child.exitcode not in (0, -signal.SIGTERM))


def serve_metrics(settings: Settings) -> None:
    if not (port := settings.worker.metrics_port):
        return
    registry = REGISTRY
    if os.environ.get("PROMETHEUS_MULTIPROC_DIR"):
        MultiProcessCollector(registry := CollectorRegistry())  # type: ignore[no-untyped-call]
    try:
        start_http_server(port, settings.host, registry)
    except OSError as error:
        raise SettingsError(
            f"cannot listen on {settings.host}:{port} (worker.metrics_port): {error.strerror}"
        ) from error


def _as_child(consume: Callable[[QueueName], int], queue: QueueName) -> None:
    if parent := multiprocessing.parent_process():
        _end_with(parent, signal.SIGKILL)  # it waits for us, unless it is killed
    try:
        sys.exit(consume(queue))
    except RemqError as error:
        log.error("worker_not_started", queue=queue, reason=str(error))
        sys.exit(1)


def _end_with(other: multiprocessing.process.BaseProcess, by: signal.Signals) -> None:
    def watch() -> None:
        wait([other.sentinel])
        os.kill(os.getpid(), by)

    threading.Thread(target=watch, name="remq-watch", daemon=True).start()


def _broker(settings: Settings) -> Broker:
    broker = configured_broker(settings)
    if broker is None or not settings.distributed:
        raise SettingsError(
            "a separate worker needs a queue and an index that processes can share: set "
            "broker_url, index.backend=qdrant and index.url. `remq serve` has workers of its own"
        )
    return broker
