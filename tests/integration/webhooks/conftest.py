import pytest

from memory_ops.webhooks.delivery import ready_webhooks, send_round
from memory_ops.webhooks.verdicts import announce_verdicts
from tests.support.receiver import LOOPBACK, Receiver


@pytest.fixture
def receiver():
    with Receiver() as started:
        yield started


@pytest.fixture
def hooked(make_rig, receiver):
    """Builds a rig whose workspace `w` sends to `receiver`. `rig.send()` is one round for each."""

    def make(database_url=None, events=None, **webhooks):
        rig = make_rig(database_url=database_url, webhooks=LOOPBACK | webhooks)
        receiver.listen_to(rig.client, events=events)

        def send():
            announce_verdicts(rig.engine)
            ready = ready_webhooks(rig.engine).items()
            sent = [send_round(rig.engine, workspace, id_) for id_, workspace in ready]
            return any(sent)

        def end_jobs(count=1):
            queued = [rig.client.add_memories("w", [NOTE]) for _ in range(count)]
            return [rig.client.cancel_job(job.id).id for job in queued]

        rig.send, rig.end_jobs = send, end_jobs
        rig.webhook = lambda: rig.client.list_webhooks("w").items[0]
        return rig

    return make


NOTE = {"when_to_use": "Deploying", "content": "Run the migrations first."}
