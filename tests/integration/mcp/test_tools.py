import json
import logging

import httpx
import jsonschema
import pytest

import remq
from memory_ops.registry import KINDS
from tests.integration.mcp.clients import NOTE, QUERY, answer, over_http, refusal
from tests.support import runs

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_what_is_written_is_recalled_in_its_workspace(gateway, transport, mode):
    rig = gateway()
    async with over_http(transport, rig.url, query="?workspace=ops", mode=mode) as client:
        job = await answer(client, "add_memories", memories=[NOTE])
        found = await client.call_tool("retrieve", {"query": QUERY, "user": None})
        elsewhere = await answer(client, "retrieve", query=QUERY, workspace="团队 a.b?#%")

    assert (job["workspace"], job["status"]) == ("ops", "succeeded")
    assert [memory["id"] for memory in found.structured_content["memories"]] == job["result"][
        "created"
    ]
    assert json.loads(found.content[0].text) == found.structured_content
    assert found.content[0].text.count(NOTE["content"]) == 1
    assert elsewhere["text"] == ""


async def test_every_tool_does_its_work_when_called_as_its_schema_says(gateway):
    rig = gateway()
    run = runs.run(
        runs.user("Install the dependencies"),
        {"role": "assistant", "tool_calls": [{"name": "bash", "arguments": {"command": "make"}}]},
        {"role": "tool", "content": "done"},
    )
    calls = [
        {"tool": tool, "success": tool == "grep", "task": "find a file"} for tool in ("grep", "ls")
    ]
    async with over_http("streamable", rig.url) as client:
        unused = {tool.name: tool for tool in (await client.list_tools()).tools}
        listed = dict(unused)

        async def use(name, **arguments):
            unused.pop(name, None)
            jsonschema.validate(arguments, listed[name].input_schema)
            return await answer(client, name, **arguments)

        jobs = [
            await use("add_memories", memories=[NOTE]),
            await use("add_trajectories", trajectories=[run]),
            await use("add_conversation", user="ana", messages=[runs.user("I live in Lisbon.")]),
            await use("add_tool_calls", calls=calls * 3),
        ]
        ended = [await use("get_job", job_id=job["id"], wait=60) for job in jobs]
        recalled = await use("retrieve", query="Where do I live?", user="ana")
        ranked = await use("recommend", task="find a file")
        await use("report_outcome", retrieval_id=recalled["retrieval_id"], score=1)
        with remq.Client(rig.url) as python:
            python.add_rule("default", "grep", [], "Use ripgrep.", wait=True)
        checked = await use("check_call", call={"tool": "grep", "input": {"pattern": "x"}})

    assert not unused
    assert {job["status"] for job in ended} == {"succeeded"}
    assert "Lisbon" in recalled["text"]
    assert ranked["tools"][0]["tool"] == "grep"
    assert all(hasattr(remq.Client, name) for name in listed)
    assert "$ref" not in json.dumps([tool.input_schema for tool in listed.values()])
    reads = {name for name, tool in listed.items() if tool.annotations.read_only_hint}
    assert reads == {"retrieve", "recommend", "check_call", "get_job"}
    assert [warning["text"] for warning in checked["warnings"]] == ["Use ripgrep."]
    kinds = listed["retrieve"].input_schema["properties"]["kinds"]["items"]["enum"]
    assert kinds == [kind.name for kind in KINDS]


async def test_a_mistake_is_named_and_stores_nothing(gateway):
    rig = gateway(limits={"items": 2, "json_depth": 8})
    deep = {**NOTE, "metadata": json.loads('{"a":' * 9 + "1" + "}" * 9)}
    mistakes = [
        ("retrieve", {"query": QUERY, "top_k": 101}, "limits.top_k"),
        ("retrieve", {"query": QUERY, "topk": 1}, "topk: Extra"),
        ("retrieve", {"query": QUERY, "workspace": "../keys"}, "workspace: a workspace's name"),
        ("retrieve", {"query": QUERY, "workspace": ["w"]}, "workspace: must be text"),
        ("add_memories", {"memories": [{}]}, "when_to_use: Field required; memories[0].content"),
        ("add_memories", {"memories": [NOTE] * 3}, "limits.items"),
        ("add_memories", {"memories": [deep]}, "limits.json_depth"),
        ("get_job", {"job_id": "../keys"}, "job_id: must be"),
        ("get_job", {"job_id": "0" * 32}, "not_found"),
        ("get_job", {"job_id": "0" * 32, "wait": "long"}, "wait: "),
        ("forget", {}, "the tools are retrieve, "),
    ]
    async with over_http("streamable", rig.url) as client:
        for tool, arguments, expected in mistakes:
            assert expected in await refusal(client, tool, **arguments)

    assert rig.client.list_jobs().total == 0


def test_text_is_cleaned_and_a_body_past_the_limit_is_refused(gateway):
    rig = gateway(limits={"body_bytes": 1_000})

    def write(content):
        params = {"name": "add_memories", "arguments": {"memories": [NOTE | {"content": content}]}}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        headers = {"Content-Type": "application/json", "Accept": "application/json"}
        return rig.http.post("/mcp", content=json.dumps(message), headers=headers)

    assert not write("half \ud83d, whole 😀, nul \x00").json()["result"]["isError"]
    too_large = write("x" * 1_000)

    assert [m.content for m in rig.memories("default")] == ["half \ufffd, whole 😀, nul \ufffd"]
    assert too_large.status_code == 413 and "limits.body_bytes" in too_large.text


async def test_a_secret_is_neither_stored_nor_logged(gateway, transport, caplog):
    rig, secret = gateway(), "Zq81hunter2Zq81"
    caplog.set_level(logging.DEBUG)
    async with over_http(transport, rig.url) as client:
        await answer(client, "add_memories", memories=[NOTE | {"content": f"password={secret}"}])

    assert secret not in rig.memories("default")[0].content
    by_the_server = [r.getMessage() for r in caplog.records if r.threadName != "MainThread"]
    assert by_the_server and secret not in str(by_the_server)


async def test_a_crash_is_an_error_and_the_session_goes_on(gateway, transport, monkeypatch):
    rig = gateway()
    async with over_http(transport, rig.url) as client:
        with monkeypatch.context() as patch:
            patch.setattr("memory_ops.kinds.tool.recommend.recommend", lambda *_: 1 / 0)
            assert "internal_error" in await refusal(client, "recommend", task="search")
        assert await answer(client, "recommend", task="search") == {"tools": []}


async def test_one_app_answers_on_two_event_loops_at_once(gateway, listen, transport):
    rig = gateway()
    async with over_http(transport, rig.url) as one, over_http(transport, listen(rig)) as other:
        await answer(one, "add_memories", memories=[NOTE])
        assert NOTE["content"] in (await answer(other, "retrieve", query=QUERY))["text"]


def test_a_client_that_tries_the_wrong_method_is_told_so(gateway):
    url = gateway().url

    assert httpx.post(f"{url}/sse", json={}, timeout=90).status_code == 405
    assert httpx.get(f"{url}/mcp").status_code == 405
