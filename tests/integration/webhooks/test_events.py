import pytest

from benchmarks.impact import embedding_once
from memory_ops.jobs.control import stop
from memory_ops.jobs.handler import Handler
from memory_ops.models.errors import PermanentError
from tests.integration.outcomes.shop import Shop
from tests.support import runs


def heard(rig, receiver):
    while rig.send():
        pass
    events = sorted(receiver.events, key=lambda event: event["timestamp"])
    receiver.requests.clear()
    return [(event["type"], event["data"]) for event in events]


def test_each_end_of_a_job_is_sent_with_ids_only(hooked, receiver, database_url):
    rig = hooked(database_url)

    def refuse(_):
        raise PermanentError("no")

    learned, repeated = rig.learn(runs.refund()), rig.learn(runs.refund())
    rig.learn(runs.refund(), workspace="other")
    notes, rig.handlers["notes"] = rig.handlers["notes"], Handler(refuse, refuse)
    note = rig.note("Deploying", "Migrate first.")
    rig.client.cancel_job(rig.client.retry_job(note.id).id)
    rig.handlers["notes"] = notes
    rig.finish(rig.client.retry_job(note.id))

    assert repeated.progress.total == 0
    ends = ["succeeded", "succeeded", "failed", "cancelled", "succeeded"]
    assert heard(rig, receiver) == [
        (f"job.{end}", {"workspace": "w", "job_id": job.id, "kind": job.kind})
        for end, job in zip(ends, [learned, repeated, note, note, note], strict=True)
    ]


def test_a_change_that_is_rolled_back_sends_nothing(hooked, receiver, database_url):
    rig = hooked(database_url)
    job = rig.client.add_trajectories("w", [runs.refund()])
    with pytest.raises(ZeroDivisionError), rig.engine.ledger.write("w") as db:
        assert stop(db, job.id)
        raise ZeroDivisionError
    assert heard(rig, receiver) == []


def test_a_webhook_gets_only_the_types_that_it_asks_for(hooked, receiver):
    rig = hooked(events=["job.failed"])
    rig.end_jobs()
    rig.client.edit_webhook("w", "hook", events=["job.cancelled"])
    wanted = rig.end_jobs()
    assert [data["job_id"] for _, data in heard(rig, receiver)] == wanted


def test_each_change_of_the_verdict_is_sent_once(hooked, receiver, database_url):
    rig = hooked(database_url, events=["impact.changed"])

    def change(experiment, previous, verdict):
        data = {"experiment": experiment, "verdict": verdict, "previous": previous}
        return [("impact.changed", {"workspace": "w", **data})]

    with embedding_once():
        shop = Shop(rig)
        rig.client.edit_workspace("w", holdout=0.5)
        number = 0
        while rig.client.get_impact("w").verdict == "undecided":
            assert heard(rig, receiver) == []
            shop.run(number := number + 1, 0, 1, user="dana")
        assert heard(rig, receiver) == change(1, "undecided", "helps")

        rig.client.edit_webhook("w", "hook", enabled=False)
        rig.client.edit_webhook("w", "hook", enabled=True)
        for _ in range(10):
            shop.run(number := number + 1, 0, 1)
        assert heard(rig, receiver) == []

    if database_url:
        rig.client.erase_user("w", "dana")
    else:
        rig.client.edit_workspace("w", holdout=0.2)
    assert heard(rig, receiver) == change(1 if database_url else 2, "helps", "undecided")
