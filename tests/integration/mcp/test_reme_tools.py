import json

import pytest

from tests.integration.mcp.clients import NOTE, QUERY, bearer, over_http, refusal

pytestmark = pytest.mark.anyio

REQUIRED = {
    "retrieve_task_memory": {"query"},
    "retrieve_task_memory_simple": {"query"},
    "retrieve_personal_memory": {"query"},
    "summary_task_memory": {"trajectories"},
    "summary_task_memory_simple": {"trajectories"},
    "summary_personal_memory": {"trajectories"},
    "record_task_memory": {"memory_dicts", "update_utility"},
    "delete_task_memory": {"freq_threshold", "utility_threshold"},
    "add_tool_call_result": {"tool_call_results"},
    "summary_tool_memory": {"tool_names"},
    "retrieve_tool_memory": {"tool_names"},
    "vector_store": {"action"},
}


async def text(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    (block,) = result.content
    assert (result.is_error, result.structured_content) == (False, None), block.text
    return block.text


async def test_remes_clients_find_its_tools_and_its_answers(gateway):
    rig = gateway(mcp={"tools": "reme"})
    rig.note(**NOTE)
    said = [{"messages": [{"role": "user", "content": "I live in Lisbon."}]}]
    async with over_http("sse", rig.url, query="?workspace=home", mode="legacy") as client:
        name = client.server_info.name
        schemas = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        lesson = await text(client, "retrieve_task_memory", query=QUERY, workspace_id="w", top_k=1)
        await text(client, "summary_personal_memory", trajectories=said)
        fact = await text(client, "retrieve_personal_memory", query="Where?", workspace_id="home")
        listed = await text(client, "vector_store", action="list", workspace_id="w")
        unknown = await text(client, "retrieve_tool_memory", tool_names="grep")
        missing = await refusal(client, "retrieve_task_memory")
        no_file = await refusal(client, "vector_store", action="load", path="no-such-folder")

    assert name == "ReMe"
    assert {tool: set(schema["required"]) for tool, schema in schemas.items()} == REQUIRED
    assert all("workspace_id" in schema["properties"] for schema in schemas.values())
    assert "top_k" in schemas["retrieve_task_memory"]["properties"]
    assert NOTE["content"] in lesson and "Lisbon" in fact
    assert [memory["content"] for memory in json.loads(listed)] == [NOTE["content"]]
    assert unknown == "No matching tool memories found"
    assert "query: Field required" in missing and no_file


async def test_remes_tools_are_held_to_the_key(gateway, transport):
    rig = gateway(mcp={"tools": "reme"})
    rig.client._http.headers.update(bearer(rig.client.create_key("root", "admin")))
    key = rig.client.create_key("reader", "read", workspaces=["mine"])
    async with over_http(transport, rig.url, key, "?workspace=mine") as client:
        assert await text(client, "retrieve_task_memory", query=QUERY) == ""
        assert "role admin" in await refusal(client, "vector_store", action="delete")
        theirs = await refusal(client, "retrieve_task_memory", query=QUERY, workspace_id="theirs")

    assert "not for this workspace" in theirs
