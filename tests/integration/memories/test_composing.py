"""Under load a playbook is composed after the commits that add to it, and once for many."""

import pytest

from memory_ops.memories import composing
from memory_ops.models.ids import now
from tests.support import runs

ESTABLISHED = 20


def archiving(first, count, **fields):
    return [runs.three_calls(number, **fields) for number in range(first, first + count)]


def playbook(rig, workspace="w"):
    [found] = rig.memories(workspace)
    return found


def run_parts(rig, count):
    for _ in range(count):
        assert rig.step()


@pytest.fixture
def rig(rig):
    rig.learn(*archiving(0, ESTABLISHED))
    return rig


@pytest.fixture
def after_reading(monkeypatch):
    """Runs something once, between a composition and its commit."""

    def arrange(meanwhile):
        waiting, read = [meanwhile], composing.teaching_of

        def read_then_interrupt(*arguments):
            teaching = read(*arguments)
            if waiting:
                waiting.pop()()
            return teaching

        monkeypatch.setattr(composing, "teaching_of", read_then_interrupt)

    return arrange


def test_a_job_of_many_runs_adds_one_version_that_reads_as_if_they_had_come_singly(rig):
    before = playbook(rig)
    for run in archiving(0, ESTABLISHED + 6):
        rig.learn(run, workspace="singly")

    job = rig.learn(*archiving(ESTABLISHED, 6))

    after, singly = playbook(rig), playbook(rig, "singly")
    assert (job.result.updated, job.result.skipped) == ([before.id], [])
    assert (after.version, after.support) == (before.version + 1, ESTABLISHED + 6)
    assert (after.when_to_use, after.content) == (singly.when_to_use, singly.content)


def test_what_its_runs_add_is_found_once_the_job_has_succeeded(rig):
    rig.learn(runs.three_calls(20, tags=["night"]), runs.distinct(21))

    found = rig.client.retrieve("w", "Please archive the records.", tags=["night"])

    assert [memory.support for memory in found.memories] == [ESTABLISHED + 1]


def test_the_sweeper_composes_what_a_cancelled_job_had_committed(rig, monkeypatch):
    job = rig.client.add_trajectories("w", archiving(ESTABLISHED, 3))
    run_parts(rig, 2)
    rig.client.cancel_job(job.id)
    assert playbook(rig).support == ESTABLISHED

    monkeypatch.setattr(composing, "now", lambda: now().replace(year=9000))
    composing.compose_overdue(rig.engine)

    assert playbook(rig).support == ESTABLISHED + 2


def test_words_that_were_read_before_an_erasure_are_not_saved_after_it(rig, after_reading):
    after_reading(lambda: rig.client.erase_user("w", "ann"))

    rig.learn(*archiving(20, 2, user="ann"), *archiving(30, 1, user="bob"))

    kept = {source.id for source in rig.client.list_sources("w", limit=100).items}
    assert playbook(rig).support == len(kept) == ESTABLISHED + 1
    assert {source.id for source in playbook(rig).sources} == kept


def test_a_playbook_that_is_erased_while_it_is_composed_stays_gone(rig, after_reading):
    erased = playbook(rig).id
    after_reading(lambda: rig.client.erase_memory("w", erased))

    job = rig.learn(*archiving(20, 2))

    assert (job.status, rig.memories(status="all")) == ("succeeded", [])


def test_a_run_that_is_committed_during_a_composition_is_taken_in_by_its_own_job(
    rig, after_reading
):
    later = []

    def commit_one_of_two():
        later.append(rig.client.add_trajectories("w", archiving(30, 2)))
        run_parts(rig, 1)

    after_reading(commit_one_of_two)
    rig.client.add_trajectories("w", archiving(20, 2))
    run_parts(rig, 2)
    assert playbook(rig).support == ESTABLISHED + 2

    rig.finish(later[0])
    assert playbook(rig).support == ESTABLISHED + 4


def test_a_playbook_under_review_is_composed_with_each_run(rig):
    rig.client.edit_workspace("w", review=True)
    rig.client.add_trajectories("w", archiving(20, 2))

    run_parts(rig, 1)

    assert playbook(rig).support == ESTABLISHED + 1


def test_a_run_of_a_cancelled_job_is_found_once_it_has_been_sent_again(rig):
    run = runs.three_calls(20, tags=["night"])
    cancelled = rig.client.add_trajectories("w", [run, *archiving(21, 2)])
    run_parts(rig, 1)
    rig.client.cancel_job(cancelled.id)

    job = rig.learn(run)

    assert [skip.reason for skip in job.result.skipped] == ["duplicate"]
    assert rig.client.retrieve("w", "Please archive the records.", tags=["night"]).memories


def test_a_playbook_that_cannot_be_composed_holds_up_no_other(rig, monkeypatch):
    rig.learn(*archiving(0, ESTABLISHED), workspace="other")
    for workspace in ("w", "other"):
        job = rig.client.add_trajectories(workspace, archiving(20, 2))
        run_parts(rig, 1)
        rig.client.cancel_job(job.id)
    read = composing.teaching_of
    monkeypatch.setattr(composing, "now", lambda: now().replace(year=9000))
    monkeypatch.setattr(
        composing, "teaching_of", lambda db, w, id_: 1 / 0 if w == "w" else read(db, w, id_)
    )

    composing.compose_overdue(rig.engine)

    assert [playbook(rig, w).support for w in ("w", "other")] == [ESTABLISHED, ESTABLISHED + 1]


def test_a_playbook_that_was_exported_while_it_waited_is_imported_whole(rig, tmp_path):
    rig.client.add_trajectories("w", archiving(20, 2))
    run_parts(rig, 1)
    rig.client.export_workspace("w", tmp_path / "w.jsonl")

    rig.finish(rig.client.import_workspace("copy", tmp_path / "w.jsonl"))

    assert playbook(rig, "copy").support == ESTABLISHED + 1
