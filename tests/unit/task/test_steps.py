import json

import pytest

from memory_ops.models.messages import Message
from memory_ops.traces.commands import command_in
from memory_ops.traces.failures import error_in
from memory_ops.traces.steps import error_class, steps_of


def calling(*calls, role="assistant"):
    return {"role": role, "tool_calls": [{"id": id_, "name": name} for id_, name in calls]}


def result(text, **fields):
    return {"role": "tool", "content": text, **fields}


def paired(*messages):
    steps = steps_of([Message.model_validate(message) for message in messages])
    return [(step.tool, None if step.answered_at is None else step.result) for step in steps]


def test_results_find_their_calls_in_any_order():
    assert paired(
        calling(("1", "a"), ("2", "b")),
        result("B", tool_call_id="2"),
        result("A", tool_call_id="1"),
    ) == [("a", "A"), ("b", "B")]


@pytest.mark.parametrize("call_id", ["same", None])
def test_reused_and_missing_ids_pair_in_order(call_id):
    answers = [result(text, tool_call_id=call_id) for text in "ABC"]
    assert paired(
        calling((call_id, "a"), (call_id, "b")), *answers[:2], calling((call_id, "c")), answers[2]
    ) == [("a", "A"), ("b", "B"), ("c", "C")]


@pytest.mark.parametrize("call_id", ["same", None])
def test_an_unanswered_call_does_not_take_a_later_calls_result(call_id):
    assert paired(
        calling((call_id, "a")),
        {"role": "user", "content": "Stop."},
        calling((call_id, "b")),
        result("B", tool_call_id=call_id),
    ) == [("a", None), ("b", "B")]


def test_a_result_for_an_unknown_call_answers_nothing():
    assert paired(calling(("1", "a")), result("?", tool_call_id="9")) == [("a", None)]


def test_tau2_links_by_id_and_its_user_calls_tools():
    messages = [
        calling(("1", "reboot"), ("2", "check"), role="user"),
        result("Test failed: no signal.", id="2", error=False),
        result("Busy", id="1", error=True),
    ]
    reboot, check = steps_of([Message.model_validate(message) for message in messages])
    assert (reboot.by_user, reboot.error, check.error) == (True, "Busy", None)


TRACEBACK = "Traceback (most recent call last):\n  File \"a.py\", line 1\n    x\nKeyError: 'a'"


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Error: payment method not found", None),
        ("fatal: not a git repository", None),
        ("bash: jq: command not found", None),
        ("ls: cannot access 'x': No such file or directory", None),
        ("sqlite3.OperationalError: no such table: x", None),
        ("ERROR 1064 (42000): You have an error in your SQL syntax", None),
        ("Error executing tool search: boom", None),
        ("HTTP 503 Service Unavailable", None),
        ("404 Not Found", None),
        ("User not found", None),
        ("Permission denied", None),
        ("Request timed out after 30s", None),
        ("错误：订单不存在", None),
        ("查询失败，请稍后重试", None),
        ("余额不足", None),
        (f"starting\n{TRACEBACK}", "KeyError: 'a'"),
        ("To origin\n ! [rejected]\nerror: failed to push\nhint: pull", "error: failed to push"),
        ("I only know London.\n\nFix the errors and try again.", "I only know London."),
        ("1 validation error for Order\nsku\n  Field required", "1 validation error for Order"),
        ("no rule for target\nExit code: 2", "no rule for target"),
        ("<returncode>1</returncode>\n<output>\nbad flag\n</output>", "bad flag"),
        ("..F\n=== 1 failed, 2 passed in 0.1s ===", "=== 1 failed, 2 passed in 0.1s ==="),
        ('{"error": {"code": 7, "message": "quota used up"}}', "quota used up"),
        ('{"success": false, "msg": "库存不足"}', "库存不足"),
        ('{"status": 429, "message": "slow down"}', "slow down"),
        (json.dumps({"exit_code": 1, "stdout": "", "stderr": TRACEBACK}), "KeyError: 'a'"),
    ],
)
def test_failures_are_recognised_with_the_line_that_says_why(text, line):
    assert error_in(text) == (line or text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Error rate: 0.2%",
        "If the build fails, fix the errors and try again.",
        "Errors: 0",
        "Error: none",
        "No errors found.",
        "12 passed, 0 failed",
        "Error handling in Python is done with try and except.",
        "app.py:12: raise ValueError('not found')",
        "2024-05-01 10:00:01 ERROR: disk full\n2024-05-01 10:00:02 INFO: cleaned",
        "error: this line is only a fixture\nExit code: 0",
        "Found 3 issues:\n1. Login failed\n2. Error: timeout",
        "检查完成，没有错误。",
        "错误率：0.1%",
        "成功 10 条，失败：0",
        '{"error": null, "data": 1}',
        '{"errors": [], "ok": true}',
        '{"payment_id": 7, "status": "failed"}',
        '{"product": "lamp", "code": 404}',
        '[{"level": "error", "message": "disk full"}]',
        '{"exit_code": 0, "stderr": "error: harmless"}',
        "[" * 100_000,
    ],
    ids=lambda text: text[:30],
)
def test_talk_of_errors_is_not_a_failure(text):
    assert error_in(text) is None


