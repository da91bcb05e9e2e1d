import json

import pytest

from memory_ops.kinds.tool.rules.builtin import REPEAT_TEXTS, repeats_failure, unknown_tool
from memory_ops.kinds.tool.rules.facts import facts_before, facts_of_call, facts_of_run, task_of
from memory_ops.kinds.tool.rules.matching import holds
from memory_ops.models.conditions import Condition
from memory_ops.models.sources import Trajectory
from memory_ops.text.stopped import STOPPED
from memory_ops.traces.steps import steps_of
from tests.support import planted
from tests.support.runs import call, run, shell, user


def before(tool, arguments, *parts):
    return facts_before(tool, arguments, Trajectory(**run(user("Go on."), *parts)).messages)


def stored(*parts):
    messages = Trajectory(**run(*parts)).messages
    return facts_of_run(messages, steps_of(messages))


@pytest.mark.parametrize(
    "result",
    [
        '{"order": {"id": "A-17", "state": "held"}}',
        '{"A-17": {"state": "held"}, "B-28": {"state": "open"}}',
        '{"state": "held"}',
        "{'order_id': 'A-17', 'state': 'held', 'gift': None}",
        "id='A-17' state='held' total=Decimal('4.50')",
        "Order A-17: state=held, total=4\nOrder B-28: state=open, total=5",
        "id: B-28\nstate: open\n\nid: A-17\nstate: held",
        "| id | state |\n|---|---|\n| B-28 | open |\n| A-17 | held |",
        json.dumps({"content": [{"type": "text", "text": '{"id": "A-17", "state": "held"}'}]}),
        json.dumps({"result": '{"id": "A-17", "state": "held"}'}),
        "id,state\nA-17,held\nB-28,open",
    ],
)
def test_a_record_is_read_in_any_form(result):
    facts = before("act", {"order_id": "A-17"}, call("get", {"order_id": "A-17"}, result))

    assert facts["field|order_id|state"] == ["held"]


def test_a_records_fields_are_unknown_once_a_call_has_acted_on_it():
    account = {"account_id": "A100"}
    read = call("get_account", account, account | {"state": "frozen"})

    assert "field|account_id|state" in before("pay", account, read, call("list_cards", account))
    assert "field|account_id|state" not in before("pay", account, read, call("unfreeze", account))


def test_runs_with_one_prompt_are_told_apart_by_what_they_act_on():
    def task(order):
        given = run(user("Take the next refund."), call("next"), call("refund", {"id": order}))
        messages = Trajectory(**given).messages
        return task_of(messages, steps_of(messages), None)

    assert task("W100") == task("W100") != task("W200")


@pytest.mark.parametrize(
    ("condition", "sent"),
    [
        *(({"fact": "value", "above": 500}, sent) for sent in ("900 usd", "1e3", 9e15, "$1,200")),
        ({"fact": "value", "one_of": [True]}, "true"),
        ({"fact": "called", "none_of": ["get_ticket"]}, 4412),
    ],
)
def test_a_written_rule_holds_of_a_value_in_any_form(condition, sent):
    assert holds(Condition(argument="x", **condition), before("act", {"x": sent}))


def test_case_matters_in_an_argument_but_not_in_a_records_field():
    facts = before(
        "act", {"id": "A100", "unit": "usd"}, call("get", {}, {"id": "A100", "state": "Held"})
    )

    assert holds(Condition(fact="field", argument="id", name="state", one_of=["held"]), facts)
    assert holds(Condition(fact="value", argument="unit", none_of=["USD"]), facts)


def test_a_mention_in_another_record_does_not_replace_a_records_own_fields():
    card = call("get_card", {"card_id": "C100"}, {"card_id": "C100", "amount": 40})
    order = {"order_id": "W200", "payments": [{"card_id": "C100", "amount": 900}]}

    facts = before("pay", {"card_id": "C100"}, card, call("get_order", {}, order))

    assert facts["field|card_id|amount"] == [40]


@pytest.mark.parametrize(
    ("earlier", "source"),
    [
        (user("订单号是W4417，谢谢"), "user"),
        (call("find", {}, json.dumps({"text": "Found:\nW4417"})), "result"),
        (call("act", {"id": "W4471"}, "Error: unknown id, try W4417"), "result"),
        (call("act", {"id": "W4417"}, "Error: W4417 not found"), "nowhere"),
        (call("find", {"query": "W4417"}, "Nothing matches W4417"), "call"),
        (user("It is W44170."), "nowhere"),
    ],
)
def test_a_value_is_traced_to_where_it_came_from(earlier, source):
    assert before("act", {"id": "W4417"}, earlier)["source|id|"] == [source]


def test_what_is_unknown_holds_of_no_call():
    never = Condition(fact="called", none_of=["log_in"])

    assert holds(never, before("act", {"id": 1}))
    assert not holds(never, facts_of_call("act", {"id": 1}))
    assert not holds(never, facts_before("act", {"id": 1}, None))


