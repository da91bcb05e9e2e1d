"""Lessons on the errors of ordinary tools."""

import pytest

from memory_ops.kinds.task.attempt import Attempt
from memory_ops.kinds.task.errors.fixed import fixed_errors
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.models.sources import Trajectory
from memory_ops.text.stopped import STOPPED
from tests.support import runs
from tests.support.runs import call, run, user


def job(*steps, score=None, **fields):
    return run(user("Do the job."), *steps, score=score, **fields)


def sql(text, result="ok"):
    return call("sql", {"sql": text}, result)


def paying(*amounts, result="ok"):
    return call("check_out", {"cart": 7, "parts": [{"amount": each} for each in amounts]}, result)


FIXES = {
    "Write `day` as `NNNN-NN-NN`": [
        call("book", {"room": "a", "day": "05/20/2024"}, "Error: bad day"),
        call("book", {"room": "b", "day": "2024-05-20"}),
    ],
    "Write `order_id` as `#…`": [
        call("get_order", {"order_id": "W1001"}, "Error: order not found"),
        call("get_order", {"order_id": "#W1001"}),
    ],
    "Take `card_id` from the result of `list_cards` (1 run). The value that failed came from no": [
        call("pay_order", {"order_id": "A771", "card_id": "1234"}, "Error: card not found"),
        call("list_cards", {}, ["C9981"]),
        call("pay_order", {"order_id": "A771", "card_id": "C9981"}),
    ],
    "With the user's agreement, pick another `card_id` from the result of `list_cards`": [
        call("list_cards", {}, ["C1001", "C9981"]),
        call("pay_order", {"order_id": "A771", "card_id": "C1001"}, "Error: card expired"),
        user("Take the other one."),
        call("pay_order", {"order_id": "A771", "card_id": "C9981"}),
    ],
    "Make the values of `parts.amount` add up to the second number in the error": [
        paying(20, 5, result="Error: got 25 but 31.5 is due"),
        paying(20, 11.5),
    ],
    "Set `size` to the number in the error": [
        call("list_rows", {"size": 500}, "Error: at most 100 at a time"),
        call("list_rows", {"size": 100}),
    ],
    "Send a smaller `size`": [
        call("list_rows", {"size": 500}, "Error: page too large"),
        call("list_rows", {"size": 50}),
    ],
    "lists, spelt exactly so (1 run). `in_transit` worked where `transit` failed.": [
        call("find", {"state": "transit"}, "Error: state must be 'new', 'in_transit', 'done'"),
        call("find", {"state": "in_transit"}),
    ],
    "Send `until` too": [
        call("plot", {"since": "May", "until": None}, "Error: no end given"),
        call("plot", {"since": "May", "until": "June"}),
    ],
    "Leave `cursor` out": [
        call("find", {"q": "a", "cursor": "x"}, "Error: stale cursor"),
        call("find", {"q": "a"}),
    ],
    "Ask the user for the right `email`": [
        call("log_in", {"email": "a@b.test"}, "Error: email unknown"),
        user("It is ab@c.test."),
        call("log_in", {"email": "ab@c.test"}),
    ],
    "Run `login(account)`, then try again": [
        call("get_mail", {}, "401 Unauthorized"),
        call("get_time"),
        call("login", {"account": "me"}),
        call("get_mail"),
    ],
    "Use `fetch_archive(url)` instead": [
        call("fetch_page", {"url": "http://a.test/b"}, "HTTP 403"),
        call("fetch_archive", {"url": "http://a.test/b"}),
    ],
    "Run it as `SELECT total FROM orders`": [
        sql("SELECT total FROM purchases", "Error: no such table: purchases"),
        sql("SELECT total FROM orders"),
    ],
    "Run `DELETE FROM orders WHERE buyer = ?`, then try again": [
        sql("DELETE FROM buyers WHERE id = 2", "Error: FOREIGN KEY constraint failed"),
        sql("DELETE FROM orders WHERE buyer = 2"),
        sql("DELETE FROM buyers WHERE id = 2"),
    ],
}


