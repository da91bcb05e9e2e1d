"""What reaches the broker: each workspace's next part, once, and again if it is lost."""

import json
from contextlib import ExitStack, closing
from uuid import uuid4

import pytest
import redis
from kombu import Connection

from memory_ops.ledger import claims, parts
from memory_ops.settings import IN_PROCESS
from remq.workers.app import Broker
from remq.workers.publisher import TaskPublisher
from tests.support import runs
from tests.support.rig import eventually
from tests.support.servers import RedisServer


@pytest.fixture
def broker(rig):
    """With the sweepers of two processes, and no worker."""
    with RedisServer() as server, ExitStack() as stack:
        client = stack.enter_context(redis.Redis.from_url(server.url))
        publishers = [
            stack.enter_context(closing(TaskPublisher(Broker(server.url), rig.engine.ledger)))
            for _ in range(2)
        ]
        server.sweep = lambda: [publisher.replace_lost("direct") for publisher in publishers]
        server.notify = publishers[0].notify_workers
        server.take = lambda: json.loads(client.rpop("remq.direct"))["headers"]["kwargsrepr"]
        server.waiting = lambda: client.llen("remq.direct")
        yield server


def test_a_bulk_load_delays_another_workspace_by_one_part(rig, broker):
    bulk = rig.client.add_trajectories("bulk", map(runs.distinct, range(5)))
    broker.sweep()
    small = rig.client.add_trajectories("small", [runs.refund()])

    for _ in range(3):
        broker.sweep()

    assert broker.waiting() == 2
    assert bulk.id in broker.take() and rig.step()
    broker.sweep()
    assert small.id in broker.take() and bulk.id in broker.take()


def test_news_of_one_workspace_reads_no_other(rig, broker):
    jobs = {name: rig.client.add_trajectories(name, [runs.refund()]) for name in "abc"}

    for name in "bbc":
        broker.notify("direct", name)

    eventually(lambda: broker.waiting() >= 2)
    assert jobs["b"].id in broker.take() and jobs["c"].id in broker.take()
    assert not broker.waiting()


@pytest.mark.parametrize("has_died", [True, False], ids=["its worker died", "it was handed back"])
def test_only_a_part_that_has_used_an_attempt_goes_to_the_front(rig, broker, has_died):
    job = rig.client.add_trajectories("w", [runs.refund()])
    with rig.engine.ledger.write("w") as db:
        part = claims.claim(db, "direct", parts.next_of(db, "direct", "w").id, lease_seconds=60)
    for name in "abc":
        rig.client.add_trajectories(name, [runs.refund()])
    broker.sweep()

    with rig.engine.ledger.write("w") as db:
        parts.put_back(db, part, uses_attempt=has_died)
    broker.sweep()

    order = [job.id in broker.take() for _ in range(4)]
    assert order.index(True) == (0 if has_died else 3) and not broker.waiting()


@pytest.mark.parametrize("loss", ["take", "flush"])
def test_a_lost_message_is_replaced_once(rig, broker, loss):
    job = rig.client.add_trajectories("w", [runs.refund()])
    broker.sweep()
    getattr(broker, loss)()

    for _ in range(4):
        broker.sweep()

    assert broker.waiting() == 1 and job.id in broker.take()


def test_in_process_a_lost_message_is_replaced_while_another_workspace_s_waits(rig):
    broker = Broker(IN_PROCESS, namespace=uuid4().hex)
    name = broker.queue_name("direct")
    with (
        closing(TaskPublisher(broker, rig.engine.ledger)) as publisher,
        Connection(f"{IN_PROCESS}localhost") as connection,
    ):
        small = rig.client.add_trajectories("small", [runs.refund()])
        publisher.replace_lost("direct")
        bulk = rig.client.add_trajectories("bulk", [runs.refund()])
        publisher.replace_lost("direct")
        # As by a worker that can't claim the part, since its queue has just paused.
        assert connection.default_channel.basic_get(name, no_ack=True)

        for _ in range(4):
            publisher.replace_lost("direct")

        messages = iter(lambda: connection.default_channel.basic_get(name, no_ack=True), None)
        assert [message.decode()[1]["job"] for message in messages] == [bulk.id, small.id]
