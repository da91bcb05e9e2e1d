"""A list of messages under some key, or a request to a model with its answer."""

from typing import Any

from memory_ops.models.dialects.chat import (
    ADK,
    CHAT,
    OPENCODE,
    Chat,
    is_answer,
    is_message,
    read_chat,
    says_nothing,
)
from memory_ops.models.dialects.values import (
    Fields,
    decoded,
    dig,
    fields_of,
    first,
    items_of,
    within,
)
from memory_ops.models.messages import Message
from memory_ops.models.tool_definitions import definitions_in
from memory_ops.traces.trace import Exchange, Trace, chat_in

_SURE_KEYS = ("messages", "conversations")
_LIKELY_KEYS = (
    "conversation",
    "input",
    "items",
    "trajectory",
    "history",
    "chat_history",
    "data",
    "contents",
    "events",
)
# An API's log, NeMo Gym, a batch file, and LangGraph's snapshots and checkpoints.
_WRAPPERS = ("request", "responses_create_params", "body", "values", "channel_values")


def matches(record: Fields) -> bool:
    return _find(record) is not None


def traces(record: Fields) -> list[Trace]:
    path, request, key = _find(record) or ((), record, "messages")
    with within(*path):
        if key == "input" and isinstance(request[key], str) and not _are_messages(request[key]):
            chat = Chat([Message(role="user", content=request[key])], CHAT)
        else:
            chat = chat_in(request, key)
        messages = chat.messages
        if not any(message.role == "system" for message in messages):
            messages = _system(request) + messages
    answer = _answer(record, key)
    with within("response"):
        reply = read_chat([answer] if answer else [])
    if messages and reply.messages and messages[-1].role == "assistant":
        # Some loggers append the reply to the request's messages as well.
        last, said = messages[-1], reply.messages[-1]
        if (last.content, last.tool_calls) == (said.content, said.tool_calls):
            reply = Chat([], reply.dialect)
    name = reply.dialect if chat.dialect == CHAT else chat.dialect
    fields = {"time": first(answer, "created_at", "created")}
    offered = first(request, "tools", "functions") or dig(request, "config", "tools")
    fields["tools"] = definitions_in(offered or dig(request, "tool_config", "tools")) or None
    if name == OPENCODE:
        fields["run_id"] = dig(record, "info", "id")
    elif name == ADK:
        # A session's id is its app's to choose, and is often the same in every example.
        is_unique = len(str(record.get("id"))) >= 32
        fields |= {"run_id": record["id"] if is_unique else None, "user": record.get("user_id")}
    exchange = Exchange(answer.get("id"), request.get("previous_response_id"))
    is_exchange = answer or "model" in request
    return [Trace(name, messages + reply.messages, fields, exchange if is_exchange else None)]


def _find(record: Fields) -> tuple[tuple[str, ...], Fields, str] | None:
    """The way to the object that holds the messages, that object, and their key."""
    # For a model that can't call tools, OpenHands logs the calls before it makes text of them.
    if "messages" in record and _are_messages(record.get("raw_messages")):
        return (), record, "raw_messages"
    for key in _SURE_KEYS:
        if key in record:
            return (), record, key
    for key in _LIKELY_KEYS:
        if _are_messages(record.get(key)):
            return (), record, key
    if isinstance(record.get("input"), str) and ("model" in record or _answer(record, "input")):
        return (), record, "input"
    for wrapper in _WRAPPERS:
        inner = fields_of(decoded(record.get(wrapper)))
        if found := inner and _find(inner):
            return (wrapper, *found[0]), found[1], found[2]
        if isinstance(inner.get("input"), str) and _answer(record, "input"):
            return (wrapper,), inner, "input"
    return None


def _are_messages(value: Any) -> bool:
    items = items_of(decoded(value))
    return any(map(is_message, items[:1])) and not says_nothing(items)


def system_prompt(request: Fields) -> Any:
    prompt = first(request, "system", "instructions", "system_prompt", "system_instruction")
    prompt = prompt or dig(request, "config", "system_instruction")
    prompt = dig(prompt, "parts") or prompt
    return prompt if isinstance(prompt, str | list) else None


def _system(request: Fields) -> list[Message]:
    prompt = system_prompt(request)
    return read_chat([{"role": "system", "content": prompt}]).messages if prompt else []


def _answer(record: Fields, key: str) -> Fields:
    """Only an API's own answer counts: a plain `response` or `output` may be the gold one."""
    given = decoded(record.get("response"))
    response = _streamed(given) if isinstance(given, list) else fields_of(given)
    for answer in (response, fields_of(decoded(response.get("body")))):
        if "role" in answer or is_answer(answer) or _has_choices(answer):
            return answer
    about = {name: record[name] for name in ("id", "created", "created_at") if name in record}
    if _has_choices(record):
        return about | {"choices": record["choices"]}
    if key == "input" and _are_messages(record.get("output")):
        return about | {"output": decoded(record["output"])}
    return {}


def _streamed(chunks: list[Any]) -> Fields:
    """Gemini streams a list of answers, each with some more of the parts."""
    best = [candidate for chunk in chunks for candidate in items_of(dig(chunk, "candidates"))[:1]]
    parts: list[Any] = []
    for part in (part for each in best for part in items_of(dig(each, "content", "parts"))):
        text = dig(part, "text")
        if isinstance(text, str) and parts and isinstance(parts[-1], str):
            parts[-1] += text
        else:
            parts.append(text if isinstance(text, str) else part)
    return {"candidates": [{"content": {"parts": parts}}]}


def _has_choices(answer: Fields) -> bool:
    return any("message" in fields_of(choice) for choice in items_of(answer.get("choices"))[:1])
