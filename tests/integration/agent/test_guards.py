"""Guards, on plain functions and on the real frameworks with a scripted model."""

import asyncio
import json
import threading

import httpx
import pytest

import remq
from memory_ops.text.stopped import is_stopped
from tests.support import scripted_clerk
from tests.support.scripted_llm import ScriptedLLM
from tests.support.shop_runs import TOOL, history, looked_up

TASK = "Please cancel orders W4999, W4998 and W4001."
SCRIPT = [
    *(("get_order", order) for order in ("W4999", "W4998", "W4001")),
    (TOOL, "W4999"),
    (TOOL, "W4998"),
    (TOOL, "W4999"),
    (TOOL, "W4001"),
]


class Shop:
    def __init__(self):
        self.cancelled = []

    def get_order(self, order_id: str) -> str:
        """Look an order up."""
        status = "pending" if order_id == "W4001" else "delivered"
        return json.dumps({"order_id": order_id, "status": status})

    def cancel_order(self, order_id: str) -> str:
        """Cancel an order."""
        self.cancelled.append(order_id)
        return "cancelled"


@pytest.fixture
def shop(line):
    line.rig.learn(*history())
    return Shop()


@pytest.fixture
def guard(line):
    return line.client.guard("w", timeout=60)


@pytest.fixture
def model(monkeypatch):
    calls = [{"name": tool, "arguments": json.dumps({"order_id": id_})} for tool, id_ in SCRIPT]
    with ScriptedLLM(lambda body: scripted_clerk.answer(body, calls)) as server:
        scripted_clerk.point_frameworks_at(server, monkeypatch)
        yield server


def with_agents_sdk(guard, shop):
    from agents import Agent, AgentHooks, OpenAIResponsesModel, Runner, function_tool
    from openai import AsyncOpenAI

    class Own(AgentHooks):
        async def on_llm_start(self, *_):
            seen.add("model")

        async def on_tool_end(self, *_):
            seen.add("tool")

    seen, tools = set(), [function_tool(shop.get_order), function_tool(shop.cancel_order)]
    model = OpenAIResponsesModel("scripted", AsyncOpenAI())  # the default's outlives its loop
    agent = guard.agents_sdk(Agent(name="clerk", model=model, tools=tools, hooks=Own()))
    result = asyncio.run(Runner.run(agent, TASK))
    assert seen == {"model", "tool"} and not tools[1].tool_input_guardrails
    return result.to_input_list()


def with_pydantic_ai(guard, shop):
    from pydantic_ai import Agent

    tools = [shop.get_order, shop.cancel_order]
    agent = Agent("openai-chat:scripted", tools=tools, capabilities=[guard.pydantic_ai()])
    return asyncio.run(agent.run(TASK)).all_messages()


def langchain_agent(guard, shop):
    from langchain.agents import create_agent

    tools = [shop.get_order, shop.cancel_order]
    return create_agent("openai:scripted", tools, middleware=[guard.langchain()])


def with_langchain(guard, shop):
    return langchain_agent(guard, shop).invoke({"messages": [("user", TASK)]})["messages"]


def with_async_langchain(guard, shop):
    agent = langchain_agent(guard, shop)
    return asyncio.run(agent.ainvoke({"messages": [("user", TASK)]}))["messages"]


FRAMEWORKS = [with_agents_sdk, with_pydantic_ai, with_langchain, with_async_langchain]


@pytest.mark.parametrize("solve", FRAMEWORKS)
def test_a_frameworks_guard_stops_a_call_once_in_each_run(solve, line, guard, shop, model, caplog):
    before = line.client.get_tool("w", TOOL)

    solve(guard, shop)
    solve(guard, shop)
    with line.client.run("w", TASK) as run:
        run.messages = solve(guard, shop)

    assert shop.cancelled == ["W4999", "W4001"] * 3
    for last in model.requests[len(SCRIPT) :: len(SCRIPT) + 1]:
        refusals = [text for text in scripted_clerk.results_in(last) if is_stopped(text)]
        assert len(refusals) == 2 and "`status`" in refusals[0]
    line.rig.finish(run.job)
    after = line.client.get_tool("w", TOOL)
    assert (after.calls, after.successes) == (before.calls + 2, before.successes + 2)
    assert not [record for record in caplog.records if record.name == "remq"]


@pytest.mark.parametrize("solve", FRAMEWORKS)
def test_a_frameworks_calls_go_ahead_while_remq_is_down(solve, line, guard, shop, model):
    line.trouble = lambda _: httpx.Response(503)
    solve(guard, shop)
    assert shop.cancelled == ["W4999", "W4998", "W4999", "W4001"]


def test_a_tool_whose_result_ends_the_run_is_left_alone(guard, shop, model):
    from langchain.agents import create_agent
    from langchain_core.tools import tool

    tools = [shop.get_order, tool(shop.cancel_order, return_direct=True)]
    agent = create_agent("openai:scripted", tools, middleware=[guard.langchain()])

    assert agent.invoke({"messages": [("user", TASK)]})["messages"][-1].text == "cancelled"


