import asyncio
import os
import sys

import httpx
import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from remq._cli.app import main
from tests.support import runs
from tests.support.processes import Process
from tests.support.reme_way import flow_variables, like_a_reme_user, write_dotenv  # noqa: F401
from tests.support.servers import free_port

QUESTION = {"workspace_id": "w", "query": "refund an order"}


async def recall_over(transport):
    async with transport as (read, write, *_), ClientSession(read, write) as session:
        await session.initialize()
        return (await session.call_tool("retrieve_task_memory", QUESTION)).content[0].text


def test_remes_command_line_serves_http_and_every_mcp_transport(llm_server, tmp_path):
    write_dotenv(tmp_path, flow_variables(llm_server.base_url))
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    common = [
        "llm.default.model_name=M",
        "embedding_model.default.model_name=E",
        "vector_store.default.backend=local",
    ]
    stdio = StdioServerParameters(
        command=sys.executable,
        args=["-m", "remq", "backend=mcp", "mcp.transport=stdio", "enable_logo=false", *common],
        env=dict(os.environ),
    )
    service = Process(["backend=http", f"http.port={port}", *common], None, tmp_path / "log")
    try:
        service.wait_until(lambda: httpx.get(f"{url}/health").is_success)
        body = {"workspace_id": "w", "trajectories": [runs.refund()]}
        assert httpx.post(f"{url}/summary_task_memory", json=body, timeout=60).json()["success"]

        assert "refund_order" in asyncio.run(recall_over(sse_client(f"{url}/sse")))
        assert "refund_order" in asyncio.run(recall_over(streamable_http_client(f"{url}/mcp")))
        with (tmp_path / "stdio.log").open("w") as log:
            assert "refund_order" in asyncio.run(recall_over(stdio_client(stdio, log)))
        assert service.stop() == 0
    finally:
        service.clean_up()

    assert {request["model"] for request in llm_server.requests} == {"M", "E"}
    assert "warning: listening on 127.0.0.1 only" in service.log
    assert f"data in {tmp_path}/local_vector_store/remq_data; LLM: M" in service.log
    assert "warning: no effect from enable_logo" in (tmp_path / "stdio.log").read_text()


@pytest.mark.parametrize(
    ("mcp_version", "argument", "remedy"),
    [("2.4.1", "mcp.host=0.0.0.0", "open_to_network"), ("1.30.0", "mcp.transport=sse", "Upgrade")],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_refused_start_names_its_remedy(monkeypatch, capsys, mcp_version, argument, remedy):
    monkeypatch.setattr("remq.api.mcp.sdk_version.version", lambda _: mcp_version)
    monkeypatch.setattr("remq.reme._serve.log_to_stderr", lambda level: None)
    monkeypatch.setattr(sys, "argv", ["remq", "backend=mcp", "mcp.port=0", argument])

    with pytest.raises(SystemExit, match="2"):
        main()

    assert remedy in capsys.readouterr().err
