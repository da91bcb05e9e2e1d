import json
import subprocess
import sys
from contextlib import AsyncExitStack

import pytest

from tests.integration.mcp.clients import NOTE, QUERY, answer, bearer, over_stdio, refusal

pytestmark = pytest.mark.anyio


def exchange(process, method, params):
    message = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
    print(json.dumps(message), file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())["result"]


async def test_two_clients_share_a_folder_and_the_second_outlives_the_first():
    """The first is driven line by line, to see all that it prints, and how it ends."""
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    note = NOTE | {"content": "Run the migrations first \ud83d"}
    async with AsyncExitStack() as stack:
        first = stack.enter_context(
            subprocess.Popen(
                [sys.executable, "-m", "remq", "mcp", "-w", "ops"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        )
        stack.callback(first.terminate)
        exchange(first, "initialize", hello)
        second = await stack.enter_async_context(over_stdio("-w", "ops"))

        exchange(first, "tools/call", {"name": "add_memories", "arguments": {"memories": [note]}})
        assert "migrations first \ufffd" in (await answer(second, "retrieve", query=QUERY))["text"]

        first.terminate()  # its input is still open
        assert (first.wait(90), first.stdout.read()) == (0, "")

        later = {"when_to_use": "Rotating the mail certificate", "content": "Reload postfix after."}
        job = await answer(second, "add_memories", memories=[later])
        assert (job["workspace"], job["status"]) == ("ops", "succeeded")
        assert "migrations first" in (await answer(second, "retrieve", query=QUERY))["text"]


async def test_a_remote_gateway_is_used_with_the_key_and_no_data_folder(gateway, tmp_path):
    rig = gateway()
    rig.note(**NOTE)
    rig.client._http.headers.update(bearer(rig.client.create_key("root", "admin")))
    key = rig.client.create_key("reader", "read")
    environment = {"REMQ_API_KEY": key.secret, "REMQ_DATA_DIR": str(tmp_path / "unused")}

    async with over_stdio("--url", rig.url, "-w", "w", **environment) as client:
        assert NOTE["content"] in (await answer(client, "retrieve", query=QUERY))["text"]
        assert "role write" in await refusal(client, "add_memories", memories=[NOTE])

    assert not (tmp_path / "unused").exists()


def test_a_gateway_starts_without_loading_the_sdk():
    probe = "import sys, remq._runtime.gateway; sys.exit('mcp' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", probe]).returncode == 0