@pytest.mark.parametrize("domain", [planted.banking, planted.returns, planted.editing])
def test_a_check_sees_what_was_learned_from(domain):
    [given] = planted.runs_of(domain, 1)
    messages = Trajectory(**given).messages
    steps = steps_of(messages)
    learned = facts_of_run(messages, steps)[-1]

    for history in (messages[:-2], messages[:-1]):
        checked = facts_before("act", steps[-1].arguments, history)
        flow = [key for key in learned if not key.startswith(("value", "size", "field"))]
        assert {key: checked[key] for key in flow} == {key: learned[key] for key in flow}


def test_stored_facts_hold_no_ids_names_or_prose():
    record = {
        "customer_id": "C77120",
        "name": "Dana Whitfield",
        "email": "dana@example.org",
        "born": "1984-03-09",
        "note": "diabetic",
        "balance": 48_213.77,
        "tier": "gold",
    }
    arguments = {"customer_id": "C77120", "to": "dana@example.org", "message": "Hello Dana"}

    text = json.dumps(stored(call("get", {"id": "C77120"}, record), call("send", arguments)))

    assert "gold" in text
    assert not any(word in text.lower() for word in ("77120", "dana", "1984", "diabetic", "48213"))


EDIT = {"path": "/src/a.py", "old": "x"}
FAILED_EDIT = call("edit", EDIT, "Error: the text was not found in /src/a.py")


@pytest.mark.parametrize(
    ("between", "is_repeat"),
    [
        ([], True),
        ([call("think", {"thought": "Hm."}, ""), call("get_time", {}, "noon")], True),
        ([user("Go on.")], True),
        ([call("edit", EDIT, STOPPED)], True),
        ([call("read_file", {"path": "/src/a.py"})], False),
        ([call("log_in")], False),
        ([call("verify_identity")], False),
        ([user("I've just put that right, try again.")], False),
        ([shell("sleep 5")], False),
    ],
)
def test_a_repeat_is_one_that_nothing_can_have_helped(between, is_repeat):
    assert bool(repeats_failure(before("edit", EDIT, FAILED_EDIT, *between))) == is_repeat


@pytest.mark.parametrize(
    "earlier",
    [
        [call("edit", EDIT, "Error: timed out")],
        [call("edit", EDIT, "Error: permission denied"), user("You may now.")],
        [call("edit", EDIT, "Error: the file is still being generated")],
        [call("edit", EDIT, STOPPED)],
        [call("edit", EDIT | {"old": "y"}, "Error: the text was not found in /src/a.py")],
    ],
)
def test_a_retry_that_may_well_work_is_no_repeat(earlier):
    assert not repeats_failure(before("edit", EDIT, *earlier))


def test_a_value_that_is_not_there_and_a_second_guess_are_repeats():
    failed = call("act", {"id": "P1003", "mode": "a"}, "Error: plan P1003 not found")

    def warning(id_, *more):
        messages = Trajectory(**run(user("Go on."), failed, *more)).messages
        return repeats_failure(facts_before("act", {"id": id_, "mode": "b"}, messages, []))

    assert warning("P1003") == REPEAT_TEXTS["rejected"]
    assert warning("P1004") == REPEAT_TEXTS["guessed_again"]
    assert warning("P1004", user("Try P1004.")) is None


def test_a_new_things_id_is_no_second_guess():
    failed = call("create", {"task_id": "T500", "project_id": "P100"}, "Error: project not found")
    asked = user("In P100, or else P200.")

    facts = before("create", {"task_id": "T500", "project_id": "P200"}, asked, failed)

    assert not repeats_failure(facts)


@pytest.mark.parametrize("sent", [2, "2", 2.0])
@pytest.mark.parametrize("written", [2, "2"])
def test_a_number_matches_however_it_is_written(sent, written):
    condition = Condition(fact="value", argument="version", one_of=[written])

    assert holds(condition, facts_before("act", {"version": sent}, None))


def test_a_new_tool_is_doubted_only_where_new_names_are_mostly_made_up():
    real = {"mail.send": (200, 3)}

    wording = unknown_tool("send", real | dict.fromkeys("abc", (1, 1)))

    assert "Did you mean `mail.send`?" in wording.text
    assert unknown_tool("send", real | dict.fromkeys("abc", (1, 0))) is None
    assert unknown_tool("mail.send", real | dict.fromkeys("abc", (1, 1))) is None


@pytest.mark.parametrize(
    "arguments",
    ["", "free text", {"a|b": [[1, [2]], {}], "": None}, {"n": 10**400, "d": "2024-13-45"}],
)
@pytest.mark.parametrize("result", ["", "[" * 5_000, "{1: {2}}", '{"id": 1e999}', "a=" * 20_000])
def test_odd_calls_and_results_give_plain_json(arguments, result):
    facts = stored(user("Go."), call("act", arguments, result), call("act", arguments, result))

    assert json.loads(json.dumps(facts, allow_nan=False)) == facts
