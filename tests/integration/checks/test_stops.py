"""The record of the calls that checks stopped."""

from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import func, select

import remq
from memory_ops.ledger.outcome_tables import stopped_calls
from memory_ops.outcomes.backlog import record_now
from memory_ops.outcomes.forget import expire_runs
from tests.support.runs import call, user

LARGE = [{"fact": "value", "argument": "amount", "above": 500}]


@pytest.fixture
def shop(make_rig):
    rig = make_rig()
    rig.finish(rig.client.add_rule("w", "refund", LARGE, "Ask a manager."))
    return rig


def stops(rig, **filters):
    record_now(rig.engine, "w")
    return rig.client.list_stopped_calls("w", **filters)


def rows(rig):
    with rig.engine.ledger.read() as db:
        return db.scalar(select(func.count()).select_from(stopped_calls))


def test_a_stopped_call_is_listed_with_its_rules_its_user_and_its_runs_score(shop):
    [rule] = shop.client.get_tool("w", "refund").rules
    shop.client.check_call("w", "refund", {"amount": 40})
    shop.client.check_call("w", "refund", {"amount": 900}, run_id="r", user="ann")
    failed = [user("Ship it."), *call("ship", {"to": "X"}, "Error: no such depot")]
    shop.client.check_call("w", "ship", {"to": "X"}, messages=failed)
    shop.client.report_outcome("w", 1.0, run_id="r")

    assert [(s.tool, s.input, s.rules, s.user, s.score) for s in stops(shop).items] == [
        ("ship", {"to": "X"}, ["repeat"], None, None),
        ("refund", {"amount": 900}, [rule.id], "ann", 1.0),
    ]
    assert [stop.tool for stop in stops(shop, tool="ship").items] == ["ship"]
    assert [stop.tool for stop in stops(shop, rule=rule.id).items] == ["refund"]
    assert stops(shop, rule=rule.id[:8]).total == 0
    now, hour = datetime.now(UTC), timedelta(hours=1)
    assert [stops(shop, since=since).total for since in (now - hour, now + hour)] == [2, 0]


def test_its_secrets_are_redacted_and_its_size_is_bounded(shop):
    given = {"amount": 900, "password": "Sunflower97", "note": "x " * 50_000}
    shop.client.check_call("w", "refund", given)
    [stop] = stops(shop).items
    assert stop.input["amount"] == 900
    assert "Sunflower97" not in str(stop.input) and len(str(stop.input)) < 10_000


def test_a_preview_warns_but_stops_nothing_and_is_never_held_out(shop):
    shop.client.edit_workspace("w", holdout=1)
    assert shop.client.check_call("w", "refund", {"amount": 900}).withheld
    assert shop.client.check_call("w", "refund", {"amount": 900}, preview=True).warnings
    assert stops(shop).total == shop.client.get_tool("w", "refund").rules[0].stopped == 0
    with pytest.raises(remq.CallerError, match="no part of a run"):
        shop.client.check_call("w", "refund", {"amount": 900}, preview=True, run_id="r")


def test_it_goes_with_its_user_even_if_only_a_later_check_named_them(shop):
    shop.client.check_call("w", "refund", {"amount": 901}, run_id="r")
    assert stops(shop).total == 1
    shop.client.check_call("w", "refund", {"amount": 902}, run_id="r", user="ann")
    shop.client.check_call("w", "refund", {"amount": 903}, user="bob")
    assert [stop.user for stop in stops(shop).items] == ["bob", "ann", "ann"]

    shop.finish(shop.client.erase_user("w", "ann"))
    assert [stop.user for stop in stops(shop).items] == ["bob"] and rows(shop) == 1

    with shop.engine.ledger.write("w") as db:
        expire_runs(db, "w", datetime.now(UTC) + timedelta(seconds=1))
    assert rows(shop) == 0
