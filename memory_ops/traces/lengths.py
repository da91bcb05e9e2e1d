"""Refusing a run that is too long before a model is built for each of its messages."""

from collections.abc import Iterator
from typing import Any

from memory_ops.models.dialects.chat import is_message
from memory_ops.models.errors import CallerError

# Where the formats keep what becomes messages and calls, and what those lists stand in.
_LISTS = {"messages", "traj", "conversations", "history", "trajectory", "steps", "input", "output"}
_LISTS |= {"contents", "events", "raw_messages"}
_AROUND = {"trajectories", "simulations", "samples", "subagent_trajectories", "request", "response"}


def check_lengths(value: Any, most: int, slack: int = 1) -> None:
    """`value` is parsed JSON, which may hold runs in any format."""
    for field, items in _lists(value, ""):
        if len(items) > most * slack:
            problem = f"at most {most:,} messages (limits.messages)"
            raise CallerError(problem, code="too_many_messages", field=field.lstrip("."))


def _lists(value: Any, field: str) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(value, dict):
        for key in sorted(value.keys() & _AROUND):
            yield from _lists(value[key], f"{field}.{key}")
        for key in sorted(value.keys() & _LISTS):
            yield from _messages(value[key], f"{field}.{key}")
    elif isinstance(value, list) and value and is_message(value[0]):
        yield from _messages(value, field or "messages")
    elif isinstance(value, list):
        for position, item in enumerate(value):
            yield from _lists(item, f"{field}[{position}]")


def _messages(value: Any, field: str) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(value, list):
        yield field, value
        for position, message in enumerate(value):
            if isinstance(message, dict) and isinstance(calls := message.get("tool_calls"), list):
                yield f"{field}[{position}].tool_calls", calls
