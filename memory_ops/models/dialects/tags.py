"""Calls and results written as tags in the text, as Hermes, Qwen, Llama and OpenHands do."""

import re
from contextlib import suppress

from pydantic import ValidationError

from memory_ops.models.dialects.values import Fields, as_text, decoded
from memory_ops.models.messages import Message, ToolCall, object_in

_START, _END = "<tool_response>", "</tool_response>"
_FUNCTION = re.compile(r"<function=([^<>\n]{1,200})>")
_BARE_FUNCTION = re.compile(r"^(?=<function=)", re.M)
_EXECUTED = re.compile(r"\s*EXECUTION RESULT of \[([^\]\n]{1,200})\]:\n?")
_PARAMETER = re.compile(r"<parameter=([^<>\n]{1,200})>")


def with_calls(messages: list[Message]) -> list[Message]:
    """The calls taken out of the text, and a message for each of their results."""
    read: list[Message] = []
    waiting = False
    for message in messages:
        if message.role == "assistant":
            read.append(message if message.tool_calls else _calling(message))
            waiting = bool(read[-1].tool_calls)
        elif waiting and not message.tool_call_id and _is_response(message):
            pieces = message.content.strip().removesuffix(_END).split(_END)
            read += [_result(message, each.strip().removeprefix(_START).strip()) for each in pieces]
        elif waiting and message.role == "user" and (ran := _EXECUTED.match(message.content)):
            result = {"role": "tool", "name": ran[1], "content": message.content[ran.end() :]}
            read.append(message.model_copy(update=result))
        else:
            read.append(message)
    return read


def _calling(message: Message) -> Message:
    said, *tagged = message.content.split("<tool_call>")
    opening, closing = "<tool_call>", "</tool_call>"
    # Inside a fence, it is only shown.
    if (
        not tagged
        and "<function=" in said
        and said.partition("<function=")[0].count("```") % 2 == 0
    ):
        (said, *tagged), opening, closing = _BARE_FUNCTION.split(said), "", "</function>"
    calls = []
    for piece in tagged:
        inside, _, after = piece.partition(closing)
        with suppress(ValidationError):
            calls.append(ToolCall.model_validate(_call_in(inside)))
            said += after
            continue
        said += opening + piece
    if not calls:
        return message
    return message.model_copy(update={"content": said.strip(), "tool_calls": calls})


def _call_in(text: str) -> Fields | None:
    # Some data sets escape the line breaks around a call twice.
    text = text.strip().removeprefix("\\n").removesuffix("\\n")
    if not (function := _FUNCTION.match(text)):
        return object_in(text)
    _, *pieces = _PARAMETER.split(text)
    if not pieces and (arguments := object_in(text[function.end() :].strip())):
        return {"name": function[1], "arguments": arguments}
    values = (piece.partition("</parameter>")[0].strip("\n") for piece in pieces[1::2])
    return {"name": function[1], "arguments": dict(zip(pieces[::2], values, strict=True))}


def _is_response(message: Message) -> bool:
    if message.role == "tool":
        return _END in message.content
    return message.role == "user" and message.content.lstrip().startswith(_START)


def _result(message: Message, text: str) -> Message:
    fields = {"role": "tool", "content": text}
    body = decoded(text)
    if isinstance(body, dict) and body.keys() - {"tool_call_id"} == {"name", "content"}:
        fields["name"] = str(body["name"])
        fields["content"] = as_text(body["content"])
    return message.model_copy(update=fields)