def test_the_callers_flag_overrules_the_text():
    assert error_in("Error: just a title", is_error=False) is None
    assert error_in("", is_error=True) == "error"


def test_one_error_has_one_class_whatever_its_values():
    first = error_class("Error: seat 14 on AB123 is taken on 2024-05-01 by 'ann'", {"who": "ann"})
    second = error_class("Error: seat 3 on ZX9981 is taken on 2025-01-09 by 'bo'", {"who": "bo"})
    assert first == second == "seat <number> on <id> is taken on <date> by '<value>'"


@pytest.mark.parametrize(
    ("one", "other"),
    [("HTTP 404", "HTTP 500"), ("missing field 'date'", "missing field 'cabin'")],
)
def test_what_tells_errors_apart_stays_in_their_class(one, other):
    assert error_class(one) != error_class(other)


@pytest.mark.parametrize(
    ("tool", "arguments", "text"),
    [
        ("bash", {"command": "cd /srv/x && git commit -m 'Fix it'"}, "git commit -m <value>"),
        ("bash", {"command": "python -m pytest tests/a.py -q"}, "python -m pytest <path> -q"),
        ("shell", {"command": ["bash", "-lc", "cat notes | wc -l"]}, "cat <value> | wc -l"),
        ("bash", {"command": "cat > a.py <<'EOF'\nsecret\nEOF"}, "cat > <path>"),
        ("git", {"args": ["stash", "pop"]}, "git stash pop"),
        ("db", {"query": "select a from t where n='O''Neil'"}, "select a from t where n=?"),
        ("python", {"code": "print(apis.mail.login('ann'))"}, "apis.mail.login(…)"),
        ("search", {"query": "select a good hotel"}, None),
        ("editor", {"command": "view", "path": "a.py"}, None),
    ],
)
def test_a_general_tools_command_loses_its_operands(tool, arguments, text):
    command = command_in(tool, arguments)
    assert (command and command.text) == text


def ran(command, output, is_error=None):
    return error_in(output, is_error, {"command": command})


@pytest.mark.parametrize(
    ("command", "output", "is_error"),
    [
        ("grep -r needle src", "<returncode>1</returncode>\n<output>\n</output>", True),
        ("rg needle", "Process exited with code 1\nOriginal token count: 0\nOutput:\n", True),
        ("pip list | grep -i mysql", "Exit code 1", True),
        ("git grep needle && echo found", "Exit code 1\n", None),
        ("find . -name '*.go' | xargs grep needle", "Exit code 123", True),
        ("grep needle a.txt", '{"exit_code": 1, "stdout": "", "stderr": ""}', None),
        ("diff a.txt b.txt", "Exit code 1\n1c1\n< a\n---\n> b", True),
        ("which jq", "", True),
    ],
)
def test_a_search_with_no_match_is_no_error(command, output, is_error):
    assert error_in(output, is_error) is not None
    assert ran(command, output, is_error) is None


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("grep x gone.txt", "Exit code 2\ngrep: gone.txt: No such file or directory"),
        ("rg x", "Exit code 127\nbash: rg: command not found"),
        ("python a.py && grep x out.txt", f"Exit code 1\n{TRACEBACK}"),
        ("./check.sh", "Exit code 1"),
    ],
)
def test_a_search_that_could_not_run_is_an_error(command, output):
    assert ran(command, output, True)


def test_a_pipe_does_not_hide_a_commands_error():
    assert ran("python a.py 2>&1 | tail -5", TRACEBACK, False) == "KeyError: 'a'"
    assert ran("cat old.log | tail -5", TRACEBACK, False) is None


@pytest.mark.parametrize(
    "output",
    [
        "> shop@1.0.0 test\n> jest\n\n{}\nnpm error code 1\nnpm error path /srv/shop",
        "go build ./...\n{}\nmake: *** [Makefile:4: build] Error 1",
        "Chunk ID: 4f2a\nWall time: 0.1 seconds\nProcess exited with code 1\nOutput:\n{}",
        "==== ERRORS ====\n___ ERROR collecting a.py ___\nE   \x1b[31m{}\x1b[0m\n1 error in 0.1s",
    ],
)
def test_a_commands_error_is_its_cause_and_not_its_runners_summary(output):
    cause = "dial tcp: connection refused"
    assert error_in(output.format(cause), is_error=True) == cause


def test_a_command_after_a_here_document_is_read():
    script = f"cat <<'EOF' > a.py\n{'x = 1; y = 2' * 500}\nEOF\npython a.py"
    assert command_in("bash", {"command": script}).text == "cat > <path>; python <path>"
