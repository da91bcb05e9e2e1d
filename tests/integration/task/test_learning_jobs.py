from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from memory_ops.registry import make_runner
from remq import NotFound
from tests.support import runs, scripted_lessons
from tests.support.faults import Interrupted
from tests.support.scripted_llm import asks_for, prompt_of


def lessons(rig, type_=None, **filters):
    found = rig.memories(kind="task", **filters)
    return [lesson for lesson in found if type_ in (None, lesson.metadata["type"])]


def test_sending_a_run_again_teaches_nothing_and_costs_nothing(llm_rig, llm_server):
    llm_rig.learn(runs.refund())
    before, calls = lessons(llm_rig), len(llm_server.requests)

    job = llm_rig.client.add_trajectories("w", [runs.refund(metadata={"sent": "later"})] * 2)

    assert (job.status, job.progress.total) == ("succeeded", 0)
    assert [skip.reason for skip in job.result.skipped] == ["duplicate"] * 2
    assert (lessons(llm_rig), len(llm_server.requests)) == (before, calls)


def test_a_duplicate_of_a_queued_run_waits_for_it_and_is_learned_once(llm_rig, llm_server):
    llm_rig.client.add_trajectories("w", [runs.refund()])
    second = llm_rig.client.add_trajectories("w", [runs.refund()])
    assert second.status == "queued"

    second = llm_rig.finish(second)

    assert [skip.reason for skip in second.result.skipped] == ["duplicate"]
    assert ([lesson.support for lesson in lessons(llm_rig)], len(llm_server.requests)) == ([1], 2)


def test_a_repeat_from_another_run_strengthens_the_lesson(rig):
    [lesson_id] = rig.learn(runs.refund()).result.created
    first = rig.client.get_memory("w", lesson_id)

    job = rig.learn(runs.refund(order="W9001", name="Omar Haddad"))

    [lesson] = lessons(rig)
    assert (job.result.created, job.result.updated) == ([], [lesson_id])
    assert (lesson.support, len(lesson.sources)) == (2, 2)
    assert lesson.content == first.content.replace("[1/1]", "[2/2]")
    assert lesson.confidence > first.confidence
    history = rig.client.memory_history("w", lesson_id).items
    assert [(v.cause, v.job_id) for v in history[1:]] == [("strengthened", job.id)]
    assert rig.client.list_sources("w", memory_id=lesson_id).total == 2


@pytest.mark.parametrize(
    ("advice", "supports"),
    [
        ("Look the order up with get_order, then issue the refund through refund_order.", [2]),
        ("First fetch the order using get_order and afterwards refund it via refund_order.", [2]),
        ("Never call get_order here; go straight to refund_order and give the reason.", [1, 1]),
    ],
)
def test_two_workers_that_race_store_one_lesson_if_it_is_the_same(
    llm_rig, llm_server, advice, supports
):
    wordings = [
        advice,
        "Look the order up with get_order, then issue the refund through refund_order.",
    ]
    both_judging = Barrier(2, timeout=60)

    def answer(body):
        reply = scripted_lessons.answer(body)
        if asks_for(body, "Verdicts"):
            both_judging.wait()
        else:
            words = {"when": "A customer wants a refund.", "advice": wordings.pop()}
            reply["lessons"][0] |= {"kind": "environment", **words}
        return reply

    llm_server.respond = answer
    job = llm_rig.client.add_trajectories("w", [runs.refund(), runs.refund(order="W9001")])
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: make_runner(llm_rig.engine).run_next("llm"), range(2)))

    assert llm_rig.client.get_job(job.id).status == "succeeded"
    assert [lesson.support for lesson in lessons(llm_rig, "environment")] == supports


@pytest.mark.parametrize("order", [1, -1])
def test_attempts_that_arrive_in_separate_requests_meet_in_one_playbook(rig, order):
    attempts = [runs.refund(task_id="t"), runs.failed_refund(task_id="t")][::order]
    jobs = [rig.client.add_trajectories("w", [attempt]) for attempt in attempts]

    assert [rig.finish(job).status for job in jobs] == ["succeeded"] * 2

    [playbook] = lessons(rig, status="all")
    assert (playbook.metadata["tools"], playbook.support) == (["get_order", "refund_order"], 2)


