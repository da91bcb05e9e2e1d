from concurrent.futures import ThreadPoolExecutor, wait

from memory_ops.jobs.recovery import recover_parts
from memory_ops.ledger import claims, parts
from memory_ops.registry import make_runner
from tests.support import runs, scripted_lessons
from tests.support.faults import Interrupted
from tests.support.rig import eventually
from tests.support.scripted_llm import Hang


def claim_and_die(rig, queue="direct"):
    with rig.engine.ledger.write("w") as db:
        ready = parts.next_of_each_workspace(db, queue)
        return ready and claims.claim(db, queue, ready[0].id, lease_seconds=-1)


def test_a_part_whose_worker_died_is_run_by_another(rig):
    job = rig.client.add_trajectories("w", [runs.refund()])
    claim_and_die(rig)

    job = rig.finish(job)

    assert (job.status, job.attempts, len(job.result.created)) == ("succeeded", 2, 1)


def test_a_job_that_kills_every_worker_fails_after_its_attempts(make_rig, database_url):
    rig = make_rig(database_url=database_url, jobs={"max_attempts": 3})
    job = rig.client.add_trajectories("w", [runs.refund()])

    for _ in range(3):
        eventually(lambda: claim_and_die(rig))
        recover_parts(rig.engine)

    job = rig.client.get_job(job.id)
    assert (job.status, job.attempts, job.error.code) == ("failed", 3, "worker_lost")


def test_a_worker_that_froze_past_its_lease_cannot_commit(llm_rig, llm_server):
    rig = llm_rig
    frozen = Hang()
    llm_server.queue(scripted_lessons.answer, frozen)
    job = rig.client.add_trajectories("w", [runs.refund()])

    with ThreadPoolExecutor() as pool:
        late = pool.submit(make_runner(rig.engine).run_next, "llm")
        eventually(frozen.reached.is_set)
        recover_parts(rig.engine, no_worker_alive=True)
        rig.finish(job)
        [learned] = rig.memories(kind="task")
        frozen.release()
        assert late.result().endswith("dropped")

    job = rig.client.get_job(job.id)
    assert (job.status, job.progress.done, job.usage.llm_calls) == ("succeeded", 1, 4)
    assert (rig.memories(kind="task"), learned.support) == ([learned], 1)


def test_a_renewed_lease_outlasts_its_first_term(make_rig, database_url):
    rig = make_rig(database_url=database_url)
    job = rig.client.add_trajectories("w", [runs.refund()])

    def expire_renew_and_sweep():
        with rig.engine.ledger.write("w") as db:
            parts.renew(db, parts.running(db, None)[0], lease_seconds=-1)
        rig.runner.renew_leases()
        recover_parts(rig.engine)

    rig.swap(embedder=Interrupted(rig.engine.embedder, "embed", expire_renew_and_sweep))

    assert rig.finish(job).attempts == 1


def test_a_process_that_stood_still_does_not_take_its_own_part_for_lost(rig):
    job = rig.client.add_trajectories("w", [runs.refund()])

    def expire_and_sweep():
        with rig.engine.ledger.write("w") as db:
            parts.renew(db, parts.running(db, None)[0], lease_seconds=-1)
        recover_parts(rig.engine, rig.runner)

    rig.swap(embedder=Interrupted(rig.engine.embedder, "embed", expire_and_sweep))

    assert rig.finish(job).attempts == 1


def test_a_worker_that_dies_between_commit_and_index_doubles_nothing(rig):
    job = rig.client.add_trajectories("w", [runs.refund()])
    seen = []

    def die():
        seen.append(rig.client.get_job(job.id).status)
        recover_parts(rig.engine, no_worker_alive=True)

    rig.swap(index=Interrupted(rig.engine.index, "upsert", die))
    job = rig.finish(job)

    assert (seen, job.status, job.attempts) == (["running"], "succeeded", 2)
    assert [(memory.support, memory.version) for memory in rig.memories(kind="task")] == [(1, 1)]


def test_a_stopping_worker_hands_its_part_back_at_no_cost(llm_rig, llm_server):
    slow = Hang()
    llm_server.queue(slow)
    job = llm_rig.client.add_trajectories("w", [runs.refund()])
    stopping = make_runner(llm_rig.engine)

    with ThreadPoolExecutor() as pool:
        pool.submit(stopping.run_next, "llm")
        eventually(slow.reached.is_set)
        stopping.stop(grace_seconds=0)
        slow.release()

    assert stopping.run_next("llm") is None
    assert llm_rig.finish(job).attempts == 1


def test_a_stop_waits_for_a_part_that_is_just_being_claimed(make_rig, monkeypatch):
    rig = make_rig()
    job = rig.client.add_memories("w", [{"when_to_use": "Watering a fern", "content": "Daily."}])
    claim, stops = claims.claim, []

    def stop():
        rig.runner.stop(grace_seconds=90)
        return rig.client.get_job(job.id).status

    def stop_and_claim(*arguments):
        stops.append(pool.submit(stop))
        wait(stops, timeout=0.2)
        return claim(*arguments)

    monkeypatch.setattr(claims, "claim", stop_and_claim)
    with ThreadPoolExecutor() as pool:
        rig.runner.run_next("direct")

    assert stops[0].result() == "succeeded"
