"""ReMe's tools: one for each of its flows, with the route's `answer` as one block of text."""

import json
from typing import Any

from mcp import types

from memory_ops.compat.answers import Envelope
from memory_ops.compat.flows import FLOWS, Flow
from memory_ops.compat.requests import StoreAction, ToolCalls, Tools

from .schemas import FOR_PROGRAMS, input_schema
from .tool import Arguments, Routes, Tool, Toolset, text_result

# ReMe's tool flows give these as plain answers, and its clients expect no error.
_PLAIN_ANSWERS = ("no_valid_calls", "not_found", "invalid_request")


def _tool(name: str, flow: Flow[Any]) -> Tool:
    async def run(routes: Routes, arguments: Arguments) -> types.CallToolResult:
        if arguments.get("workspace_id") in (None, ""):
            arguments = arguments | {"workspace_id": routes.default_workspace}
        envelope = Envelope.model_validate(await routes.post(name, body=arguments))
        if not envelope.success:
            plain = envelope.metadata["error"]["code"] in _PLAIN_ANSWERS
            about_tools = issubclass(flow.request, Tools | ToolCalls)
            return text_result(envelope.answer, is_error=not (plain and about_tools))
        if outcome := envelope.metadata.get("action_result"):  # or `list` would show nothing
            return text_result(json.dumps(outcome, ensure_ascii=False))
        return text_result(envelope.answer)

    schema = input_schema(flow.request, without=(*FOR_PROGRAMS, "wait"))
    del schema["properties"]["workspace_id"]["default"]  # each client has its own
    if "query" in schema["properties"]:
        schema["required"] = ["query"]
    erases = flow.request is StoreAction
    hints = types.ToolAnnotations(
        read_only_hint=flow.role == "read" and not erases,
        destructive_hint=erases or name == "delete_task_memory",
        open_world_hint=False,
    )
    listing = types.Tool(
        name=name, description=flow.description, input_schema=schema, annotations=hints
    )
    return Tool(listing, run)


TOOLSET = Toolset("ReMe", None, {name: _tool(name, flow) for name, flow in FLOWS.items()})
