"""Streamable HTTP and SSE. The gate has already checked the key, `Host` and `Origin`."""

import asyncio
from typing import Any

import httpx
from mcp.server.lowlevel import Server
from mcp.server.sse import SseServerTransport
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memory_ops.models.caller import Caller, current_caller
from memory_ops.models.errors import RemqError
from memory_ops.models.workspaces import check_name
from memory_ops.settings import Settings

from ..bodies import read_body
from ..gate import LISTENER
from ..observation import Observation
from ..problems import problem_of
from .mount import MESSAGES, SSE
from .server import create_server, readable
from .tool import Routes

_CHECKED_ALREADY = 2**62
"""The SDK's own limit on a body, whose refusal wouldn't name the setting."""


class Transports:
    def __init__(self, routes: ASGIApp, settings: Settings) -> None:
        self._routes, self._settings = Observation(routes), settings
        self._sse: dict[tuple[asyncio.AbstractEventLoop, Caller], SseServerTransport] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        if scope["path"] == SSE and request.method != "GET":
            # Clients that try streamable HTTP first fall back to SSE on this status.
            return await Response(status_code=405, headers={"Allow": "GET"})(scope, receive, send)
        try:
            workspace = check_name(request.query_params.get("workspace", "default"))
            if request.method == "POST":
                body = await read_body(request, self._settings.limits.body_bytes)
                receive = _replaying(await run_in_threadpool(readable, body), receive)
        except RemqError as error:
            return await problem_of(error)(scope, receive, send)
        if scope["path"] == MESSAGES:
            return await self._callers_sse().handle_post_message(scope, receive, send)
        server = self._server_for(scope, workspace)
        if scope["path"] == SSE:
            async with self._callers_sse().connect_sse(scope, receive, send) as (read, write):
                return await server.run(read, write, server.create_initialization_options())
        # A manager for each request needs no lifespan, and belongs to no one event loop.
        manager = StreamableHTTPSessionManager(
            server, json_response=True, stateless=True, max_request_body_size=_CHECKED_ALREADY
        )
        async with manager.run():
            return await manager.handle_request(scope, receive, send)

    def _callers_sse(self) -> SseServerTransport:
        """Each key has sessions of its own, so to any other key they don't exist."""
        owner = (asyncio.get_running_loop(), current_caller.get())
        if owner not in self._sse:
            self._sse[owner] = SseServerTransport(MESSAGES, max_request_body_size=_CHECKED_ALREADY)
        return self._sse[owner]

    def _server_for(self, request: Scope, workspace: str) -> Server[Any]:
        """Its tools act as this request's caller, in whichever task the SDK runs them."""
        caller = current_caller.get()
        inherited = {key: request[key] for key in ("app", LISTENER) if key in request}

        async def as_caller(scope: Any, receive: Receive, send: Send) -> None:
            token = current_caller.set(caller)
            try:
                await self._routes(scope | inherited, receive, send)
            finally:
                current_caller.reset(token)

        http = httpx.AsyncClient(base_url="http://remq", transport=httpx.ASGITransport(as_caller))
        return create_server(self._settings.mcp, Routes(http, workspace))


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread = [body]

    async def replay() -> Message:
        return {"type": "http.request", "body": unread.pop()} if unread else await receive()

    return replay
