"""The Celery app.

A message names a part, whose state is in the ledger. So one that is lost is replaced by the
sweeper, and a second copy finds nothing to do.
"""

from dataclasses import dataclass
from typing import Any

from celery import Celery, bootsteps

from memory_ops.ledger.parts import QueueName
from memory_ops.settings import IN_PROCESS
from memory_ops.settings.redis_url import RedisAddress, read_redis_url


@dataclass(frozen=True)
class Broker:
    url: str
    namespace: str = "remq"

    @property
    def redis(self) -> RedisAddress | None:
        return None if self.url == IN_PROCESS else read_redis_url(self.url)

    def queue_name(self, queue: QueueName) -> str:
        return f"{self.namespace}.{queue}"


def make_app(broker: Broker) -> Celery:
    redis = broker.redis
    url = redis.celery_url if redis else f"{IN_PROCESS}localhost"  # kombu warns if there is no host
    app = Celery("remq", set_as_current=False, fixups=[])
    app.conf.update(
        # These two win over `broker_url`, which a stray CELERY_BROKER_URL would override.
        broker_url=url,
        broker_read_url=url,
        broker_write_url=url,
        broker_use_ssl=redis and redis.tls,
        broker_transport_options=_REDIS_OPTIONS if redis else _IN_PROCESS_OPTIONS,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        broker_pool_limit=None,
        task_ignore_result=True,
        task_publish_retry=False,
        # Together: a worker holds no more tasks than it has threads, so idle ones get the rest.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_enable_prefetch_count_reduction=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        # Flower lives on these.
        worker_send_task_events=bool(redis),
        worker_enable_remote_control=bool(redis),
    )
    app.steps["consumer"].add(_NoRestore)
    return app


class _NoRestore(bootsteps.StartStopStep):  # type: ignore[misc]
    """kombu puts unacknowledged messages back as it closes a connection, and if Redis is down
    that kills the worker. The sweeper replaces them anyway."""

    requires = ("celery.worker.consumer.tasks:Tasks",)

    def start(self, consumer: Any) -> None:
        consumer.task_consumer.channel.qos.restore_at_shutdown = False


_IN_PROCESS_OPTIONS = {"polling_interval": 0.01}
_REDIS_OPTIONS = {
    "socket_timeout": 5.0,
    "socket_connect_timeout": 2.0,
    # Leases do this job. With it, acknowledging a task after a reconnect kills the worker.
    "ack_emulation": False,
}
