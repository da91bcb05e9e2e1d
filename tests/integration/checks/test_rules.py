"""A rule is a memory: it follows the stored calls, and whatever is done to them."""

import json
from dataclasses import replace

import pytest

import remq
from memory_ops.kinds.tool.rules.learn import WINDOW
from memory_ops.lifecycle.erasure.retention import expire
from memory_ops.settings.retention import RetentionSettings
from tests.support.runs import agent, call, distinct, run, user
from tests.support.shop_runs import ERROR, TOOL, cancelling, check, history, looked_up


@pytest.fixture
def shop(make_rig):
    rig = make_rig()
    rig.taught = rig.learn(*history())
    return rig


def rules(rig, workspace="w"):
    return rig.client.get_tool(workspace, TOOL).rules


def exported(rig, tmp_path, workspace="w"):
    path = tmp_path / "export.jsonl"
    rig.client.export_workspace(workspace, path)
    return path


def test_a_rule_is_there_when_the_job_has_succeeded(rig):
    rig.learn(*history())

    [rule] = rules(rig)
    assert (rule.failed, rule.of, rule.author, len(rule.calls)) == (8, 8, "extractive", 8)
    assert "`status`" in rule.text
    [warning] = check(rig.client).warnings
    assert (warning.rule_id, warning.text, warning.failed) == (rule.id, rule.text, 8)
    assert warning.outcome == "error" and check(rig.client, "pending").text == ""
    memory = rig.client.get_memory("w", rule.id)
    assert (memory.kind, memory.metadata["type"], len(memory.sources)) == ("tool", "rule", 5)


def test_runs_that_arrive_one_by_one_teach_the_same_rule(shop):
    for each in history():
        shop.learn(each, workspace="slowly")
    assert [(r.id, r.text) for r in rules(shop, "slowly")] == [(r.id, r.text) for r in rules(shop)]


def unexplained(runs):
    """An error that names its cause teaches a rule even in one task."""
    return json.loads(json.dumps(runs).replace(ERROR, "Error: refused"))


@pytest.mark.parametrize("who", [{}, {"user": "me"}, {"user": None}])
def test_chats_that_open_alike_are_not_one_task(make_rig, who):
    rig, chats = make_rig(), history(task_id=None, **who)
    for chat in chats:
        chat["messages"][:0] = [user("Hi"), agent("How can I help?")]
    rig.learn(*unexplained(chats))
    assert check(rig.client).warnings


def test_one_task_tried_many_times_teaches_no_rule(make_rig):
    rig, statuses = make_rig(), ["delivered", "pending", "pending"] * 8
    tries = [cancelling(1, s, task_id=None, run_id=f"r{n}") for n, s in enumerate(statuses)]
    rig.learn(*unexplained(tries))
    assert rig.client.get_tool("w", TOOL).calls == 24 and not rules(rig)


def test_a_rule_is_not_retired_by_runs_that_heed_it(shop):
    refusal = check(shop.client).text
    for number in range(100, 104):
        order = {"order_id": f"W{4000 + number}"}
        heeded = [
            *looked_up(number, "delivered"),
            *call(TOOL, order, refusal),
            *call("reopen_order", order, {"success": True}),
        ]
        shop.learn(run(heeded, call(TOOL, order, {"cancelled": True}), user=f"customer{number}"))

    assert check(shop.client).warnings
    unrefused = [*heeded[:3], *heeded[-2:]]
    assert not shop.client.check_call("w", TOOL, order, messages=unrefused).warnings


def test_calls_that_are_recorded_directly_teach_rules_of_arguments(make_rig):
    rig = make_rig()
    calls = [
        {"tool": "search", "input": {"limit": limit}, "success": limit <= 100, "output": "too many"}
        for limit in [10, 500, 50, 100, 1_000, 20] * 6
    ]
    rig.finish(rig.client.add_tool_calls("w", calls))

    assert rig.client.check_call("w", "search", {"limit": 800}).warnings
    assert not rig.client.check_call("w", "search", {"limit": 30}).warnings


def test_a_rule_keeps_its_id_its_edit_and_its_retirement(shop):
    [rule] = rules(shop)
    shop.client.edit_memory("w", rule.id, content="Offer a return instead.")
    shop.learn(*history(100))
    [warning] = check(shop.client).warnings
    assert (warning.rule_id, warning.text, warning.of) == (rule.id, "Offer a return instead.", 16)

    shop.client.edit_memory("w", rule.id, status="retired")
    shop.learn(*history(200))
    shop.finish(shop.client.relearn("w"))
    assert not rules(shop) and not check(shop.client).warnings


