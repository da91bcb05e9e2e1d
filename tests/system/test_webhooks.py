"""Real processes, and a receiver that verifies with the `standardwebhooks` package."""

import threading
from contextlib import ExitStack

import pytest

from tests.support.processes import Processes
from tests.support.qdrant_stand_in import QdrantStandIn
from tests.support.receiver import Receiver
from tests.support.rig import eventually
from tests.support.servers import RedisServer

SETTINGS = {
    "REMQ_WEBHOOKS__ALLOWED_NETWORKS": '["127.0.0.1"]',
    "REMQ_WEBHOOKS__BACKOFF_SECONDS": "0.05",
    "REMQ_WEBHOOKS__TIMEOUT_SECONDS": "5",
    "REMQ_WORKER__LLM_THREADS": "0",
}


@pytest.mark.parametrize("distributed", [False, True], ids=["embedded", "distributed"])
def test_every_event_arrives_across_a_kill_and_an_outage(distributed, tmp_path, request):
    with ExitStack() as stack:
        settings = {"TMPDIR": str(tmp_path)} | SETTINGS if distributed else SETTINGS
        if distributed:
            settings |= {
                "REMQ_DATABASE_URL": request.getfixturevalue("postgres").new_database(),
                "REMQ_BROKER_URL": stack.enter_context(RedisServer()).url,
                "REMQ_INDEX__BACKEND": "qdrant",
                "REMQ_INDEX__URL": stack.enter_context(QdrantStandIn()).url,
            }
        processes = stack.enter_context(Processes(tmp_path, **settings))
        gateway = processes.serve()
        sender = processes.start("worker") if distributed else gateway
        receiver = stack.enter_context(Receiver()).listen_to(gateway.client)
        jobs = []

        def submit(count):
            for _ in range(count):
                note = {"when_to_use": f"Case {len(jobs)}", "content": f"Do step {len(jobs)}."}
                jobs.append(gateway.client.add_memories("w", [note]).id)

        def webhook():
            return gateway.client.list_webhooks("w").items[0]

        submit(5)
        eventually(lambda: webhook().delivered == 5)

        # Killed with events in the air, events waiting, and jobs unfinished.
        killed = threading.Event()
        receiver.respond = lambda _: killed.wait(90) and None
        submit(15)
        eventually(lambda: len(receiver.requests) > 5)
        submit(5)
        sender.kill()
        in_the_air = {its.id for its in receiver.requests[5:]}
        receiver.stop()
        killed.set()

        if distributed:
            sender = processes.start("worker")
        else:
            sender = gateway = processes.serve()
        submit(5)
        eventually(lambda: "refused" in (webhook().last_error or ""))
        receiver.respond = lambda _: 204
        receiver.start()
        eventually(lambda: webhook().delivered == len(jobs))

        assert sorted(event["data"]["job_id"] for event in receiver.events) == sorted(jobs)
        assert {event["type"] for event in receiver.events} == {"job.succeeded"}
        assert in_the_air <= {its.id for its in receiver.requests if its.status == 204}
        assert (webhook().state, webhook().waiting, webhook().dropped) == ("on", 0, 0)
        assert receiver.secret not in sender.log and "in-the-url" not in sender.log