@pytest.mark.parametrize("fix", FIXES)
def test_an_error_teaches_what_got_past_it_and_why(lessons, fix):
    [lesson] = lessons(job(*FIXES[fix]))
    assert lesson.metadata["type"] == "recovery"
    assert fix in lesson.content


FAILING, WORKING = call("book", {"n": 1}, "Error: too few"), call("book", {"n": 2})
NOT_FIXES = {
    "another record": [
        call("list_orders", {}, ["A771", "B882"]),
        call("cancel_order", {"order_id": "A771", "why": "x"}, "Error: order A771 has shipped"),
        call("cancel_order", {"order_id": "B882", "why": "x"}),
    ],
    "the next record of a list": [
        call("list_orders", {}, ["A771", "B882"]),
        call("cancel_order", {"order_id": "A771"}, "Error: order not found"),
        call("cancel_order", {"order_id": "B882"}),
    ],
    "the next id along": [
        call("get_plan", {"id": "P1006"}, "Error: plan P1006 not found"),
        call("get_plan", {"id": "P1007"}),
    ],
    "giving up": [
        call("update_order", {"order_id": "A771"}, "Error: locked"),
        call("cancel_order", {"order_id": "A771"}),
    ],
    "only other arguments": [
        call("post", {"text": "Hello there"}, "Error: rejected"),
        call("post", {"text": "Good morning"}),
    ],
    "a guessed address": [
        call("send", {"recipient": "nadia"}, "Error: invalid recipient"),
        call("send", {"recipient": "nadia@example.com"}),
    ],
    "dropping the item that failed": [
        call("ship", {"items": [{"sku": "A771"}, {"sku": "B882"}]}, "Error: A771 is out of stock"),
        call("ship", {"items": [{"sku": "B882"}]}),
    ],
    "only trying again": [call("sync", {}, "Error: odd"), call("get_time"), call("sync")],
    "a step that happened to come before a timeout passed": [
        call("sync", {}, "Error: timed out"),
        call("send_report"),
        call("sync"),
    ],
    "never getting past it": [FAILING, FAILING],
    "a call that was never answered": [FAILING, WORKING[0]],
    "a call sent before the error came": [FAILING[0], WORKING[0], FAILING[1], WORKING[1]],
    "the user's own call": [call("wifi", {}, "Error: off", by="user"), call("a"), call("wifi")],
    "a call that a guard stopped": [call("book", {"n": 1}, f"Error: {STOPPED} Too few"), WORKING],
    "a call that the user turned down": [
        call("book", {"n": 1}, "Error: The user doesn't want to proceed with this tool use."),
        call("book", {"n": 1, "seat": "aisle"}),
    ],
}


@pytest.mark.parametrize("what", NOT_FIXES)
def test_a_later_success_is_not_always_a_fix(lessons, what):
    assert lessons(job(*NOT_FIXES[what])) == []


def test_calls_that_failed_together_are_each_followed_to_their_own_retry(lessons):
    def both(tool, result, **more):
        calls = [
            {"id": path, "name": tool, "arguments": {"file_path": path, **more}} for path in "ab"
        ]
        answers = [{"role": "tool", "tool_call_id": path, "content": result} for path in "ba"]
        return [{"role": "assistant", "tool_calls": calls}, *answers]

    unread = "<tool_use_error>File has not been read yet.</tool_use_error>"
    steps = [both("Edit", unread, new="x"), both("Read", "1"), both("Edit", "ok", new="x")]
    [lesson] = lessons(job(*steps))
    assert lesson.content.endswith("- Call `Read` on the same `file_path`, then try again (1 run).")


def blocked(fix, outcome="ok", **fields):
    locked = "Error: the till is locked"
    steps = [call("sell", {}, locked), call(fix), call("sell", {}, outcome or locked)]
    return job(*steps, **fields)


