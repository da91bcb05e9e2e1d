"""A run belongs to its user, though another may use the same `run_id`."""

import pytest

from remq import Conflict
from tests.support import runs


def stored(shop):
    found = shop.client.list_sources("w").items
    return {s.user: s.score for s in found if s.kind == "trajectory" and s.replaced_by is None}


def test_two_users_with_one_run_id_have_two_runs(shop_on_both):
    shop = shop_on_both
    found = {user: shop.retrieve("1", user=user) for user in ("ann", "bob")}
    shop.rig.learn(runs.refund(run_id="1", user="ann"))
    shop.rig.learn(runs.distinct(1, run_id="1", user="bob", score=None))
    assert (stored(shop), shop.counts()) == ({"ann": 1, "bob": None}, (2, 1, 1))

    with pytest.raises(Conflict, match="`user`"):
        shop.report("1", 0)
    assert shop.client.report_outcome("w", 0.5, run_id="1", user="bob").replaced is None
    assert shop.client.report_outcome("w", 0, retrieval_id=found["ann"].retrieval_id).replaced == 1
    assert (stored(shop), shop.counts()) == ({"ann": 0, "bob": 0.5}, (2, 2, 0.5))

    shop.client.erase_user("w", "ann")
    assert (stored(shop), shop.counts()) == ({"bob": 0.5}, (1, 1, 0.5))
    assert shop.report("1", 1).replaced == 0.5


def test_a_retrieval_with_no_user_joins_the_next_users_run_of_that_id(shop):
    for user in ("ann", "bob"):
        shop.submit("1", 0, user=user)
    shop.retrieve("1")
    shop.submit("1", 1, user="cy")
    assert shop.counts() == (1, 1, 1)


def test_a_run_with_no_user_is_a_users_only_if_its_messages_are(shop):
    shop.rig.learn(runs.refund(run_id="1", user="ann"))
    shop.rig.learn(runs.refund(run_id="1", score=0))
    assert stored(shop) == {"ann": 0}
    shop.rig.learn(runs.distinct(1, run_id="1"))
    assert stored(shop) == {"ann": 0, None: 1}
    assert shop.client.report_outcome("w", 0.5, run_id="1", user="ann").replaced == 0


def test_each_users_run_has_its_own_arm(shop):
    shop.client.edit_workspace("w", holdout=0.5)
    arms = [shop.retrieve("1", user=f"user {number}").withheld for number in range(20)]
    impact = shop.client.get_impact("w")
    assert 0 < impact.withheld.unreported == sum(arms) == 20 - impact.served.unreported < 20


@pytest.mark.parametrize("written", [False, True])
def test_a_run_keeps_its_arm_whether_or_not_a_retrieval_gives_the_user(shop, slow_records, written):
    shop.client.edit_workspace("w", holdout=0.5)
    for number in range(12):
        first, second = ("ann", None) if number % 2 else (None, "ann")
        arm = shop.retrieve(str(number), user=first).withheld
        if written:
            shop.counts()
        assert shop.retrieve(str(number), user=second).withheld == arm
    impact = shop.client.get_impact("w")
    assert impact.served.unreported + impact.withheld.unreported == 12
