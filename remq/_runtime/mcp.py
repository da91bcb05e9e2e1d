"""`remq mcp`: MCP over stdio, for a data folder or a remote gateway."""

import asyncio
import os
import threading
from collections.abc import Coroutine
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Any, TextIO

import anyio
import httpx

from memory_ops.models.workspaces import check_name
from memory_ops.settings import Settings
from remq._client.drivers import gateway_url, key_header
from remq._runtime.host import Host
from remq._runtime.signals import stop_requests

# Not by way of `wiring`, which every start imports: the SDK is slow to load.
if TYPE_CHECKING:
    from api.mcp.over_stdio import serve_pipes
else:
    from remq.api.mcp.over_stdio import serve_pipes

_TRIES = 3
_TIMEOUT = httpx.Timeout(None, connect=5)  # how long to wait for an answer is the client's choice


def serve_stdio(settings: Settings, workspace: str = "default") -> None:
    """Answer one MCP client until it closes standard input, or SIGTERM comes.

    The tools use the gateway at `settings.url` if there is one, and else the data folder. Call it
    on the main thread. From then on, whatever the process prints goes to standard error.
    """
    check_name(workspace)
    with ExitStack() as stack:
        write = _take_standard_output()
        read = os.fdopen(0, "rb", closefd=False)
        stop = stack.enter_context(stop_requests())
        if settings.url:
            key = key_header(settings.api_key.get_secret_value() if settings.api_key else None)
            http = httpx.AsyncClient(
                base_url=gateway_url(settings.url), headers=key, timeout=_TIMEOUT
            )
        else:
            host = stack.enter_context(closing(Host(settings)))
            if host.service:
                host.service.warm_up()
            http = httpx.AsyncClient(
                base_url="http://remq", transport=_ToHost(host), timeout=_TIMEOUT
            )
        asyncio.run(_until(stop, serve_pipes(settings.mcp, http, workspace, read, write)))


def _take_standard_output() -> TextIO:
    """By its descriptor, so that neither a native library nor a child can write to the client."""
    wire = os.dup(1)
    os.dup2(2, 1)
    return os.fdopen(wire, "w", encoding="utf-8", newline="\n")


async def _until(stop: threading.Event, serving: Coroutine[Any, Any, None]) -> None:
    async def watch() -> None:
        await asyncio.to_thread(stop.wait)
        tasks.cancel_scope.cancel()

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(watch)
        try:
            await serving
        finally:
            stop.set()


class _ToHost(httpx.AsyncHTTPTransport):
    """When the folder's owner exits, even in mid-call, the next owner is asked."""

    def __init__(self, host: Host) -> None:
        super().__init__(uds=str(host.socket), verify=False)
        self._host = host

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        for _ in range(_TRIES - 1):
            try:
                return await super().handle_async_request(request)
            except httpx.TransportError:
                await asyncio.to_thread(self._host.attach)
        return await super().handle_async_request(request)
