from datetime import timedelta

from memory_ops.models.ids import now
from memory_ops.outcomes import forget


def test_a_forgotten_users_runs_stay_gone_and_nobody_elses_go(shop_on_both, slow_records):
    shop = shop_on_both
    shop.run("written", 1, 1, user="dana")
    shop.retrieve("named only by its trajectory")
    shop.submit("named only by its trajectory", None, user="dana")
    shop.retrieve("waiting", user="dana")
    shop.retrieve("other", user="eli")

    shop.change(forget.forget_user, "dana")
    assert shop.counts() == (1, 0, 0)
    assert [row.user for row in shop.rows("runs")] == ["eli"]
    assert "dana" not in str(shop.rows("run_fences"))

    shop.retrieve("afterwards", user="dana")
    assert shop.counts() == (2, 0, 0)


def test_erasing_a_user_finds_a_record_that_still_waits(shop, slow_records):
    shop.retrieve("waiting", user="dana")
    assert shop.client.erase_user("w", "dana").result.removed.retrievals == 1
    assert shop.counts() == (0, 0, 0)


def test_fences_go_once_no_record_can_be_waiting(shop, monkeypatch):
    shop.change(forget.forget_user, "dana")
    forget.drop_old_fences(shop.rig.engine)
    assert shop.rows("run_fences")
    monkeypatch.setattr(forget, "now", lambda: now() + timedelta(minutes=11))
    forget.drop_old_fences(shop.rig.engine)
    assert shop.rows("run_fences") == []


def test_a_waiting_record_brings_back_no_memory_and_no_workspace(shop, slow_records):
    def erase(*tables):
        with shop.rig.engine.ledger.write("w") as db:
            forget.forget_memories(db, "w", [shop.lesson])
            for table in tables:
                db.exec_driver_sql(f"DELETE FROM {table}")

    shop.run("written", 1, 1)
    shop.retrieve("waiting")
    erase("memories")
    shop.report("waiting", 1)
    assert shop.rows("servings") == shop.rows("memory_outcomes") == []

    shop.retrieve("waiting too", user="dana")
    erase("runs", "workspaces")
    shop.client.edit_workspace("w", holdout=0)
    shop.client.get_impact("w")
    assert shop.rows("runs") == []


def test_a_trajectorys_score_can_be_taken_back_and_its_run_forgotten(shop):
    shop.run("r", 0.25, 0.25)
    source = shop.submit("r", 1)
    shop.change(forget.withdraw_scores, [source])
    assert shop.counts() == (1, 1, 0.25)
    assert shop.change(forget.forget_sources, [source]) == 1
    assert shop.counts() == (0, 0, 0)


def test_expiry_removes_runs_and_keeps_what_they_showed(shop_on_both):
    shop = shop_on_both
    shop.client.edit_workspace("w", holdout=0.5)
    for run in range(10):
        shop.run(run, 0.25, 1)
    counts, impact = shop.counts(), shop.client.get_impact("w")

    assert shop.change(forget.expire_runs, now() - timedelta(days=1)) == 0
    assert [shop.change(forget.expire_runs, now(), 6) for _ in range(2)] == [6, 4]
    assert shop.rows("runs") == shop.rows("servings") == []
    after = shop.client.get_impact("w")
    assert (shop.counts(), after.served, after.interval) == (counts, impact.served, impact.interval)
