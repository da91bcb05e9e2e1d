"""Publishing tasks, without ever making a request wait for the broker.

Only the next part of each workspace is published, and the one after it when that is claimed. The
broker's first-in, first-out queue then has the workspaces take turns. A part that must be tried
again has waited for its turn once, and goes to the front.
"""

import json
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

import structlog
from kombu import Connection
from kombu.exceptions import OperationalError
from kombu.transport import memory
from redis import Redis, RedisError

from memory_ops.engine import Engine
from memory_ops.ledger import parts
from memory_ops.ledger.database import Ledger
from memory_ops.ledger.parts import QUEUES, NextPart, QueueName
from memory_ops.models.errors import Outage, RemqError
from memory_ops.registry import open_engine
from memory_ops.settings import Settings

from .app import Broker, make_app
from .tasks import task_id, task_name

log = structlog.get_logger()

_REMEMBER_SECONDS = 600
_LATEST_MESSAGES = 50


def open_publishing_engine(
    settings: Settings, broker: Broker, stack: ExitStack
) -> tuple[Engine, "TaskPublisher"]:
    """An engine whose new parts reach the workers. `stack` closes both."""
    engine = stack.enter_context(closing(open_engine(settings)))
    publisher = stack.enter_context(closing(TaskPublisher(broker, engine.ledger)))
    return replace(engine, notify_workers=publisher.notify_workers), publisher


class TaskPublisher:
    def __init__(self, broker: Broker, ledger: Ledger) -> None:
        self.broker, self._ledger = broker, ledger
        self._app = make_app(broker)
        self._redis = broker.redis.client(timeout=5) if broker.redis else None
        self._published: dict[QueueName, dict[str, NextPart]] = {queue: {} for queue in QUEUES}
        self._missed: dict[QueueName, set[NextPart]] = {queue: set() for queue in QUEUES}
        self._due: dict[tuple[QueueName, str], None] = {}  # a set, in order of arrival
        self._changed = threading.Condition()
        self._closed = False
        self._connection: Connection | None = None
        self._connection_lock = threading.Lock()
        self._thread = threading.Thread(target=self._run, name="remq-publisher", daemon=True)
        self._thread.start()

    def notify_workers(self, queue: QueueName, workspace: str) -> None:
        with self._changed:
            self._due[queue, workspace] = None
            self._changed.notify()

    def replace_lost(self, queue: QueueName) -> None:
        """For the sweeper. A part missed only once may be on its way to a worker's thread."""
        with self._connected() as connection:
            with self._ledger.read() as db:
                next_parts = parts.next_of_each_workspace(db, queue)
            for part in next_parts:
                self._publish_if_new(connection, queue, part)
            self._published[queue] = {part.workspace: part for part in next_parts}
            queued = self._queued_tasks(queue)
            missed = {part for part in next_parts if task_id(part) not in queued}
            for part in missed & self._missed[queue]:
                self._send(connection, queue, part)
            self._missed[queue] = missed - self._missed[queue]

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join(timeout=3)

    def _run(self) -> None:
        while due := self._take_due():
            try:
                with self._connected() as connection:
                    for queue, workspace in due:
                        with self._ledger.read() as db:
                            part = parts.next_of(db, queue, workspace)
                        if part:
                            self._publish_if_new(connection, queue, part)
            except RemqError as error:
                log.warning("tasks_left_to_the_sweeper", reason=str(error))
            except Exception:
                log.exception("publisher_crashed")
        with self._connection_lock:
            self._disconnect()
        if self._redis:
            self._redis.close()

    def _take_due(self) -> list[tuple[QueueName, str]]:
        with self._changed:
            self._changed.wait_for(lambda: self._due or self._closed)
            due, self._due = self._due, {}
        return list(due)

    def _publish_if_new(self, connection: Connection, queue: QueueName, part: NextPart) -> None:
        if self._published[queue].get(part.workspace) != part and self._is_first_to_publish(part):
            self._send(connection, queue, part)
        if not self._redis:  # which remembers for a gateway, where no sweep would clear this
            self._published[queue][part.workspace] = part

    def _is_first_to_publish(self, part: NextPart) -> bool:
        key = f"{self.broker.namespace}.published.{task_id(part)}.{part.token}"
        return not self._redis or bool(self._redis.set(key, 1, nx=True, ex=_REMEMBER_SECONDS))

    def _queued_tasks(self, queue: QueueName) -> set[object]:
        name = self.broker.queue_name(queue)
        if self._redis:
            return set(map(_id_of, self._redis.lrange(name, 0, -1)))
        if (in_process := memory.Channel.queues.get(name)) is None:
            return set()
        with in_process.mutex:
            return {message["headers"].get("id") for message in in_process.queue}

    def _send(self, connection: Connection, queue: QueueName, part: NextPart) -> None:
        self._app.send_task(
            task_name(part.kind),
            kwargs={"job": part.job_id, "part": part.id, "queue": queue},
            task_id=task_id(part),
            retries=part.token,
            queue=self.broker.queue_name(queue),
            connection=connection,
        )
        if part.attempts and self._redis:
            _move_to_the_front(self._redis, self.broker.queue_name(queue), task_id(part))

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        with self._connection_lock:
            try:
                if self._connection is None:
                    self._connection = self._app.connection_for_write()
                    self._connection.ensure_connection(max_retries=0)
                yield self._connection
            except (OperationalError, RedisError, OSError) as error:
                self._disconnect()
                raise Outage(
                    f"the broker cannot be reached: {error}", code="broker_unavailable"
                ) from error

    def _disconnect(self) -> None:
        if self._connection is not None:
            self._connection.collect()
            self._connection = None


def _move_to_the_front(redis: Redis, queue: str, task: str) -> None:
    """Celery's priorities would split the queue into lists that operators don't watch."""
    for message in redis.lrange(queue, 0, _LATEST_MESSAGES):
        if _id_of(message) == task and redis.lrem(queue, 1, message):  # type: ignore[arg-type]
            redis.rpush(queue, message)


def _id_of(message: bytes | str) -> object:
    return json.loads(message)["headers"].get("id")