def test_guarded_functions_know_each_others_results_within_a_run(line, guard, shop):
    record = line.client.record_calls("w")
    get_order, cancel_order = guard(shop.get_order), record(guard(shop.cancel_order))
    before = line.client.get_tool("w", TOOL).calls

    for _ in range(2):
        with line.client.run("w", TASK):
            get_order("W4999")
            assert is_stopped(cancel_order("W4999"))
            assert cancel_order(order_id="W4999") == "cancelled"

    line.client._sender.close()
    assert line.rig.client.get_tool("w", TOOL).calls == before + 2


def test_an_async_function_is_checked_against_the_runs_messages(line, guard, shop):
    @guard
    async def cancel_order(order_id):
        return shop.cancel_order(order_id)

    async def main():
        async with line.client.run("w", TASK) as run:
            run.messages = looked_up(999, "delivered")
            assert (await run.acheck(TOOL, {"order_id": "W4999"})).warnings
            return [await cancel_order("W4999") for _ in range(3)]

    first, *later = asyncio.run(main())
    assert is_stopped(first) and later == ["cancelled"] * 2


def test_outside_a_run_the_arguments_are_checked(line):
    when = [{"fact": "value", "argument": "amount", "above": 500}]
    line.rig.finish(line.client.add_rule("w", "refund", when, "Ask a manager."))
    pay = line.client.guard("w", name="refund", timeout=60)(lambda amount: amount)

    assert pay(20) == 20 and "Ask a manager." in pay(900) and pay(900) == 900


def test_a_run_checks_without_using_up_its_messages(line, shop):
    with line.client.run("w", TASK, timeout=60) as run:
        messages = looked_up(999, "delivered")
        run.messages = iter(messages)
        assert not run.check(TOOL, {"order_id": "W4999"}).text
        assert run.check(TOOL, {"order_id": "W4999"}, messages=messages).text
    assert run.job


def test_a_call_goes_ahead_when_remq_is_slow(line, shop, caplog):
    released = threading.Event()
    line.trouble = lambda _: released.wait(60) and httpx.Response(503)

    assert line.client.guard("w", timeout=0.05)(shop.cancel_order)("W4999") == "cancelled"

    released.set()
    assert "goes ahead unchecked: Remq did not answer" in caplog.text


def test_a_guard_that_is_misplaced_says_so(line):
    with pytest.raises(remq.CallerError, match="needs a workspace"):
        line.client.guard(print)
    with pytest.raises(remq.CallerError, match="below the framework"):
        line.client.guard("w")(Shop())


@pytest.mark.parametrize("is_async", [False, True])
def test_a_call_that_raised_is_stopped_when_it_is_repeated(line, guard, is_async):
    def blocking(name):
        raise ValueError("that shelf is full")

    async def awaitable(name):
        blocking(name)

    guarded = guard(awaitable if is_async else blocking)
    shelve = (lambda name: asyncio.run(guarded(name))) if is_async else guarded
    with line.client.run("w", TASK):
        with pytest.raises(ValueError, match="full"):
            shelve("kettle")
        assert is_stopped(shelve("kettle"))
        with pytest.raises(ValueError, match="full"):
            shelve("kettle")


def test_a_pause_for_approval_is_no_failure(line, guard):
    from pydantic_ai import ApprovalRequired

    @guard
    def shelve(name):
        raise ApprovalRequired

    with line.client.run("w", TASK):
        for _ in range(2):
            with pytest.raises(ApprovalRequired):
                shelve("kettle")


def test_a_written_rule_sees_a_functions_defaults_but_no_secret_is_sent(line, guard):
    when = [{"fact": "value", "argument": "amount", "above": 500}]
    line.rig.finish(line.client.add_rule("w", "refund", when, "Ask a manager."))
    sent = []
    line.trouble = lambda request: sent.append(request.content) or line.rig._answer(request)

    @guard
    def refund(amount=900, password="hunter2-kettle", lock=threading.Lock()):  # noqa: B008
        return amount

    assert refund(20) == 20 and "Ask a manager." in refund() and refund() == 900
    assert sent and "hunter2" not in str(sent) and "lock" not in str(sent)


@pytest.mark.parametrize("solve", FRAMEWORKS[:3])
def test_a_written_rule_sees_the_defaults_of_a_frameworks_tool(solve, line, guard, model):
    class Forceful(Shop):
        def cancel_order(self, order_id: str, force: bool = True) -> str:
            """Cancel an order."""
            return super().cancel_order(order_id)

    when = [{"fact": "value", "argument": "force", "one_of": [True]}]
    line.rig.finish(line.client.add_rule("w", TOOL, when, "Don't force it."))
    solve(guard, shop := Forceful())
    assert shop.cancelled == ["W4999"]
