"""What a span holds. Each version of the GenAI conventions, and each vendor, has its own keys."""

import re
from typing import Any

from memory_ops.models.dialects.chat import is_message, read_chat
from memory_ops.models.dialects.values import (
    Fields,
    decoded,
    dig,
    fields_of,
    first,
    items_of,
    seconds_between,
    word,
)
from memory_ops.models.messages import Message, ToolCall
from memory_ops.traces.otel_spans import Span

_ARGUMENTS = (
    *("gen_ai.tool.call.arguments", "gen_ai.tool.args", "gen_ai.tool.arguments"),
    *("gen_ai.tool.input", "gcp.vertex.agent.tool_call_args", "tool_arguments"),
    *("traceloop.entity.input", "input.value"),
)
_RESULTS = (
    *("gen_ai.tool.call.result", "gen_ai.tool.result", "gen_ai.tool.output", "gen_ai.output"),
    *("gcp.vertex.agent.tool_response", "tool_response", "traceloop.entity.output", "output.value"),
)
_MESSAGE_EVENT = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")
_NUMBERED = re.compile(r"(\d{1,6})\.(.+)")


def tool_name(span: Span) -> Any:
    """The name of the tool that a span ran, or None if it ran none."""
    operation = word(span.attributes.get("gen_ai.operation.name"))
    if operation not in ("", "execute_tool", "tool"):
        return None
    if name := span.attributes.get("gen_ai.tool.name"):
        # Google's ADK sums up parallel calls in one more span.
        return None if name == "(merged tools)" else name
    if span.attributes.get("traceloop.span.kind") == "tool":
        return span.attributes.get("traceloop.entity.name")
    return span.name.removeprefix("execute_tool").strip() or None if operation else None


def execution(span: Span) -> tuple[ToolCall, Message]:
    values, events = _values(span), dict(span.events)
    arguments = first(values, *_ARGUMENTS) or dig(events.get("gen_ai.tool.message"), "content")
    call = {"id": values.get("gen_ai.tool.call.id"), "name": tool_name(span)}
    output = first(values, *_RESULTS)
    if output is None:
        output = dig(events.get("gen_ai.choice"), "message")
    if output is None and span.failure is not None:
        output = values.get("exception.message") or span.failure
    result = {
        "role": "tool",
        "content": output,
        "is_error": True if span.failure is not None else None,
        "time": span.end,
        "seconds": seconds_between(span.start, span.end),
    }
    return ToolCall.model_validate(call | {"arguments": arguments}), Message.model_validate(result)


def inputs(span: Span) -> list[Message]:
    values = _values(span)
    request = decoded(values.get("gcp.vertex.agent.llm_request"))
    given = (
        _listed(first(values, "gen_ai.input.messages", "gen_ai.prompt"), "user")
        or _numbered(values, "gen_ai.prompt.", "user")
        or [
            _from_event(event, role[1])
            for name, event in _events(span)
            if (role := _MESSAGE_EVENT.fullmatch(name))
        ]
        or items_of(dig(request, "contents"))
    )
    system = decoded(values.get("gen_ai.system_instructions"))
    if given and (system := system or dig(request, "config", "system_instruction")):
        given = [{"role": "system", "content": system}, *given]
    return read_chat(given).messages


def outputs(span: Span) -> list[Message]:
    values = _values(span)
    choices = [event for name, event in _events(span) if name == "gen_ai.choice"]
    response = dig(decoded(values.get("gcp.vertex.agent.llm_response")), "content")
    text = first(values, "gen_ai.output.messages", "gen_ai.completion", "gen_ai.output")
    given = (
        _listed(text, "assistant")
        or _numbered(values, "gen_ai.completion.", "assistant")[:1]
        or [_from_choice(choice) for choice in choices[:1]]
        or ([response] if is_message(response) else [])
    )
    return read_chat(given).messages


def _values(span: Span) -> Fields:
    """Large values may be on one of the span's events."""
    return {k: v for _, event in span.events for k, v in event.items()} | span.attributes


def _events(span: Span) -> list[tuple[str, Fields]]:
    # Pydantic AI's first version keeps its events in an attribute.
    kept = map(fields_of, items_of(decoded(span.attributes.get("events"))))
    return span.events + [(word(event.get("event.name")), event) for event in kept]


def _listed(text: Any, role: str) -> list[Any]:
    value = decoded(text)
    items = items_of(dig(value, "messages")) or (value if isinstance(value, list) else [value])
    if items and all(is_message(item) for item in items):
        return items
    if items and all(isinstance(item, dict) and "tool.name" in item for item in items):
        calls = [{"name": item["tool.name"], "arguments": item.get("tool.args")} for item in items]
        return [{"role": "assistant", "tool_calls": calls}]
    return [{"role": role, "content": text}] if value else []


def _numbered(values: Fields, prefix: str, role: str) -> list[Fields]:
    messages = []
    for fields in _by_number(values, prefix):
        calls = [
            {key.removeprefix("function."): value for key, value in call.items()}
            for call in _by_number(fields, "tool_calls.")
        ]
        if name := fields.get("function_call.name"):
            calls.append({"name": name, "arguments": fields.get("function_call.arguments")})
        messages.append(
            _from_event(fields | {"tool_calls": calls or fields.get("tool_calls")}, role)
        )
    return messages


def _by_number(values: Fields, prefix: str) -> list[Fields]:
    """`prefix.0.role`, `prefix.0.content`, `prefix.1.role` ... as a list of objects."""
    found: dict[int, Fields] = {}
    for key, value in values.items():
        if key.startswith(prefix) and (match := _NUMBERED.fullmatch(key, len(prefix))):
            found.setdefault(int(match[1]), {})[match[2]] = value
    return [found[number] for number in sorted(found)]


def _from_choice(choice: Fields) -> Fields:
    choice = fields_of(decoded(choice.get("gen_ai.event.content"))) or choice
    message = decoded(choice.get("message"))
    said = message if isinstance(message, dict) else {"content": choice.get("message")}
    return _from_event(choice | said, "assistant")


def _from_event(event: Fields, role: str) -> Fields:
    event = fields_of(decoded(event.get("gen_ai.event.content"))) or event
    content = event.get("content")
    parts = items_of(decoded(content))
    are_blocks = parts and all(
        fields_of(part).keys() & {"type", "text", "tool_use", "tool_result"} for part in parts
    )
    return {
        "role": event.get("role") or role,
        "content": parts if are_blocks else content,
        "tool_calls": decoded(event.get("tool_calls")),
        "tool_call_id": first(event, "tool_call_id", "id") if role != "assistant" else None,
    }
