from dataclasses import replace

import pytest

import remq
from memory_ops.models.checks import CheckRequest
from memory_ops.outcomes.backlog import record_now
from memory_ops.recall.check import check as check_call
from memory_ops.text.stopped import is_stopped
from tests.support.runs import call, user
from tests.support.shop_runs import ERROR, TOOL, check, history, looked_up

BODY = {
    "call": {"tool": TOOL, "input": {"order_id": "W4999"}},
    "messages": looked_up(999, "delivered"),
}


@pytest.fixture
def shop(make_rig):
    rig = make_rig()
    rig.learn(*history())
    return rig


def test_a_check_needs_neither_embedder_nor_index(shop):
    answer = check_call(replace(shop.engine, embedder=None, index=None), "w", CheckRequest(**BODY))
    assert is_stopped(answer.text) and answer.warnings[0].text in answer.text


def test_nothing_known_means_go_ahead(make_rig):
    rig = make_rig()
    answer = rig.http.post("/v1/workspaces/new/check", json={"call": {"tool": "ls"}})
    assert answer.json() == {"warnings": [], "text": "", "withheld": False}
    assert not rig.client.list_workspaces().items


def test_without_the_history_a_rule_about_it_stays_silent(shop):
    when = [{"fact": "called", "none_of": ["log_in"]}]
    shop.finish(shop.client.add_rule("w", TOOL, when, "Log in first."))

    def ask(messages):
        return shop.client.check_call("w", TOOL, '{"order_id": "W4999"}', messages=messages)

    assert len(ask(looked_up(999, "delivered")).warnings) == 2
    assert not ask(None).warnings and not ask([]).warnings
    # Calls with no request before them are only a part of the run.
    [warning] = ask(looked_up(999, "delivered")[1:]).warnings
    assert "`status`" in warning.text


def test_a_call_that_the_messages_show_was_stopped_goes_through(shop):
    stopped = call(TOOL, {"order_id": "W4999"}, f"Blocked by a hook: {check(shop.client).text}")
    messages = [*looked_up(999, "delivered"), *stopped, *looked_up(998, "delivered")]

    def warns(order):
        pending = call(TOOL, {"order_id": order})[0]
        asked = shop.client.check_call(
            "w", TOOL, {"order_id": order}, messages=[*messages, pending]
        )
        return bool(asked.warnings)

    assert not warns("W4999") and warns("W4998")


def test_a_plain_repeat_of_a_failed_call_is_warned_of(shop):
    messages = [user("Cancel W1."), *call(TOOL, {"order_id": "W1"}, ERROR)]
    answer = shop.client.check_call("w", TOOL, {"order_id": "W1"}, messages=messages)
    assert [(its.rule_id, its.outcome) for its in answer.warnings] == [("repeat", "error")]


def test_a_second_guess_at_an_id_is_warned_of_with_no_rule(make_rig):
    rig = make_rig()
    guessed = call("get_order", {"order_id": "W1001"}, "Error: order not found")

    def warns(messages):
        return rig.client.check_call("w", "get_order", {"order_id": "W1002"}, messages=messages)

    assert "guess" in warns([user("Where is my kettle?"), *guessed]).text
    assert not warns(guessed).warnings


def test_a_rule_counts_the_calls_that_it_stopped(rig):
    rig.learn(*history())
    for run_id in ("a", "a", "b", None):
        check(rig.client, run_id=run_id)
    check(rig.client, "pending", run_id="c")
    record_now(rig.engine, "w")

    assert [rule.stopped for rule in rig.client.get_tool("w", TOOL).rules] == [4]


def test_a_check_is_in_its_runs_arm_and_counts_in_the_experiment(shop):
    shop.client.edit_workspace("w", holdout=0.5)
    arms = []
    for number in range(24):
        run_id, retrieves = f"r{number}", number % 2
        recalled = retrieves and shop.client.retrieve("w", "cancel", run_id=run_id, user="ana")
        answer = check(shop.client, run_id=run_id)
        assert bool(answer.warnings) == bool(answer.text) != answer.withheld
        assert not recalled or recalled.withheld == answer.withheld
        shop.client.report_outcome("w", float(not answer.withheld), run_id=run_id)
        arms.append(answer.withheld)

    impact = shop.client.get_impact("w")
    assert (impact.withheld.runs, impact.served.runs) == (sum(arms), 24 - sum(arms))
    assert impact.lift == 1
    assert all(check(shop.client).warnings for _ in range(8))
    shop.client.edit_workspace("w", holdout=1)
    assert check(shop.client).withheld
    shop.client.edit_workspace("w", holdout_kinds=["task"])
    assert check(shop.client, run_id="x").warnings


def test_a_read_key_may_check_and_may_not_write_a_rule(shop):
    secret = shop.client.create_key("agent", role="read").secret
    headers = {"Authorization": f"Bearer {secret}"}

    assert shop.http.post("/v1/workspaces/w/check", json=BODY, headers=headers).json()["warnings"]
    rule = {"when": [], "text": "No."}
    refused = shop.http.post(f"/v1/workspaces/w/tools/{TOOL}/rules", json=rule, headers=headers)
    assert refused.status_code == 403


def test_too_long_a_history_is_refused_by_name(make_rig):
    rig = make_rig(limits={"messages": 2})
    with pytest.raises(remq.CallerError, match=r"limits\.messages"):
        check(rig.client)


def test_defaults_count_for_written_rules_and_are_still_missing(make_rig):
    rig = make_rig()
    calls = [
        {"tool": "search", "input": {"limit": limit}, "success": limit <= 100, "output": "too many"}
        for limit in [10, 500, 50, 100, 1_000, 20] * 6
    ]
    rig.finish(rig.client.add_tool_calls("w", calls))
    for text, test in [
        ("Large.", {"fact": "value", "above": 700}),
        ("Unsaid.", {"fact": "type", "one_of": ["missing"]}),
    ]:
        rig.finish(rig.client.add_rule("w", "search", [{"argument": "limit", **test}], text))

    def warned(**given):
        answer = rig.client.check_call("w", "search", given, defaults={"limit": 800})
        return {warning.text for warning in answer.warnings}

    assert warned() == {"Large.", "Unsaid."} and not warned(limit=30)
    assert len(warned(limit=800) - {"Large."}) == 1


def test_a_tool_with_a_rule_and_no_calls_has_a_page(make_rig):
    rig = make_rig()
    [rule_id] = rig.finish(rig.client.add_rule("w", "pay", [], "Never.")).result.created
    series = "/v1/workspaces/w/tools/pay/series"

    tool = rig.client.get_tool("w", "pay")
    assert (tool.calls, tool.last_called_at, [r.id for r in tool.rules]) == (0, None, [rule_id])
    assert rig.http.get(series).json()["points"] == []

    rig.client.edit_memory("w", rule_id, status="retired")
    assert rig.http.get(series).status_code == 404
    with pytest.raises(remq.NotFound):
        rig.client.get_tool("w", "pay")
