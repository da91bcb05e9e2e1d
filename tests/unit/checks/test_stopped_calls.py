"""A call that Remq stopped is no step, however the refusal was logged."""

import json

import pytest

from memory_ops.models.messages import Message
from memory_ops.text.stopped import STOPPED
from memory_ops.traces.failures import error_in
from memory_ops.traces.steps import steps_of

REFUSAL = f'{STOPPED}\n- 5 of 5 such calls failed with "Error: not allowed".'
LOGGED = [
    REFUSAL,
    f"{REFUSAL}\n\nFix the errors and try again.",
    f"<tool_use_error>PreToolUse:Bash hook error: {REFUSAL}</tool_use_error>",
    f"Command blocked by PreToolUse hook: {REFUSAL}. Command: ls",
    json.dumps({"error": f"Tool execution blocked: {REFUSAL}"}),
]


def exchange(call_id, result, is_error=None):
    return [
        Message(role="assistant", tool_calls=[{"id": call_id, "name": "ship", "arguments": {}}]),
        Message(role="tool", tool_call_id=call_id, content=result, is_error=is_error),
    ]


@pytest.mark.parametrize("logged", LOGGED)
def test_a_refusal_is_no_step_and_no_error(logged):
    steps = steps_of([*exchange("a", logged, True), *exchange("b", "Error: no stock")])
    assert [(step.called_at, step.error) for step in steps] == [(2, "Error: no stock")]
    assert error_in(logged, True) is None


def test_a_long_output_that_quotes_a_refusal_is_a_step():
    assert len(steps_of(exchange("a", "a line of the log\n" * 100 + REFUSAL))) == 1
