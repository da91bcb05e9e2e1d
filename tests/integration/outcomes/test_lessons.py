from copy import copy

from benchmarks.impact import TASK
from memory_ops.outcomes.backlog import record_now
from memory_ops.outcomes.counts import record_use
from memory_ops.settings.outcomes import OutcomeSettings


def until_retired(shop, name):
    for run in range(60):
        shop.run(f"{name}-{run}", 1, 0)
        if shop.memory().status == "retired":
            return True
    return False


def test_a_lesson_that_helps_rises_and_a_new_one_gets_its_chance(make_rig):
    rig = make_rig()
    # With no vectors, and words that the query lacks, they are exactly as relevant.
    rig.swap(embedder=copy(rig.engine.embedder))
    rig.engine.embedder.understands = lambda text: False
    equally_relevant = ["Check invoices.", "Ask managers."]
    lessons = {rig.note(TASK, advice).result.created[0] for advice in equally_relevant}
    one, another = rig.client.retrieve("w", TASK).memories
    assert one.relevance == another.relevance

    def best():
        record_now(rig.engine, "w")
        return rig.client.retrieve("w", TASK, top_k=1).memories[0].id

    def use(lesson, *results):
        for helped in results * 10:
            record_use(rig.engine, "w", [lesson], helped=helped)

    leader = best()
    [other] = lessons - {leader}
    use(leader, True, False, True, False, True, False)
    assert best() == other
    use(other, False, False)
    assert best() == leader
    use(other, *[True] * 10)
    assert best() == other
    assert rig.client.retrieve("w", "Saturn's moons").memories == []


def test_a_harmful_lesson_is_retired_with_its_evidence_and_stays_once_restored(shop_on_both):
    shop = shop_on_both
    assert until_retired(shop, "before")
    last = shop.client.memory_history("w", shop.lesson).items[-1]
    assert last.cause == "retired"
    assert "averaged 0.00" in last.reason and "at random averaged 1.00" in last.reason
    entry = max(shop.rows("audit"))
    assert (entry.actor, entry.action, entry.target) == ("(remq)", "memory.retired", shop.lesson)
    assert shop.retrieve().memories == []

    shop.client.edit_memory("w", shop.lesson, status="active")
    assert all(shop.run(run, 1, 0).memories for run in range(6))
    shop.client.edit_memory("w", shop.lesson, status="retired")
    shop.client.rollback_memory("w", shop.lesson, 1)
    assert all(shop.run(run, 1, 0).memories for run in range(6, 12))
    assert shop.memory().outcomes.trial is None


def test_a_suspect_is_withheld_from_a_whole_run_and_cleared_if_it_helps(shop):
    for run in range(10):
        shop.run(run, 0, 0)
    assert shop.memory().outcomes.trial == 1
    runs = [f"trial-{run}" for run in range(16)]
    got = [bool(shop.retrieve(run).memories) for run in runs]
    assert got == [bool(shop.retrieve(run).memories) for run in runs]
    assert shop.counts()[0] == 10 + sum(got) < 26

    for run, got_it in zip(runs, got, strict=True):
        shop.report(run, int(got_it))
    assert (shop.memory().status, shop.memory().outcomes.trial) == ("active", None)


def test_a_rewritten_suspect_is_tried_afresh(shop):
    for run in range(12):
        shop.run(run, 1, 0)
    shop.client.edit_memory("w", shop.lesson, content="Ask why the order needs refunding.")
    shop.run("next", 1, 0)
    assert shop.memory().outcomes.trial == 2


def test_uses_recorded_by_hand_start_no_trial_that_no_score_would_end(shop):
    for _ in range(10):
        record_use(shop.rig.engine, "w", [shop.lesson], helped=False)
    shop.retrieve()
    assert shop.memory().outcomes.trial is None


def test_with_trials_off_nothing_is_withheld_and_an_open_trial_ends(shop):
    for run in range(10):
        shop.run(f"before-{run}", 0, 0)
    assert shop.memory().outcomes.trial == 1
    off = {"outcomes": OutcomeSettings(trials=False)}
    shop.rig.swap(settings=shop.rig.engine.settings.model_copy(update=off))
    shop.client = shop.rig.client

    assert all(shop.run(run, 1, 0).memories for run in range(10))
    assert shop.memory().outcomes.trial is None