def test_one_error_is_one_lesson_with_each_fix_and_its_runs(lessons):
    [lesson] = lessons(blocked("reboot"), blocked("sign_in"), blocked("sign_in"))
    assert lesson.when_to_use == '`sell` fails with "the till is locked"'
    assert lesson.content.splitlines()[1:] == [
        "- Run `sign_in()`, then try again (2 runs).",
        "- Run `reboot()`, then try again (1 run).",
    ]


def test_names_that_are_no_tools_share_one_lesson(lessons):
    def misnamed(name):
        error = f"Error: {name} is not a valid tool, try one of [mail.send, mail.reply, mail.find]."
        return job(call(name, {"to": "a"}, error), call(f"mail.{name}", {"to": "a"}))

    [lesson] = lessons(
        misnamed("send"), misnamed("reply"), job(call("nap", {}, "Unknown tool: nap"))
    )
    assert "`mail.send`, not `send`" in lesson.content and "`mail.reply`" in lesson.content


def test_a_step_that_only_failed_runs_took_is_no_fix(lessons):
    smashed = blocked("smash", score=0)
    assert lessons(smashed) == []
    assert "smash" not in lessons(smashed, smashed, blocked("sign_in", score=1))[0].content
    assert "1 more did so and failed" in lessons(smashed, blocked("smash", score=1))[0].content


def test_a_value_that_the_error_states_is_a_fix_however_the_run_ended(lessons):
    assert lessons(job(paying(1, result="Error: 3 is due"), paying(3), score=0))


def test_overriding_a_safeguard_needs_a_run_that_is_known_to_have_succeeded(lessons):
    steps = [call("push", {}, "Error: the remote is ahead"), call("push", {"force": True})]
    assert lessons(job(*steps)) == []
    assert "Set `force` to `true`" in lessons(job(*steps, score=1))[0].content


def test_a_fix_goes_when_newer_runs_try_it_in_vain_and_returns_when_it_works(lessons):
    worked, in_vain = blocked("sign_in"), blocked("sign_in", outcome=None)
    assert lessons(worked, in_vain) and lessons(in_vain, in_vain, worked)
    assert lessons(worked, in_vain, in_vain) == []
    assert lessons(worked, in_vain, in_vain, worked)


def test_runs_count_as_newer_by_their_time_and_not_by_their_arrival(lessons):
    in_vain = blocked("sign_in", outcome=None, time="2025-06-01T00:00:00Z")
    assert lessons(in_vain, in_vain, blocked("sign_in", time="2025-01-01T00:00:00Z")) == []


def test_a_chinese_run_teaches_in_chinese_and_others_get_no_english(lessons):
    [lesson] = lessons(runs.chinese_refund())
    assert lesson.content == "有效的做法：\n- 加上 `reason`（1 次运行）。"
    russian = blocked("sign_in")
    russian["messages"][0] = user("Продайте чайник.")
    assert lessons(russian)[0].content == "✓\n- `sign_in()` → ↻ (×1)"


def test_a_huge_run_gives_a_few_short_lessons(lessons):
    errors = [call(f"do_{n % 40}", {}, "Error: odd" if n % 3 else "ok") for n in range(1_000)]
    found = lessons(job(*errors, *(step for fix in FIXES.values() for step in fix)))
    assert 1 < len(found) <= 8 and all(len(each.content) < 600 for each in found)


def test_a_runs_fixed_errors_are_plain_records():
    parsed = ParsedAttempt(Attempt("s", Trajectory(**blocked("sign_in")), None))
    [fixed] = fixed_errors(parsed)
    assert (fixed.action, fixed.error) == ("sell", "the till is locked")
    assert (fixed.fix, fixed.tools) == ("run `sign_in()`, then try again", ("sign_in",))
    assert fixed.positions == (1, 2, 3, 4, 5, 6) and fixed.error_quote.by_tool
    assert fixed_errors(parsed, failed=True) == []
