"""The official MCP client, on each transport."""

import os
import sys
from contextlib import asynccontextmanager

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

NOTE = {"when_to_use": "Deploying the billing service", "content": "Run the migrations first."}
QUERY = "How do I deploy the billing service?"


def bearer(key):
    return {"Authorization": f"Bearer {key.secret}"} if key else {}


@asynccontextmanager
async def over_http(transport, url, key=None, query="", **options):
    async with httpx2.AsyncClient(headers=bearer(key), timeout=90, verify=False) as http:
        if transport == "sse":
            streams = sse_client(f"{url}/sse{query}", bearer(key), timeout=90)
        else:
            streams = streamable_http_client(f"{url}/mcp{query}", http_client=http)
        async with Client(streams, **options) as client:
            yield client


def over_stdio(*arguments, **environment):
    command = ["-m", "remq", "mcp", *arguments]
    env = {**os.environ, **environment}
    return Client(StdioServerParameters(command=sys.executable, args=command, env=env))


async def answer(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error, result.content
    return result.content[0].text
