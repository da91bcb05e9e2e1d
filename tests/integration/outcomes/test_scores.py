from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.impact import TASK
from memory_ops.models.errors import NotFound, Outage
from memory_ops.outcomes import backlog
from memory_ops.outcomes.counts import record_use, retire_unhelpful
from tests.integration.outcomes.shop import Shop
from tests.support.rig import eventually


def test_a_run_counts_once_and_a_correction_replaces_its_score(shop):
    first, _ = shop.retrieve("r"), shop.retrieve("r")
    assert shop.counts() == (1, 0, 0)

    assert shop.report("r", 1).replaced is None
    shop.report("r", 1)
    shop.retrieve("r")
    assert shop.counts() == (1, 1, 1)

    assert shop.client.report_outcome("w", 0.25, retrieval_id=first.retrieval_id).replaced == 1
    assert shop.counts() == (1, 1, 0.25)
    assert shop.rig.memories()[0].outcomes.mean == 0.25
    assert shop.retrieve().memories[0].outcomes.mean == 0.25


def test_a_score_that_overtakes_its_record_is_credited(shop_on_both, slow_records):
    shop = shop_on_both
    shop.retrieve("named")
    for run in ({"run_id": "named"}, {"retrieval_id": shop.retrieve().retrieval_id}):
        shop.post_at_another_gateway("/v1/workspaces/w/outcomes", {**run, "score": 0.5})
    assert shop.rows("servings") == []
    assert shop.counts() == (2, 2, 1)


def test_racing_scores_and_retrievals_count_once_a_run(shop_on_both):
    shop = shop_on_both
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: shop.run(n // 4, 1, 1), range(24)))
    assert shop.counts() == (6, 6, 6)


def test_a_trajectory_gives_its_score_once(shop):
    shop.retrieve("r")
    shop.submit("r", 1)
    assert shop.counts() == (1, 1, 1)
    shop.report("r", 0)
    shop.submit("r", 1)
    assert shop.counts() == (1, 1, 0)
    shop.submit("r", 0.5)
    assert shop.counts() == (1, 1, 0.5)


def test_a_read_waits_for_no_writer_and_is_recorded_unasked(shop):
    with shop.rig.engine.ledger.write("w"):
        assert shop.retrieve("run-of-dana").memories
    eventually(lambda: shop.rig.memories()[0].outcomes.served == 1)
    stored = str(shop.rows("runs") + shop.rows("servings"))
    assert "dana" not in stored and TASK not in stored


def test_closing_writes_the_records_that_wait(make_rig, slow_records):
    shop = Shop(make_rig())
    shop.retrieve("r")
    shop.rig.close()
    assert make_rig().memories()[0].outcomes.served == 1


def test_records_outlast_an_outage_of_the_ledger(shop, slow_records, monkeypatch):
    def down(_):
        raise Outage("down")

    shop.retrieve("r")
    with monkeypatch.context() as outage, pytest.raises(Outage):
        outage.setattr(shop.rig.engine.ledger, "write", down)
        backlog.record_now(shop.rig.engine, "w")
    assert shop.counts() == (1, 0, 0)


def test_scores_never_reach_another_workspaces_lessons(shop):
    shop.client.edit_workspace("agent", holdout=0)
    found = shop.client.retrieve("agent", TASK, also=["w"])
    assert found.memories
    shop.client.report_outcome("agent", 0, retrieval_id=found.retrieval_id)
    with pytest.raises(NotFound, match="no retrieval"):
        shop.client.report_outcome("w", 0, retrieval_id=found.retrieval_id)
    assert shop.counts() == (0, 0, 0)


def test_a_bad_outcome_or_holdout_is_refused(shop):
    for method, path, body, status in [
        ("POST", "/outcomes", {"run_id": "r", "score": 1.5}, 422),
        ("POST", "/outcomes", {"score": 1}, 422),
        ("POST", "/outcomes", {"run_id": "r", "retrieval_id": "x", "score": 1}, 422),
        ("POST", "/outcomes", {"retrieval_id": "x", "score": 1}, 404),
        ("PATCH", "", {"holdout": 10}, 422),
        ("PATCH", "", {"holdout_kinds": []}, 422),
        ("PATCH", "", {}, 422),
        ("GET", "/impact?experiment=1", None, 404),
        ("GET", "-unknown/impact", None, 404),
    ]:
        answer = shop.rig.http.request(method, f"/v1/workspaces/w{path}", json=body)
        assert answer.status_code == status, (path, body)
    assert shop.rows("runs") == shop.rows("holdouts") == []


def test_uses_recorded_by_hand_share_the_counts(shop_on_both):
    shop, engine = shop_on_both, shop_on_both.rig.engine
    shop.run("r", 1, 1)
    for _ in range(3):
        record_use(engine, "w", [shop.lesson, "unknown"], helped=False)
    assert shop.counts() == (4, 4, 1)

    assert retire_unhelpful(engine, "w", min_served=5, below=0.5) == []
    assert retire_unhelpful(engine, "w", min_served=4, below=0.25) == []
    assert retire_unhelpful(engine, "w", min_served=4, below=0.5) == [shop.lesson]
    assert shop.retrieve().memories == []
