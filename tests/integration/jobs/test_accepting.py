from concurrent.futures import ThreadPoolExecutor

import pytest

from remq import CallerError, Conflict, NotFound
from tests.support import runs


def test_a_job_is_queued_at_once_and_its_lessons_can_be_read_when_it_succeeds(rig):
    job = rig.client.add_trajectories("w", [runs.refund(), runs.rejected_push()])
    assert (job.status, job.progress.total, job.started_at) == ("queued", 2, None)

    job = rig.finish(job)

    assert (job.status, job.progress.done, job.attempts, job.error) == ("succeeded", 2, 1, None)
    assert job.created_at <= job.started_at <= job.finished_at
    assert set(job.result.created) == {memory.id for memory in rig.memories(kind="task")}
    assert "refund_order" in rig.client.retrieve("w", "I want my money back for an order").text


def test_an_unknown_job_is_not_found(rig):
    with pytest.raises(NotFound):
        rig.client.get_job("0" * 32)


def test_attempts_at_one_task_share_a_part_up_to_four(rig):
    attempts = [runs.refund(order=f"W10{n}", task_id="refund") for n in range(5)]
    assert rig.client.add_trajectories("w", [*attempts, runs.rejected_push()]).progress.total == 3


def test_the_same_key_gives_the_same_job_also_in_a_race(rig):
    def send(_):
        return rig.client.add_trajectories("w", [runs.refund()], idempotency_key="k").id

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(send, range(6)))) == 1
    assert rig.client.list_jobs().total == 1


def test_a_key_is_refused_for_another_request_but_free_in_another_workspace(rig):
    rig.client.add_trajectories("w", [runs.refund()], idempotency_key="k")

    with pytest.raises(Conflict, match="Idempotency-Key"):
        rig.client.add_trajectories("w", [runs.rejected_push()], idempotency_key="k")
    rig.client.add_trajectories("other", [runs.rejected_push()], idempotency_key="k")

    assert [rig.client.list_sources(name).total for name in ("w", "other")] == [1, 1]


def test_a_full_queue_refuses_and_stores_nothing(make_rig):
    rig = make_rig(limits={"waiting_parts": 2})
    rig.client.add_trajectories("w", [runs.distinct(1)])

    body = {"trajectories": [runs.distinct(2), runs.distinct(3)]}
    answer = rig.http.post("/v1/workspaces/w/trajectories", json=body)

    assert (answer.status_code, answer.json()["code"]) == (429, "queue_full")
    assert "limits.waiting_parts" in answer.json()["detail"]
    assert answer.headers["Retry-After"]
    assert rig.client.list_sources("w").total == 1
    assert rig.http.post("/v1/workspaces/other/trajectories", json=body).status_code == 202


def test_a_bulk_load_delays_another_workspace_by_one_part(rig):
    bulk = rig.client.add_trajectories("bulk", [runs.distinct(n) for n in range(30)])
    rig.step()
    single = rig.client.add_trajectories("small", [runs.refund()])

    rig.step()
    rig.step()

    assert rig.client.get_job(single.id).status == "succeeded"
    assert rig.client.get_job(bulk.id).progress.done == 2


def test_jobs_are_listed_newest_first_page_by_page(rig):
    ids = [rig.client.add_trajectories("w", [runs.distinct(n)]).id for n in range(3)]
    rig.client.add_trajectories("other", [runs.refund()])
    rig.client.cancel_job(ids[0])

    first = rig.client.list_jobs(workspace="w", limit=2)
    second = rig.client.list_jobs(workspace="w", limit=2, cursor=first.next_cursor)

    assert [job.id for job in first.items + second.items] == ids[::-1]
    assert (first.total, second.next_cursor) == (3, None)
    assert [job.id for job in rig.client.list_jobs(status="cancelled").items] == ids[:1]
    with pytest.raises(CallerError, match="cursor"):
        rig.client.list_jobs(cursor="nonsense")
