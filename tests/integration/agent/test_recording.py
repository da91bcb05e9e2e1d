import asyncio
import inspect
import json
import subprocess
import sys
import threading
from dataclasses import dataclass, field
from datetime import date
from typing import get_type_hints

import httpx
import pytest
from pydantic import BaseModel, SecretStr

import remq
from remq._agent.snapshot import snapshot
from tests.support import runs
from tests.support.rig import eventually


def get_order(order_id: str, verbose: bool = False) -> "dict[str, str]":
    """Look an order up."""
    if order_id == "gone":
        raise LookupError("no such order")
    return {"order_id": order_id}


def statistics(line, tool="get_order"):
    line.settle()
    return line.rig.client.get_tool("w", tool)


def test_a_tool_keeps_its_looks_its_result_and_its_exception(line):
    recorded = line.client.record_calls("w")(get_order)

    assert recorded("A1") == {"order_id": "A1"}
    with pytest.raises(LookupError, match="no such order"):
        recorded(order_id="gone")
    with pytest.raises(TypeError, match="order_id"):
        recorded()

    for looks in (inspect.signature, inspect.getdoc, get_type_hints, inspect.iscoroutinefunction):
        assert looks(recorded) == looks(get_order)
    tool = statistics(line)
    assert (tool.calls, tool.successes, tool.seconds.count) == (3, 1, 3)
    examples = {error.examples[0].output: error.examples[0].input for error in tool.errors}
    assert examples["LookupError: no such order"] == {"order_id": "gone"}


def test_an_async_method_is_recorded_and_an_error_that_it_returns_is_a_failure(line):
    class Shop:
        @line.client.record_calls("w", name="search")
        async def find(self, words, **filters):
            words.clear()
            return "Error: the index is closed"

    assert inspect.iscoroutinefunction(Shop.find)
    assert asyncio.run(Shop().find(["mug"], colour="red")) == "Error: the index is closed"

    [error] = statistics(line, "search").errors
    assert error.examples[0].input == {"words": ["mug"], "colour": "red"}


def test_values_that_are_not_json_are_neither_used_up_nor_shown():
    class Login(BaseModel):
        name: str
        password: SecretStr

    @dataclass
    class Query:
        day: date
        token: str = field(repr=False)

    rows, loop = iter([1, 2]), []
    loop += [loop] * 50
    given = [rows, Login(name="a", password="b"), Query(date(2025, 1, 2), "c"), {1: float("nan")}]

    assert snapshot([*given, b"\xff", "\ud800"], 1_000) == [
        "<list_iterator>",
        {"name": "a", "password": "<SecretStr>"},
        {"day": "2025-01-02"},
        {"1": "nan"},
        "<bytes>",
        "\ufffd",
    ]
    assert list(rows) == [1, 2]
    for large in (loop, "x" * 10**6, list(range(10**5))):
        assert len(json.dumps(snapshot(large, 20_000))) < 40_000


def test_a_value_that_cannot_be_looked_at_does_not_reach_the_tool(line, caplog):
    class Touchy(dict):
        def items(self):
            raise RuntimeError

    value = Touchy()

    assert line.client.record_calls("w")(lambda given: given)(value) is value
    assert "could not record" in caplog.text


def test_a_call_counts_once_whether_or_not_the_runs_messages_show_it(line):
    recorded = line.client.record_calls("w")(get_order)

    with line.client.run("w", "Check my orders") as run:
        recorded("not shown")
        with pytest.raises(LookupError):
            recorded("gone")
        thread = threading.Thread(target=recorded, args=["A1", True])  # it inherits no context
        thread.start()
        thread.join()
        run.messages = [
            runs.user("Check my orders"),
            *runs.call("get_order", {"order_id": "A1"}),
            *runs.call("get_order", {"order_id": "gone"}, "Please try again."),
        ]
    recorded("after the run")

    tool = statistics(line)
    assert (tool.calls, tool.successes, tool.seconds.count) == (4, 3, 4)


def test_runs_side_by_side_keep_their_own_calls(line):
    recorded = line.client.record_calls("w")(get_order)

    async def agent(user, shown, both_called):
        async with line.client.run("w", "Check my order", user=user) as run:
            await asyncio.to_thread(recorded, "A1")
            await both_called.wait()
            if shown:
                run.messages = [runs.user("Check"), *runs.call("get_order", {"order_id": "A1"})]

    async def main():
        barrier = asyncio.Barrier(2)
        await asyncio.gather(agent("ann", True, barrier), agent("bob", False, barrier))

    sent = []
    line.trouble = lambda request: (
        sent.append(json.loads(request.read())) or line.rig._answer(request)
    )
    asyncio.run(main())

    assert statistics(line).calls == 2
    calls = [call for body in sent for call in body.get("calls", [])]
    assert sorted((call["user"], call["task"]) for call in calls) == [
        ("ann", "Check my order"),
        ("bob", "Check my order"),
    ]


def test_calls_whose_answer_was_lost_count_once(line):
    def lose_the_answer(request):
        line.rig._answer(request)
        line.trouble = None
        raise httpx.ReadError("reset")

    line.trouble = lose_the_answer
    line.client.record_calls("w")(get_order)("A1")
    eventually(lambda: len(line.paths) == 2)

    assert statistics(line).calls == 1


def test_calls_are_sent_when_the_program_ends(make_rig):
    program = "import remq; remq.Remq().record_calls('w', name='add')(lambda a, b: a + b)(1, 2)"

    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)

    assert (done.returncode, done.stderr) == (0, "")
    assert make_rig().client.get_tool("w", "add").calls == 1


def test_a_misplaced_decorator_says_where_it_belongs(line):
    with pytest.raises(remq.CallerError, match="needs a workspace"):
        line.client.record_calls(get_order)
    with pytest.raises(remq.CallerError, match="below the framework's"):
        line.client.record_calls("w")(object())
    with pytest.raises(remq.CallerError, match="generator"):
        line.client.record_calls("w")(lambda: (yield))


@pytest.mark.parametrize("decorated", [True, False])
def test_a_chat_that_repeats_its_history_counts_each_call_once(line, decorated):
    tool = line.client.record_calls("w")(get_order) if decorated else get_order
    history = []

    for order in ("A1", "A2", "A1", "A3", "A1"):
        with line.client.run("w", asked := f"Where is order {order}?", user="ann") as run:
            step = runs.call("get_order", {"order_id": order}, tool(order))
            history += [runs.user(asked), *step, runs.agent("On its way.")]
            run.messages, run.score = [runs.system(f"Be kind. {run.text}"), *history], 1
        line.rig.finish(run.job)

    assert statistics(line).calls == 5


def test_a_call_whose_values_a_framework_converted_counts_once(line):
    recorded = line.client.record_calls("w", name="book")(lambda day, seats: object())

    with line.client.run("w", "Book it") as run:
        recorded(date(2025, 1, 2), 2)
        shown = runs.call("book", {"day": "2 Jan 2025", "seats": "2"}, "Booking(id=7)")
        run.messages = [runs.user("Book it"), *shown]

    assert statistics(line, "book").calls == 1


def test_a_run_may_make_any_number_of_calls(line):
    recorded = line.client.record_calls("w")(get_order)

    with line.client.run("w", "Check every order"):
        for number in range(1_050):
            recorded(number)

    assert statistics(line).calls == 1_050
