import pytest

from memory_ops.ledger import parts
from memory_ops.memories.kind import learning
from memory_ops.models.errors import Outage, PermanentError, RetryableError
from remq import Conflict
from tests.support import runs, scripted_lessons
from tests.support.faults import Failing
from tests.support.scripted_llm import Hang, Status, prompt_of


def test_a_refused_key_fails_the_job_at_once_and_keeps_its_input_for_a_retry(llm_rig, llm_server):
    llm_server.respond = Status(401, "Incorrect API key provided")

    job = llm_rig.learn(runs.refund())

    assert (job.status, job.attempts, job.error.code) == ("failed", 1, "llm_key_refused")
    assert llm_rig.memories(kind="task") == []  # code never stands in for the LLM

    llm_server.respond = scripted_lessons.answer
    job = llm_rig.finish(llm_rig.client.retry_job(job.id))

    assert (job.status, job.error, job.progress.failed) == ("succeeded", None, 0)
    assert (len(llm_rig.memories(kind="task")), job.usage.llm_calls) == (1, 2)


def test_one_failed_part_fails_the_job_and_only_it_runs_again(llm_rig, llm_server):
    llm_server.respond = lambda body: (
        Status(401) if "kettle" in prompt_of(body) else scripted_lessons.answer(body)
    )
    job = llm_rig.learn(runs.refund(), runs.distinct(1))
    assert (job.status, job.progress.done, job.progress.failed) == ("failed", 1, 1)
    [kept] = job.result.created
    version = llm_rig.client.get_memory("w", kept).version

    llm_server.respond = scripted_lessons.answer
    calls_before = len(llm_server.requests)
    job = llm_rig.finish(llm_rig.client.retry_job(job.id))

    assert (job.status, len(job.result.created)) == ("succeeded", 2)
    assert len(llm_server.requests) - calls_before == 2
    assert llm_rig.client.get_memory("w", kept).version == version


def test_an_llm_that_always_times_out_ends_as_failed_with_the_reason(
    make_rig, llm_server, llm_settings
):
    rig = make_rig(llm=llm_settings | {"timeout_seconds": 0.1}, jobs={"max_attempts": 2})
    llm_server.respond = lambda body: Hang()

    job = rig.learn(runs.refund())

    assert (job.status, job.attempts, job.error.code) == ("failed", 2, "llm_timeout")


def test_an_empty_reply_is_a_failure_and_not_nothing_to_learn(make_rig, llm_server, llm_settings):
    rig = make_rig(llm=llm_settings, jobs={"max_attempts": 1})
    llm_server.respond = ""

    job = rig.learn(runs.refund())

    assert (job.status, job.result.skipped) == ("failed", [])
    assert job.usage.llm_calls == len(llm_server.requests) == 2  # the call and its one repair


def test_a_rate_limit_in_mid_job_doubles_nothing_and_the_cost_is_reported(llm_rig, llm_server):
    limit = Status(429, "slow down", {"Retry-After": "0"})
    llm_server.queue(scripted_lessons.answer, limit, limit, limit)

    job = llm_rig.learn(runs.refund())

    assert (job.status, job.attempts) == ("succeeded", 1)
    assert [memory.support for memory in llm_rig.memories(kind="task")] == [1]
    answered = len(llm_server.requests) - 3
    assert dict(job.usage) == {
        "llm_calls": answered,
        "prompt_tokens": 100 * answered,
        "completion_tokens": 10 * answered,
    }


def test_an_outage_pauses_its_queue_alone_and_uses_no_attempts(llm_rig):
    rig = llm_rig
    rig.swap(llm=Failing(rig.engine.llm, "ask", Outage("down", code="llm_down", retry_after=60)))
    first = rig.client.add_trajectories("w", [runs.refund()])
    second = rig.client.add_trajectories("other", [runs.rejected_push()])

    assert rig.step()
    assert not rig.step()

    for job in map(rig.client.get_job, (first.id, second.id)):
        assert (job.finished, job.attempts, job.error.code) == (False, 0, "llm_down")
    assert rig.note("Deploying on a Friday", "Wait until Monday.").status == "succeeded"


def test_work_resumes_after_more_outages_than_there_are_attempts(make_rig, llm_settings):
    rig = make_rig(llm=llm_settings, jobs={"max_attempts": 1})
    rig.swap(llm=Failing(rig.engine.llm, "ask", Outage("down"), times=3))

    job = rig.learn(runs.refund())

    assert (job.status, job.attempts, job.error) == ("succeeded", 1, None)


def test_an_outage_past_the_deadline_fails_also_the_jobs_that_never_had_a_turn(
    make_rig, database_url, llm_settings
):
    jobs = {"outage_deadline_seconds": 0.3}
    rig = make_rig(database_url=database_url, llm=llm_settings, jobs=jobs)
    llm = Failing(rig.engine.llm, "ask", Outage("down", code="llm_down", retry_after=0.2))
    rig.swap(llm=llm)

    job = rig.learn(*(runs.distinct(n) for n in range(20)))

    assert (job.status, job.progress.failed, job.error.code) == ("failed", 20, "llm_down")
    assert "jobs.outage_deadline_seconds" in job.error.message
    assert llm.failures < 20


