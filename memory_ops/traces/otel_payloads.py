"""The messages in a model's request or answer, which a span holds as its provider wrote it."""

from typing import Any

from memory_ops.models.dialects.chat import is_answer, is_message
from memory_ops.models.dialects.values import Fields, decoded, dig, fields_of, first, items_of
from memory_ops.traces.chat_logs import system_prompt

_ASKED = ("messages", "contents", "input", "prompt", "prompts", "query", "question")


def asked_in(payload: Any, *, as_text: bool = True) -> list[Any]:
    """With `as_text`, data that holds no messages is what the user said."""
    value = decoded(payload)
    request = fields_of(value)
    given = _flat(value if is_message(value) else first(request, *_ASKED) or value)
    if given and all(map(is_message, given)):
        # LangChain's tracers list the definitions of the tools as messages.
        given = [each for each in given if not dig(each, "content", "function")]
    elif given and all(isinstance(each, str) for each in given):
        given = [{"role": "user", "content": given}]
    else:
        return [{"role": "user", "content": payload}] if value and as_text else []
    system = system_prompt(request)
    return [{"role": "system", "content": system}, *given] if system else given


def said_in(payload: Any, *, as_text: bool = True) -> list[Any]:
    value = decoded(payload)
    answer = fields_of(value)
    if is_answer(answer) or is_message(answer):
        return [value]
    if generations := _flat(answer.get("generations")):
        best = fields_of(generations[0])
        return said_in(best.get("message") or best.get("text"))
    if answer.get("tool_calls") or answer.get("content"):
        return [answer | {"role": "assistant"}]
    inner = first(answer, "messages", "message", "output")
    given = _flat(inner or value)
    if given and all(map(is_message, given)):
        return given
    if given and all(map(_call, given)):
        return [{"role": "assistant", "tool_calls": list(map(_call, given))}]
    if (
        given
        and all(isinstance(each, str) or _is_block(each) for each in given)
        and (not inner or not as_text)
    ):
        return [{"role": "assistant", "content": given}]
    return [{"role": "assistant", "content": payload}] if value and as_text else []


def _flat(value: Any) -> list[Any]:
    """LangChain sends a batch of prompts, which is nearly always of one."""
    items = value if isinstance(value, list) else [value] if value else []
    return items_of(items[0]) if len(items) == 1 and isinstance(items[0], list) else items


def _is_block(value: Any) -> bool:
    return dig(value, "type") in ("text", "thinking", "reasoning", "tool_use", "tool-call")


def _call(value: Any) -> Fields | None:
    call = fields_of(value)
    if not (name := first(call, "tool.name", "tool_name")):
        return None
    arguments = first(call, "tool.args", "input", "args")
    return {"id": call.get("tool_call_id"), "name": name, "arguments": arguments}
