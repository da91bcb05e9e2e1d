"""The engine with everything that runs around it in one process."""

import socket
import threading
from contextlib import ExitStack
from pathlib import Path

import structlog
import uvicorn

from memory_ops.engine import Engine
from memory_ops.jobs.recovery import recover_parts
from memory_ops.memories.generations import dimensions_of, live_generation
from memory_ops.models.errors import Outage, RemqError
from memory_ops.models.ids import new_id
from memory_ops.outcomes.backlog import close_backlog
from memory_ops.settings import Settings
from memory_ops.settings.redis_url import read_redis_url
from remq._runtime.listeners import behind_private_socket
from remq._runtime.logs import route_to_logging
from remq._runtime.private_redis import PrivateRedis, end_leftover, redis_program
from remq._runtime.wiring import (
    IN_PROCESS,
    Broker,
    PeriodicTask,
    create_app,
    embedded_workers,
    open_publishing_engine,
)

log = structlog.get_logger()


class Service:
    """The gateway, listening on a private socket; and, unless distributed, the workers too."""

    def __init__(self, settings: Settings, private_socket: Path) -> None:
        route_to_logging()
        with ExitStack() as stack:
            self.broker = _broker(settings, private_socket.with_name("redis.sock"), stack)
            self.engine, publisher = open_publishing_engine(settings, self.broker, stack)
            stack.callback(close_backlog, self.engine)
            if not settings.distributed:
                recover_parts(self.engine, no_worker_alive=True)
                stack.enter_context(embedded_workers(self.engine, publisher))
            self.app = create_app(self.engine)
            self._listen(private_socket, stack)
            self._stack = stack.pop_all()

    def warm_up(self) -> None:
        """Load the embedder before the first query needs it, and say now what would fail then."""
        threading.Thread(target=_warm_up, args=(self.engine,), daemon=True).start()

    def close(self) -> None:
        self.app.state.closing = True
        self._stack.close()

    def _listen(self, path: Path, stack: ExitStack) -> None:
        path.unlink(missing_ok=True)
        listener = stack.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(str(path))
        stack.callback(path.unlink, missing_ok=True)
        listener.listen(512)
        server = uvicorn.Server(server_config(behind_private_socket(self.app)))
        thread = threading.Thread(
            target=server.run, args=([listener],), name="remq-gateway", daemon=True
        )
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)


def _warm_up(engine: Engine) -> None:
    try:
        live_generation(engine)
        dimensions_of(engine.embedder)
    except RemqError as error:
        log.error("retrieval_will_fail", code=error.code, reason=str(error))


def server_config(app: object) -> uvicorn.Config:
    return uvicorn.Config(
        app,  # type: ignore[arg-type]  # uvicorn's ASGI types are narrower than Starlette's
        interface="asgi3",
        lifespan="off",
        log_config=None,
        log_level="warning",
        access_log=False,  # paths hold users' names
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )


def configured_broker(settings: Settings) -> Broker | None:
    if settings.broker_url is None:
        return None
    url = settings.broker_url.get_secret_value()
    if url == IN_PROCESS:
        return _in_process()
    read_redis_url(url)  # so that a mistake stops the start
    return Broker(url)


def _broker(settings: Settings, redis_socket: Path, stack: ExitStack) -> Broker:
    end_leftover(redis_socket)
    if broker := configured_broker(settings):
        return broker
    if program := redis_program():
        try:
            private = PrivateRedis(program, redis_socket)
        except Outage as error:
            log.warning("queue_runs_in_process", reason=str(error))
        else:
            stack.callback(private.close)
            stack.callback(PeriodicTask("redis", settings.jobs.sweep_seconds, private.revive).stop)
            return Broker(private.url)
    return _in_process()


def _in_process() -> Broker:
    return Broker(IN_PROCESS, namespace=new_id())  # that transport's queues are process-wide