def test_an_embedder_that_fails_once_loses_none_of_a_batch(rig):
    rig.swap(embedder=Failing(rig.engine.embedder, "embed", RetryableError("hiccup"), times=1))
    notes = [{"when_to_use": f"Using tool {n}", "content": f"Pass flag {n}."} for n in range(3)]

    job = rig.finish(rig.client.add_memories("w", notes))

    assert (job.status, job.attempts, len(job.result.created)) == ("succeeded", 2, 3)


def test_a_job_does_not_succeed_until_the_index_has_its_memories(llm_rig, llm_server):
    rig, index = llm_rig, llm_rig.engine.index
    rig.swap(index=Failing(index, "upsert", PermanentError("rejected", code="index_refused")))

    job = rig.learn(runs.refund())
    assert (job.status, job.error.code) == ("failed", "index_refused")

    rig.swap(index=index)
    job = rig.finish(rig.client.retry_job(job.id))

    found = rig.client.retrieve("w", "I want a refund for a broken kettle").memories
    assert [memory.id for memory in found] == job.result.created
    assert len(llm_server.requests) == 2  # only the index write was repeated


def test_sending_again_what_a_failed_job_held_learns_it(llm_rig, llm_server):
    llm_server.queue(Status(401))
    failed = llm_rig.learn(runs.refund())

    again = llm_rig.learn(runs.refund())
    retried = llm_rig.finish(llm_rig.client.retry_job(failed.id))

    assert (failed.status, again.status, len(again.result.created)) == ("failed", "succeeded", 1)
    assert [skip.reason for skip in retried.result.skipped] == ["duplicate"]
    assert [memory.support for memory in llm_rig.memories(kind="task")] == [1]


def test_a_bug_fails_the_job_without_showing_its_text(make_rig):
    def crash(work):
        raise KeyError("what a user said")

    rig = make_rig(jobs={"max_attempts": 2})
    rig.handlers["attempts"] = learning(crash)

    job = rig.learn(runs.refund())

    assert (job.status, job.attempts, job.error.code) == ("failed", 2, "internal_error")
    assert "what a user said" not in job.error.message


def test_a_worker_without_the_llm_says_so_and_a_retry_without_it_extracts(make_rig, llm_settings):
    rig = make_rig(llm=llm_settings)
    job = rig.client.add_trajectories("w", [runs.refund()])
    rig.swap(llm=None)

    assert rig.finish(job).error.code == "llm_not_configured"
    assert rig.finish(rig.client.retry_job(job.id)).status == "succeeded"
    assert [memory.author for memory in rig.memories(kind="task")] == ["extractive"]


def test_a_worker_with_an_llm_moves_a_part_to_the_llm_queue(make_rig, llm_settings):
    rig = make_rig(llm=llm_settings)
    llm = rig.engine.llm
    rig.swap(llm=None)
    rig.client.add_trajectories("w", [runs.refund()])
    rig.swap(llm=llm)

    rig.runner.run_next("direct")

    with rig.engine.ledger.read() as db:
        assert [parts.depth(db, queue).ready for queue in ("direct", "llm")] == [0, 1]


def test_cancelling_keeps_what_is_done_and_a_retry_does_the_rest(rig):
    job = rig.client.add_trajectories("w", [runs.distinct(n) for n in range(3)])
    rig.step()

    job = rig.client.cancel_job(job.id)

    assert (job.status, job.progress.done, len(job.result.created)) == ("cancelled", 1, 1)
    assert not rig.step()
    assert rig.client.cancel_job(job.id) == job
    job = rig.finish(rig.client.retry_job(job.id))
    assert (job.status, len(job.result.created)) == ("succeeded", 3)
    with pytest.raises(Conflict, match="succeeded"):
        rig.client.cancel_job(job.id)


def test_a_cancelled_part_makes_no_further_llm_call_and_stores_nothing(llm_rig, llm_server):
    job = llm_rig.client.add_trajectories("w", [runs.refund()])

    def cancel_meanwhile(body):
        llm_rig.client.cancel_job(job.id)
        return scripted_lessons.answer(body)

    llm_server.respond = cancel_meanwhile
    job = llm_rig.finish(job)

    assert (job.status, job.usage.llm_calls, len(llm_server.requests)) == ("cancelled", 1, 1)
    assert llm_rig.memories(kind="task") == []


def test_a_revert_cannot_be_cancelled(rig):
    revert = rig.client.revert_job(rig.learn(runs.refund()).id)

    with pytest.raises(Conflict, match="takes effect"):
        rig.client.cancel_job(revert.id)
