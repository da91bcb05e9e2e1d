"""From a framework's own message objects to Remq's messages."""

from collections.abc import Iterable
from typing import Any

from memory_ops.models.dialects.chat import read_chat
from memory_ops.models.messages import Message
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
