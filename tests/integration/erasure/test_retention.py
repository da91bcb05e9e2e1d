import pytest

from memory_ops.lifecycle.erasure.retention import expire, expire_when_due
from remq import NotFound
from tests.integration.erasure.traces import places_of
from tests.support import runs
from tests.support.rig import eventually

AT_ONCE = 1e-9


def test_nothing_expires_unless_asked_or_before_its_time(make_rig):
    for days in (None, 1):
        rig = make_rig(retention={"source_days": days, "job_days": days, "retrieval_days": days})
        rig.learn(runs.refund())
        assert expire(rig.engine) == 0
        rig.close()


def test_an_expired_source_loses_its_text_and_keeps_what_it_taught(
    make_rig, database_url, no_rebuild
):
    rig = make_rig(database_url=database_url, retention={"source_days": AT_ONCE})
    run = runs.refund(user="ann", task_id="t", metadata={"note": "Zanzibar"})
    rig.learn(run)
    chat = [runs.user("I play chess"), runs.agent("Good."), runs.agent("As in Zanzibar.")]
    rig.finish(rig.client.add_conversation("w", "ann", chat))
    taught = rig.memories()
    waiting = rig.client.add_trajectories("w", [runs.rejected_push(user="ann")])

    expire_when_due(rig.engine)

    assert "sources" not in places_of(rig, "Zanzibar")
    assert len(rig.finish(waiting).result.created) == 2
    assert [skip.reason for skip in rig.learn(run).result.skipped] == ["duplicate"]
    assert rig.finish(rig.client.relearn("w")).status == "succeeded"
    assert rig.memories()[: len(taught)] == taught
    # The playbook is composed again, with what the expired run did.
    assert rig.learn(runs.failed_refund(user="ann", task_id="t")).result.updated == [taught[0].id]
    assert rig.finish(rig.client.relearn("w")).status == "succeeded"
    playbook = rig.memories()[0]
    assert (playbook.content, playbook.support) == (taught[0].content, 2)
    rig.client.erase_user("w", "ann")
    assert rig.memories() == []


def test_jobs_and_retrieval_records_expire_and_memories_stay(make_rig, database_url):
    days = {"job_days": AT_ONCE, "retrieval_days": AT_ONCE}
    rig = make_rig(database_url=database_url, retention=days)
    job = rig.learn(runs.refund())
    cancelled = rig.client.cancel_job(rig.client.add_trajectories("w", [runs.distinct(1)]).id)

    assert expire(rig.engine) == 1
    with pytest.raises(NotFound):
        rig.client.get_job(job.id)
    assert rig.client.get_job(cancelled.id).status == "cancelled"
    assert rig.client.retrieve("w", "I want a refund for my broken kettle", run_id="r").memories
    assert eventually(lambda: expire(rig.engine)) == 1
