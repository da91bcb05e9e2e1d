"""mini-swe-agent: a command in a fence, and its output in the next user message."""

import re

from memory_ops.models.dialects.values import Fields, fields_of, time_of, word
from memory_ops.models.messages import Message, ToolCall

_OPENING = re.compile(r"```(?:mswea_bash_command|bash)[ \t\r]*\n|<mswea_bash_command>")
_CLOSING = re.compile(r"\n```|</mswea_bash_command>")
_RETURN_CODE = re.compile(r'<returncode>(-?\d{1,9})<|^\s*\{\s*"returncode": ?(-?\d{1,9})')
_TIMED_OUT = "</command> timed out"


def matches(message: Fields) -> bool:
    """Since version 2, a message has its time and its exit code under `extra`."""
    extra = fields_of(message.get("extra"))
    return word(message.get("role")) == "exit" or bool(extra.keys() & {"returncode", "actions"})


def messages(message: Fields) -> list[Fields]:
    extra = fields_of(message.get("extra"))
    message = message | {"time": message.get("time") or time_of(extra.get("timestamp"))}
    if word(message.get("role")) == "exit":
        return [message | {"role": "tool"}]  # it answers the command that submitted the work
    if type(code := extra.get("returncode")) is int:
        message["is_error"] = code != 0
    return [message]


def writes_commands(messages: list[Message]) -> bool:
    """A fence alone isn't enough: an assistant may show a command to a person."""
    return not any(message.tool_calls for message in messages) and any(
        _return_code(message) is not None
        if message.role == "user"
        else message.role == "assistant" and "mswea_bash_command" in message.content
        for message in messages
    )


def with_calls(messages: list[Message]) -> list[Message]:
    read: list[Message] = []
    for message in messages:
        if message.role == "assistant":
            message = _calling(message)
        elif message.role == "user" and read and read[-1].tool_calls:
            code = _return_code(message)
            failed = message.is_error if code is None else code != 0
            if code is None and _TIMED_OUT in message.content:
                failed = True
            message = message.model_copy(update={"role": "tool", "is_error": failed})
        read.append(message)
    return read


def _calling(message: Message) -> Message:
    # The agent runs nothing from a reply that has several commands.
    said, *fenced = _OPENING.split(message.content)
    if len(fenced) != 1 or not (end := _CLOSING.search(fenced[0])):
        return message
    call = ToolCall(name="bash", arguments={"command": fenced[0][: end.start()].strip()})
    said = (said + fenced[0][end.end() :]).strip()
    return message.model_copy(update={"content": said, "tool_calls": [call]})


def _return_code(message: Message) -> int | None:
    found = _RETURN_CODE.search(message.content[:500])
    return int(found[1] or found[2]) if found else None