def test_a_rule_that_comes_to_be_put_another_way_stays_retired(make_rig):
    rig = make_rig()
    fine = ["pending", "packed", "paid", "held", "new", "open"]
    rig.learn(*(cancelling(n, "delivered") for n in range(8)))
    rig.learn(*(cancelling(10 + n, status, works=True) for n, status in enumerate(fine * 3)))
    [first] = rules(rig)
    rig.client.edit_memory("w", first.id, status="retired")

    others = ["lost", "returned", "shipped", "refunded", "closed"] * 2
    rig.learn(*(cancelling(50 + n, status) for n, status in enumerate(others)))

    assert not rules(rig)
    rig.client.edit_memory("w", first.id, status="active")
    [revised] = rules(rig)
    assert revised.id == first.id and revised.when[0].keys() != first.when[0].keys()


def test_a_named_tools_rules_are_recalled_before_it_has_a_guide(shop):
    shop.finish(shop.client.add_rule("w", TOOL, [], "Confirm before you cancel an order."))
    recalled = shop.client.retrieve("w", "cancel an order", tools=[TOOL], kinds=["tool"])
    assert [(m.id, m.content) for m in recalled.memories] == [(r.id, r.text) for r in rules(shop)]
    assert len(recalled.memories) == 2


def test_one_user_alone_gets_warnings_too(make_rig):
    rig = make_rig()
    rig.learn(*history(user="me"))
    assert check(rig.client, user="me").warnings and not check(rig.client, "pending").warnings


def test_scores_that_come_late_teach_a_mistake_that_raises_no_error(make_rig):
    rig, statuses = make_rig(), ["delivered", "pending"] * 20
    rig.learn(*(cancelling(n, s, works=True, run_id=f"r{n}") for n, s in enumerate(statuses)))
    assert not rules(rig)

    for number, status in enumerate(statuses):
        outcome = rig.client.report_outcome("w", float(status == "pending"), run_id=f"r{number}")
    rig.finish(rig.client.get_job(outcome.job_id))

    [warning] = check(rig.client).warnings
    assert warning.outcome == "failed_run"
    assert "evidence" in warning.text and not check(rig.client, "pending").warnings


def test_the_guide_shows_the_rules_as_they_now_are(shop):
    shop.finish(shop.client.update_guide("w", TOOL))
    [rule] = rules(shop)

    def texts():
        recalled = shop.client.retrieve("w", "cancel it", tools=[TOOL], kinds=["tool"])
        return shop.client.get_tool("w", TOOL).guide.text, recalled.text

    assert [text.count(rule.text) for text in texts()] == [1, 1]
    shop.client.edit_memory("w", rule.id, status="retired")
    assert [text.count(rule.text) for text in texts()] == [0, 0]


@pytest.mark.parametrize("edited", [False, True])
def test_a_rule_retires_when_the_calls_that_it_warns_of_succeed(shop, edited):
    shop.learn(*history(100), *history(200), *history(300))
    [rule] = rules(shop)
    if edited:
        shop.client.edit_memory("w", rule.id, content="Offer a return instead.")

    for number in range(3):
        assert check(shop.client).warnings
        shop.learn(cancelling(500 + number, "delivered", works=True))

    assert not check(shop.client).warnings
    last = shop.client.memory_history("w", rule.id).items[-1]
    assert last.status == "retired" and "started to succeed" in last.reason
    shop.learn(cancelling(600, "delivered"))
    assert not check(shop.client).warnings
    shop.learn(*history(700))
    assert [w.rule_id for w in check(shop.client).warnings] == [rule.id]


def working(start, count=3, **fields):
    return [cancelling(start + at, "delivered", works=True, **fields) for at in range(count)]


def test_a_reworded_rule_stays_lapsed_until_the_job_that_did_it_is_reverted(rig, tmp_path):
    rig.learn(*history())
    [rule] = rules(rig)
    rig.client.edit_memory("w", rule.id, content="Offer a return.")
    job = rig.learn(*working(500))
    rig.client.edit_memory("w", rule.id, content="Offer a return instead.")
    rig.finish(rig.client.import_workspace("copy", exported(rig, tmp_path)))
    assert not rules(rig) and not rules(rig, "copy")

    rig.client.revert_job(job.id)

    assert [(r.id, r.text) for r in rules(rig)] == [(rule.id, "Offer a return instead.")]
    assert "lapsed" not in rig.client.get_memory("w", rule.id).metadata


