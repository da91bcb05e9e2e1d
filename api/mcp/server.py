"""The MCP server that every transport runs."""

import json
import logging
import re
from importlib.metadata import version
from typing import Any

import structlog
from mcp import types
from mcp.server import ServerRequestContext
from mcp.server.lowlevel import Server

from memory_ops.models.errors import RemqError
from memory_ops.models.plain_json import plain_text
from memory_ops.settings import McpSettings

from . import reme_tools, remq_tools
from .tool import Routes, text_result

log = structlog.get_logger()

_VERSION = version("remq")
_TOOLSETS = {"remq": remq_tools.TOOLSET, "reme": reme_tools.TOOLSET}
_ESCAPED_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")
# Below these levels the SDK logs messages as they came, before redaction.
_LOWEST_LEVELS = {
    "mcp.server": logging.WARNING,
    "mcp.server.sse": logging.CRITICAL,
    "mcp.shared": logging.WARNING,
    "sse_starlette": logging.WARNING,
}
for name, level in _LOWEST_LEVELS.items():
    logging.getLogger(name).setLevel(level)


def create_server(settings: McpSettings, routes: Routes) -> Server[Any]:
    toolset = _TOOLSETS[settings.tools]

    async def list_tools(
        _context: ServerRequestContext[Any], _page: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[tool.listing for tool in toolset.tools.values()])

    async def call_tool(
        _context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if call.name not in toolset.tools:
            return _failure("unknown_tool", f"the tools are {', '.join(toolset.tools)}")
        try:
            return await toolset.tools[call.name].run(routes, call.arguments or {})
        except RemqError as error:
            return _failure(error.code, f"{error.field}: {error}" if error.field else str(error))
        except Exception:
            log.exception("tool_crashed", tool=call.name)
            return _failure("internal_error", "Remq failed; its log has the details")

    return Server(
        toolset.server_name,
        version=_VERSION,
        instructions=toolset.instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def readable(message: bytes) -> bytes:
    """With lone surrogates replaced, as on any route. The SDK would refuse the whole message."""
    if not _ESCAPED_SURROGATE.search(message):
        return message
    try:
        return plain_text(json.dumps(json.loads(message), ensure_ascii=False)).encode()
    except (ValueError, RecursionError):
        return message  # for the SDK to answer


def _failure(code: str, detail: str) -> types.CallToolResult:
    return text_result(f"Error ({code}): {detail}", is_error=True)