def test_four_attempts_at_a_task_cost_two_llm_calls(llm_rig):
    attempts = [
        build(order=order, task_id="t")
        for build in (runs.refund, runs.failed_refund)
        for order in ("W1001", "W1002")
    ]

    assert llm_rig.learn(*attempts).usage.llm_calls == 2
    [playbook] = lessons(llm_rig)
    assert "failed to settle" in str(llm_rig.client.memory_triggers("w", playbook.id))


def test_an_outcome_that_the_llm_judged_is_used_in_later_comparisons(llm_rig, llm_server):
    llm_rig.client.add_trajectories("w", [runs.refund(task_id="t", score=None)])

    llm_rig.learn(runs.failed_refund(task_id="t"))

    assert "(only for comparison): succeeded" in prompt_of(llm_server.requests[2])


def test_a_changed_run_replaces_what_the_old_one_taught(rig):
    [old] = rig.learn(runs.refund(run_id="r")).result.created

    job = rig.learn(runs.distinct(1, run_id="r"))

    assert (len(job.result.created), job.result.updated) == (1, [old])
    assert [lesson.id for lesson in lessons(rig, status="retired")] == [old]
    assert rig.client.retrieve("w", "refund an order for a broken kettle").memories == []
    new_source, old_source = rig.client.list_sources("w").items
    assert (old_source.replaced_by, new_source.replaced_by) == (new_source.id, None)

    rig.learn(runs.refund(run_id="r"))
    assert [lesson.id for lesson in lessons(rig)] == [old]


def test_a_run_that_is_replaced_while_it_is_being_learned_teaches_nothing(rig):
    job = rig.client.add_trajectories("w", [runs.refund(run_id="r")])

    def replace():
        rig.client.add_trajectories("w", [runs.distinct(1, run_id="r")])

    rig.swap(embedder=Interrupted(rig.engine.embedder, "embed", replace))

    assert [skip.reason for skip in rig.finish(job).result.skipped] == ["replaced"]
    assert ["refund" in lesson.content for lesson in lessons(rig, status="all")] == [False]


def test_a_run_that_teaches_nothing_says_so(rig):
    job = rig.learn(runs.run(runs.user("hello"), runs.agent("Hi!"), score=None))

    [source] = rig.client.list_sources("w").items
    assert [skip.source_id for skip in job.result.skipped] == [source.id]


def test_relearning_changes_nothing_until_there_is_an_llm(make_rig, database_url, llm_settings):
    rig = make_rig(database_url=database_url, llm=llm_settings)
    llm = rig.engine.llm
    rig.swap(llm=None)
    rig.learn(runs.refund(task_id="t"), runs.failed_refund(task_id="t"), runs.rejected_push())
    rig.note("Deploying on a Friday", "Wait until Monday.")
    before = rig.memories(kind="task")

    job = rig.finish(rig.client.relearn("w"))
    assert (job.status, job.result.updated, rig.memories(kind="task")) == ("succeeded", [], before)

    rig.swap(llm=llm)
    rig.finish(rig.client.relearn("w"))
    assert {lesson.author for lesson in rig.memories(kind="task")} == {
        "extractive",
        "scripted",
        "direct",
    }
    with pytest.raises(NotFound):
        rig.client.relearn("misspelt")


def test_prompts_do_not_grow_with_the_store(make_rig, llm_server, llm_settings):
    rig = make_rig(llm=llm_settings)
    sizes = []
    for workspace, stored in (("few", 5), ("many", 150)):
        notes = [
            {"when_to_use": f"A refund of kind {n:03}", "content": f"Use form {n:03}."}
            for n in range(stored)
        ]
        rig.finish(rig.client.add_memories(workspace, notes))
        llm_server.requests.clear()
        rig.learn(runs.refund(), workspace=workspace)
        sizes.append(len(str(llm_server.requests)))

    assert sizes[1] < 1.05 * sizes[0]