def test_a_lapsed_rule_is_not_revived_by_an_outage_or_by_losing_its_failures(shop):
    [rule] = rules(shop)
    shop.client.edit_memory("w", rule.id, content="Offer a return.")
    shop.learn(*working(500))
    outage = [cancelling(600 + at, "delivered") for at in range(4)]
    for each in outage:
        each["messages"][-2]["content"] = "Error: 503 service unavailable, try again later"
    shop.learn(*outage)
    assert not check(shop.client).warnings
    shop.client.revert_job(shop.taught.id)
    assert not check(shop.client).warnings
    shop.client.edit_memory("w", rule.id, status="active")
    shop.learn(*working(700))
    assert check(shop.client).warnings


def test_one_users_successes_retire_no_rule_that_others_failures_taught(shop):
    [rule] = rules(shop)
    for start, count in ((500, 3), (600, 20)):
        shop.learn(*working(start, count, user="admin"))
        assert [its.id for its in rules(shop)] == [rule.id]
    shop.learn(*working(700))
    assert not rules(shop)


def test_a_rule_that_one_user_taught_lapses_by_their_successes(make_rig):
    rig = make_rig()
    rig.learn(*history(user="me"))
    assert rules(rig)
    rig.learn(*working(500, user="me"))
    assert not rules(rig)


