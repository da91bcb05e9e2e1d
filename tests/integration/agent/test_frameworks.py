"""The examples, and the decorator as the real frameworks see it."""

import asyncio
import json
import os
import runpy
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

import remq
from tests.support import scripted_clerk
from tests.support.processes import Processes
from tests.support.programs import conda_programs
from tests.support.scripted_llm import ScriptedLLM

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture
def model(monkeypatch):
    with ScriptedLLM(scripted_clerk.answer) as server:
        scripted_clerk.point_frameworks_at(server, monkeypatch)
        yield server


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    with Processes(tmp_path_factory.mktemp("gateway")) as processes:
        yield processes.serve()


@pytest.mark.parametrize("name", ["openai", "agents_sdk", "langgraph", "pydantic_ai"])
def test_an_examples_second_prompt_holds_what_its_first_run_taught(
    name, model, monkeypatch, caplog, capsys
):
    monkeypatch.syspath_prepend(EXAMPLES)

    runpy.run_path(str(EXAMPLES / f"with_{name}.py"), run_name="__main__")

    first, second = (json.dumps(body) for body in model.requests[::3])
    for taught in ("a not-found error", "FROM sales"):
        assert taught not in first and taught in second
    assert capsys.readouterr().out.count("Answer: 3") == 2
    assert [record.message for record in caplog.records if record.name == "remq"] == []
    with remq.Remq() as memory:
        tool = memory.get_tool("shop", "run_sql")
        assert (tool.calls, tool.successes) == (4, 2)
        assert [source.score for source in memory.list_sources("shop").items] == [1, 1]


def snippet(program, package, version, file, gateway):
    path = os.environ["PATH"]
    if not shutil.which(program):
        path += f"{os.pathsep}{conda_programs(package, version)}"
    command = ["sh" if file.endswith(".sh") else program, EXAMPLES / file]
    environment = {"PATH": path, "REMQ_URL": gateway.url}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_curl_snippet_reads_back_what_it_taught(gateway):
    job, recalled = map(
        json.loads, snippet("curl", "curl", "8", "with_curl.sh", gateway).splitlines()
    )

    assert job["status"] == "succeeded"
    assert "refund_order" in recalled["text"]


def test_the_node_snippets_second_prompt_holds_what_its_first_run_taught(gateway):
    _, first, second = snippet("node", "nodejs", "22", "with_node.mjs", gateway).split("== Prompt")

    assert "run_migrations" not in first and "run_migrations" in second


@dataclass
class Account:
    password: str


def lookup_with(context_type):
    async def run_sql(context: context_type, sql: "str", tags: "list[Path] | None" = None) -> str:
        """Run a query.

        Args:
            sql: The statement.
        """
        return "Error: no such table"

    return run_sql


def test_frameworks_see_the_same_schema_with_the_decorator(line):
    from agents import RunContextWrapper, function_tool
    from langchain_core.runnables import RunnableConfig
    from langchain_core.tools import tool
    from pydantic_ai import RunContext, Tool

    for context_type, schema_of in (
        (RunContextWrapper[Account], lambda f: function_tool(f).params_json_schema),
        (RunnableConfig, lambda f: tool(f).tool_call_schema.model_json_schema()),
        (RunContext[Account], lambda f: Tool(f).tool_def.parameters_json_schema),
    ):
        function = lookup_with(context_type)
        schema = schema_of(line.client.record_calls("w")(function))
        assert schema == schema_of(function)
        assert list(schema["properties"]) == ["sql", "tags"]


def test_a_frameworks_context_is_not_recorded_and_its_run_items_are_messages(line, model):
    from agents import Agent, OpenAIResponsesModel, RunContextWrapper, Runner, function_tool
    from openai import AsyncOpenAI

    function = lookup_with(RunContextWrapper[Account])
    tool = function_tool(line.client.record_calls("calls")(function))
    # The SDK's shared client belongs to the event loop that used it first.
    llm = OpenAIResponsesModel("scripted", AsyncOpenAI())
    agent = Agent(name="clerk", model=llm, tools=[tool])

    with line.client.run("w", "Count") as run:
        result = asyncio.run(Runner.run(agent, "Count", context=Account("hunter2")))
        run.messages = [{"role": "user", "content": "Count"}, *result.new_items]
    line.settle()

    [error] = line.rig.client.get_tool("calls", "run_sql").errors
    assert "sql" in error.examples[0].input and "context" not in error.examples[0].input
    assert line.rig.client.get_tool("w", "run_sql").calls == 2
