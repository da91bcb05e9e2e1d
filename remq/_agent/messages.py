"""From a framework's own messages and tools to Remq's."""

import inspect
from collections.abc import Iterable
from typing import Any

from memory_ops.models.dialects.chat import read_chat
from memory_ops.models.messages import Message
from memory_ops.models.tool_definitions import ToolDefinition, definitions_in
from remq._agent.snapshot import snapshot

_MESSAGE_CHARS = 4_000_000


def read_messages(given: Iterable[Any], recalled: str) -> list[Message]:
    """Without the `recalled` block, or Remq would take its own words for new evidence."""
    plain: list[Any] = []
    for message in given:
        # An Agents SDK run item also holds its whole agent.
        as_input = getattr(message, "to_input_item", None)
        plain.append(snapshot(as_input() if as_input else message, _MESSAGE_CHARS))
    return [
        message.model_copy(update={"content": message.content.replace(recalled, "")})
        for message in read_chat(plain).messages
    ]


def read_tools(given: Iterable[Any]) -> list[ToolDefinition]:
    """A framework may take a plain function for a tool."""
    return definitions_in([_plain_tool(tool) for tool in given])


def _plain_tool(tool: Any) -> Any:
    if inspect.isroutine(tool):
        names: dict[str, Any] = {name: {} for name in inspect.signature(tool).parameters}
        about = {"description": inspect.getdoc(tool), "parameters": {"properties": names}}
        return {"name": tool.__name__, **about}
    plain = snapshot(tool, _MESSAGE_CHARS)
    return plain if isinstance(plain, dict) or isinstance(tool, str) else None