def test_a_rule_that_works_is_not_forgotten_and_its_refusals_are_no_failures(shop):
    before = shop.client.get_tool("w", TOOL)
    refusal = check(shop.client).text
    stopped = [
        run(
            looked_up(n, "delivered"), call(TOOL, {"order_id": f"W{4000 + n}"}, f"Error: {refusal}")
        )
        for n in range(100, 105)
    ]
    shop.learn(*stopped)
    direct = {"tool": TOOL, "output": refusal, "success": False}
    assert shop.client.add_tool_calls("w", [direct]).result.skipped[0].reason == "stopped"
    assert shop.client.get_tool("w", TOOL).calls == before.calls

    worked = [{"tool": TOOL, "input": {"order_id": "W1"}, "success": True}] * (WINDOW // 2)
    for _ in range(3):
        shop.finish(shop.client.add_tool_calls("w", worked))

    assert [(r.id, r.failed, r.of) for r in rules(shop)] == [(before.rules[0].id, 8, 8)]
    assert check(shop.client).warnings
    assert "[remq]" not in json.dumps([memory.content for memory in shop.memories()])


def test_a_revert_takes_a_rule_back_at_once(rig):
    first, second = rig.learn(*history()), rig.learn(*history(100))

    rig.client.revert_job(second.id)
    assert [warning.of for warning in check(rig.client).warnings] == [8]
    rig.client.revert_job(first.id)
    assert not check(rig.client).warnings
    rig.learn(*history())
    assert [warning.of for warning in check(rig.client).warnings] == [8]


def test_one_users_words_are_matched_but_not_shown_and_go_with_them(rig, tmp_path):
    theirs = [cancelling(n, "embargoed", user="ana") for n in range(100, 108)]
    for each in theirs:
        each["messages"][-2]["content"] = "Error: Okafor is under sanctions"
    rig.learn(*theirs, *(cancelling(number, "pending") for number in range(16)))

    answer = check(rig.client, "embargoed", user="bob")
    assert answer.warnings and "Okafor" not in answer.text
    public = [*rules(rig), *rig.memories(kind="tool")]
    assert not [w for w in ("Okafor", "embargoed") for its in public if w in its.model_dump_json()]

    rig.finish(rig.client.erase_user("w", "ana"))
    assert not check(rig.client, "embargoed").warnings
    assert not [w for w in ("Okafor", "embargoed") if w in exported(rig, tmp_path).read_text()]


def test_an_erasure_leaves_a_rule_that_others_bear_out_with_its_edit(shop):
    shop.learn(*history(100))
    [rule] = rules(shop)
    shop.client.edit_memory("w", rule.id, content="Offer a return instead.")

    shop.finish(shop.client.erase_user("w", "customer0"))

    assert [(r.id, r.text, r.of) for r in rules(shop)] == [(rule.id, "Offer a return instead.", 15)]


@pytest.mark.parametrize("expired", [False, True])
def test_rules_move_with_an_export_and_follow_the_calls_there(rig, tmp_path, expired):
    rig.learn(*history())
    rig.finish(
        rig.client.add_rule("w", TOOL, [{"fact": "called", "none_of": ["log_in"]}], "Log in.")
    )
    if expired:
        settings = rig.engine.settings.model_copy(
            update={"retention": RetentionSettings(source_days=1e-9)}
        )
        assert expire(replace(rig.engine, settings=settings))

    job = rig.finish(rig.client.import_workspace("copy", exported(rig, tmp_path)))

    assert [(r.id, r.text) for r in rules(rig, "copy")] == [(r.id, r.text) for r in rules(rig)]
    rig.learn(*history(100), workspace="copy")
    written, learned = check(rig.client, workspace="copy").warnings
    assert (written.text, learned.of) == ("Log in.", 16) and "16" in learned.text
    rig.client.revert_job(job.id)
    assert [warning.of for warning in check(rig.client, workspace="copy").warnings] == [8]


def test_an_export_with_calls_and_no_rules_gets_rules(shop, tmp_path):
    header, *records, end = map(json.loads, exported(shop, tmp_path).read_text().splitlines())
    kept = [record for record in records if record["record"] in ("source", "tool_call")]
    lines = [header, *kept, {**end, "records": len(kept)}]
    (tmp_path / "old.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))

    shop.finish(shop.client.import_workspace("copy", tmp_path / "old.jsonl"))

    assert check(shop.client, workspace="copy").warnings


def test_an_operators_rule_holds_whatever_the_calls_do(rig):
    large = [{"fact": "value", "argument": "amount", "above": 500}]
    jobs = [rig.finish(rig.client.add_rule("w", tool, large, "Ask a manager.")) for tool in "ab"]

    def warned(tool, amount):
        return [w.text for w in rig.client.check_call("w", tool, {"amount": amount}).warnings]

    calls = [{"tool": "a", "input": {"amount": 900}, "success": True}] * 30
    rig.client.add_tool_calls("w", calls)
    rig.finish(rig.client.update_guide("w", "a"))
    assert warned("a", 501) == warned("b", 501) == ["Ask a manager."] and not warned("a", 500)

    [rule] = rig.client.get_tool("w", "a").rules
    assert (rule.when, rule.author, rule.failed, rule.of) == (large, "direct", 0, 30)
    metadata = {"type": "rule", "tool": "a", "when": [{**large[0], "above": 800}]}
    rig.client.edit_memory("w", rule.id, metadata=metadata)
    rig.client.revert_job(jobs[1].id)
    assert warned("a", 801) and not warned("a", 501) and not warned("b", 501)


@pytest.mark.parametrize(
    ("condition", "named"),
    [
        ({"fact": "mood", "one_of": ["bad"]}, "fact"),
        ({"fact": "value", "argument": "amount"}, "above"),
        ({"fact": "value", "argument": "amount", "above": "__import__('os')"}, "above"),
        ({"fact": "value", "argument": "amount", "over": 5}, "over"),
    ],
)
def test_a_bad_rule_is_refused_by_name_on_every_way_in(make_rig, condition, named):
    rig = make_rig()
    [memory_id] = rig.finish(rig.client.add_rule("w", "pay", [], "Never.")).result.created
    metadata = {"type": "rule", "tool": "pay", "when": [condition]}
    note = {"kind": "tool", "when_to_use": "Paying", "content": "No.", "metadata": metadata}

    for write in (
        lambda: rig.client.add_rule("w", "pay", [condition], "No."),
        lambda: rig.client.add_memories("w", [note]),
        lambda: rig.client.edit_memory("w", memory_id, metadata=metadata),
    ):
        with pytest.raises(remq.CallerError, match=rf"when\[0\].*{named}"):
            write()


def test_calls_of_runs_that_go_on_and_then_fail_give_a_rule(rig):
    def refunds(mode, numbers, *ending, **fields):
        for number in numbers:
            request, *_, reply = distinct(number)["messages"]
            refund, ids = call("refund", {"mode": mode}), {"run_id": number, "task_id": number}
            yield run(request, refund, reply, *ending, **ids, **fields)

    rig.learn(*refunds("soft", range(15)))
    rig.learn(*refunds("force", range(20, 35), score=None))
    assert rig.client.get_tool("w", "refund").rules == []

    rig.learn(*refunds("force", range(20, 35), user("That is wrong."), agent("Sorry."), score=0))

    [rule] = rig.client.get_tool("w", "refund").rules
    assert '"force"' in rule.text and rule.failed == 15
