"""Outages that don't announce themselves as one, and the ledger's own."""

import threading

from memory_ops.models.errors import RetryableError
from tests.support import runs, scripted_lessons
from tests.support.faults import Failing, Interrupted
from tests.support.scripted_llm import Status, prompt_of


def test_an_llm_that_fails_part_after_part_pauses_the_queue_and_spares_attempts(
    make_rig, llm_settings
):
    rig = make_rig(llm=llm_settings, jobs={"backoff_seconds": 300})
    error = RetryableError("HTTP 500", code="llm_server_error", retry_after=300)
    rig.swap(llm=Failing(rig.engine.llm, "ask", error))
    jobs = [rig.client.add_trajectories("w", [runs.distinct(n)]) for n in range(5)]

    assert [rig.step() for _ in jobs] == [True, True, True, False, False]

    jobs = [rig.client.get_job(job.id) for job in jobs]
    assert [job.attempts for job in jobs] == [1, 1, 0, 0, 0]
    assert {job.error.code for job in jobs} == {"llm_server_error"}


def test_a_part_that_alone_makes_the_llm_fail_runs_out_of_attempts(
    make_rig, llm_server, llm_settings
):
    rig = make_rig(llm=llm_settings, jobs={"max_attempts": 3})
    llm_server.respond = lambda body: (
        Status(500) if "kettle" in prompt_of(body) else scripted_lessons.answer(body)
    )

    job = rig.learn(runs.refund(), runs.distinct(1))

    assert (job.progress.failed, job.attempts, job.error.code) == (1, 3, "llm_server_error")


def test_a_restart_of_the_ledger_in_mid_part_costs_no_attempt(
    make_rig, postgres, migrated_database
):
    rig = make_rig(database_url=postgres.new_database(copy_of=migrated_database))
    back = threading.Timer(1, postgres.start)

    def go_down():
        postgres.stop()
        back.start()

    rig.swap(embedder=Interrupted(rig.engine.embedder, "embed", go_down))
    job = rig.client.add_memories("w", [{"when_to_use": "Watering a fern", "content": "Daily."}])
    try:
        rig.step()
    finally:
        back.join()

    job = rig.finish(job)
    assert (job.status, job.attempts) == ("succeeded", 1)
