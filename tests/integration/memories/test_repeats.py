from concurrent.futures import ThreadPoolExecutor

import pytest

from memory_ops.memories import wording
from memory_ops.registry import make_runner
from tests.support import runs

SAME = [
    (
        "Check the reservation before cancelling it.",
        "always check a reservation before cancelling it",
    ),
    ("Don’t push to main!", "don't  push to MAIN"),
    ("退款前请先查询订单。", "退款前先查询订单"),
]
DIFFERENT = [
    ("API A times out at 30 s", "API B times out at 60 s"),
    ("Use plan A first", "Use plan first"),
    ("Enable the cache", "Disable the cache"),
    ("Pull before you commit", "Commit before you pull"),
    ("Retry the call", "Do not retry the call"),
    ("Run git branch -d", "Run git branch -D"),
    ("Keep x > 5", "Keep x < 5"),
    ("Keep x != 5", "Keep x = 5"),
    ("Wait 1.5 s", "Wait 15 s"),
    ("Set it to -1", "Set it to 1"),
    ("Write it in C++", "Write it in C"),
    ("我对花生过敏", "我对海鲜过敏"),
    ("मुझे दाल पसंद है", "मुझे दिल पसंद है"),
    ("👍", "👎"),
]


def key(text):
    return wording.wording_key("task", None, text)


@pytest.mark.parametrize(("one", "other"), SAME)
def test_case_punctuation_and_filler_do_not_make_a_new_lesson(one, other):
    assert key(one) == key(other)


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_a_small_difference_that_matters_makes_another_lesson(one, other):
    assert key(one) != key(other)
    assert not wording.could_be_paraphrases(one, other)


def test_similar_but_different_memories_both_stay(make_rig):
    rig = make_rig()
    rig.note("Calling the API", "API A times out at 30 s")
    rig.note("Calling the API", "API B times out at 60 s")
    rig.note("Calling API A", "Retry twice.")
    rig.note("Calling API B", "Retry twice.")
    rig.note("Baking bread", "Retry twice.")

    assert [memory.support for memory in rig.memories()] == [1] * 5


def test_ten_writers_of_one_memory_on_several_workers_leave_one(rig):
    def write(n):
        memory = {"when_to_use": "Drinks", "content": "I really like coffee" + "!" * n}
        job = rig.client.add_memories("w", [memory | {"kind": "personal", "user": "ann"}])
        make_runner(rig.engine).run_next("direct")
        return job

    with ThreadPoolExecutor(5) as pool:
        jobs = [rig.finish(job) for job in pool.map(write, range(10))]

    assert [memory.support for memory in rig.memories()] == [10]
    assert sum(len(job.result.created) for job in jobs) == 1


def test_repeats_stay_within_their_user_and_workspace(make_rig):
    rig = make_rig()
    for workspace, user in (("w", "ann"), ("w", "bob"), ("other", "ann")):
        rig.note("Drinks", "I like coffee", workspace, kind="personal", user=user)

    assert [m.support for name in ("w", "other") for m in rig.memories(name)] == [1, 1, 1]


def test_a_note_in_a_playbooks_words_is_served_once_whichever_came_first(make_rig):
    rig = make_rig()
    [extracted] = rig.learn(runs.refund()).result.created
    lesson = rig.client.get_memory("w", extracted)

    assert rig.note(lesson.when_to_use, lesson.content).result.updated == [extracted]

    whole = rig.client.memory_triggers("w", extracted)
    [written] = rig.note(whole.when_to_use, whole.content, "other").result.created
    # The run gets a playbook all the same, since later runs must not rewrite the note.
    [playbook] = rig.learn(runs.refund(), workspace="other").result.created
    assert [memory.id for memory in rig.memories("other")] == [written, playbook]
    for workspace in ("w", "other"):
        recalled = rig.client.retrieve(workspace, "I want a refund for my order")
        assert [memory.content for memory in recalled.memories] == [lesson.content]
