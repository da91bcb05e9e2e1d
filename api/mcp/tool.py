"""What a tool is: a description, and a way to ask the gateway's own routes.

So a tool has its route's limits, redaction and permissions, and can't drift from them.
"""

import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import httpx
from mcp import types

from memory_ops.models.errors import RemqError
from memory_ops.models.ids import new_id
from memory_ops.models.refusals import reme_problem_in, unreachable

Arguments = dict[str, Any]


@dataclass(frozen=True)
class Routes:
    http: httpx.AsyncClient
    default_workspace: str

    async def get(self, *segments: str, **params: Any) -> dict[str, Any]:
        return await self._ask(self.http.build_request("GET", _path(segments), params=params))

    async def post(self, *segments: str, body: Arguments, **params: Any) -> dict[str, Any]:
        # With the key, a transport may send the request again without making a second job.
        headers = {"Content-Type": "application/json", "Idempotency-Key": new_id()}
        request = self.http.build_request(
            "POST", _path(segments), params=params, headers=headers, content=json.dumps(body)
        )
        return await self._ask(request)

    async def _ask(self, request: httpx.Request) -> dict[str, Any]:
        try:
            answer = await self.http.send(request)
        except httpx.TransportError as error:
            raise unreachable(error) from error
        if answer.is_success and answer.headers.get("content-type") == "application/json":
            return dict(answer.json())
        problem = reme_problem_in(answer.status_code, answer.content)
        faults = "; ".join(map(str, problem.errors or ()))
        raise RemqError(faults or problem.detail, code=problem.code)


@dataclass(frozen=True)
class Tool:
    listing: types.Tool
    run: Callable[[Routes, Arguments], Awaitable[types.CallToolResult]]


@dataclass(frozen=True)
class Toolset:
    server_name: str
    instructions: str | None
    tools: Mapping[str, Tool]


def text_result(text: str, *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)


def _path(segments: tuple[str, ...]) -> str:
    return "".join("/" + quote(segment, safe="").replace(".", "%2E") for segment in segments)
