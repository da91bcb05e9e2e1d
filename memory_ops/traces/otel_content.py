"""What a span holds. Each version of the GenAI conventions, and each vendor, has its own keys."""

import re
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from memory_ops.models.dialects.chat import is_message, read_chat
from memory_ops.models.dialects.values import (
    Fields,
    as_text,
    decoded,
    dig,
    fields_of,
    first,
    items_of,
    number,
    seconds_between,
    word,
)
from memory_ops.models.messages import Message, ToolCall
from memory_ops.models.tool_definitions import ToolDefinition, definitions_in
from memory_ops.traces import platforms
from memory_ops.traces.otel_payloads import asked_in, said_in
from memory_ops.traces.otel_spans import Span

_ARGUMENTS = (
    *("gen_ai.tool.call.arguments", "gen_ai.tool.args", "gen_ai.tool.arguments"),
    *("gen_ai.tool.input", "gcp.vertex.agent.tool_call_args", "tool_arguments"),
    *("traceloop.entity.input", "input.value", "ai.toolCall.args", "ai.toolCall.input"),
    "langfuse.observation.input",
)
_RESULTS = (
    *("gen_ai.tool.call.result", "gen_ai.tool.result", "gen_ai.tool.output", "gen_ai.output"),
    *("gcp.vertex.agent.tool_response", "tool_response", "traceloop.entity.output", "output.value"),
    *("ai.toolCall.result", "ai.toolCall.output", "langfuse.observation.output"),
)
_MESSAGE_EVENT = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")
_NUMBERED = re.compile(r"(\d{1,6})\.(?:(?:message|message_content|tool_call|function)\.)*(.+)")


_KINDS = (
    *(platforms.KIND, "openinference.span.kind", "langfuse.observation.type"),
    *("langsmith.span.kind", "traceloop.span.kind"),
)
USER_KEYS = (
    *(
        "user.id",
        "enduser.id",
        "gen_ai.user.id",
        "langfuse.user.id",
        "ai.telemetry.metadata.userId",
    ),
    *("traceloop.association.properties.user_id", "langsmith.metadata.user_id"),
)
_INPUTS = ("input.value", "langfuse.observation.input")
_OUTPUTS = ("output.value", "langfuse.observation.output")
# Other evaluations, of toxicity say, don't tell whether the task was done.
_OUTCOME = re.compile(r"^$|^score$|accura|complet|correct|pass|resol|reward|success")


class Told(BaseModel):
    """All that a span or a log record says about a run. Its other attributes are left behind."""

    trace: str
    id: str = ""
    parent: str = ""
    start: datetime | None = None
    end: datetime | None = None
    kind: Literal["model", "agent", "tool", "log", "other"] = "other"
    given: list[Message] = []
    said: list[Message] = []
    """For a tool: its call, and then its result."""
    tools: list[ToolDefinition] = []
    user: str | None = None
    score: float | None = None
    format: str | None = None


def told_by(span: Span) -> Told:
    values = _values(span)
    operation = word(span.attributes.get("gen_ai.operation.name"))
    user = first(values, *USER_KEYS)
    told = Told(trace=span.trace, id=span.id, parent=span.parent, start=span.start, end=span.end)
    told.user = str(user) if isinstance(user, str | int) else None
    told.score, told.format = _score(span), str(values.get(platforms.FORMAT) or "") or None
    if name := _tool_name(span, operation):
        told.kind, told.said = "tool", _execution(span, name)
        return told
    is_model = operation in ("chat", "generate_content") or _kind(span) in ("llm", "generation")
    if operation.startswith("embedding") or _kind(span) == "embedding":
        return told
    given, said = _inputs(span, is_model), _outputs(span, is_model)
    if span.is_log:
        told.kind = "log"
    elif operation.startswith("invoke_"):
        told.kind = "agent"
    elif is_model or given or said:
        told.kind = "model"
    if told.kind in ("agent", "other") and _kind(span) and not (span.parent or given or said):
        told.kind, given = "agent", asked_in(first(values, *_INPUTS), as_text=False)
        said = said_in(first(values, *_OUTPUTS), as_text=False)
    told.tools = _offered(values) if told.kind != "other" else []
    told.given = read_chat(given).messages
    told.said = [_without_output_tools(message, values) for message in read_chat(said).messages]
    return told


def _kind(span: Span) -> str:
    return word(first(span.attributes, *_KINDS))


def _tool_name(span: Span, operation: str) -> Any:
    """The name of the tool that a span ran, or None if it ran none."""
    if operation not in ("", "execute_tool", "tool"):
        return None
    if name := first(span.attributes, "gen_ai.tool.name", "ai.toolCall.name"):
        # Google's ADK sums up parallel calls in one more span.
        return None if name == "(merged tools)" else name
    if _kind(span) == "tool":
        # A hand-off between agents has this kind too, and neither a name nor any data.
        has_data = first(span.attributes, *_ARGUMENTS, *_RESULTS) is not None
        name = first(span.attributes, "tool.name", "traceloop.entity.name")
        return name or (span.name if has_data else None)
    return span.name.removeprefix("execute_tool").strip() or None if operation else None


def _execution(span: Span, name: Any) -> list[Message]:
    values, events = _values(span), dict(span.events)
    arguments = first(values, *_ARGUMENTS) or dig(events.get("gen_ai.tool.message"), "content")
    output = first(values, *_RESULTS)
    if output is None:
        output = dig(events.get("gen_ai.choice"), "message")
    if output in (None, {}) and span.failure is not None:
        output = values.get("exception.message") or span.failure
    result = {"role": "tool", "content": output}
    # LangChain's tools return a whole message, which its tracers wrap in turn.
    body = decoded(output)
    if isinstance(body, dict) and (platforms.FORMAT in values or "traceloop.span.kind" in values):
        body = body["output"] if "output" in body and body.keys() <= {"output", "kwargs"} else body
        result["content"] = body
    if is_message(body) and "tool_call_id" in str(body):
        result |= next((m.model_dump() for m in read_chat([body]).messages if m.role == "tool"), {})
    link = first(values, "gen_ai.tool.call.id", "ai.toolCall.id", "tool.id", "tool_call.id")
    call = {"id": link or result.get("tool_call_id"), "name": name, "arguments": arguments}
    result |= {
        "is_error": True if span.failure is not None else result.get("is_error"),
        "time": span.end,
        "seconds": seconds_between(span.start, span.end),
    }
    made = Message(role="assistant", tool_calls=[ToolCall.model_validate(call)])
    return [made, Message.model_validate(result)]


def _inputs(span: Span, is_model: bool) -> list[Any]:
    values = _values(span)
    given = (
        asked_in(first(values, "gen_ai.input.messages", "gen_ai.prompt", "ai.prompt.messages"))
        or _numbered(values, "gen_ai.prompt.", "user")
        or _numbered(values, "llm.input_messages.", "user")
        or [
            _from_event(event, role[1])
            for name, event in _events(span)
            if (role := _MESSAGE_EVENT.fullmatch(name))
        ]
        or asked_in(values.get("gcp.vertex.agent.llm_request"), as_text=False)
        or (asked_in(first(values, *_INPUTS)) if is_model else [])
    )
    if given and (system := decoded(values.get("gen_ai.system_instructions"))):
        given = [{"role": "system", "content": system}, *given]
    return given


def _outputs(span: Span, is_model: bool) -> list[Any]:
    values = _values(span)
    choices = [
        e for name, e in _events(span) if name == "gen_ai.choice" and not number(e.get("index"))
    ]
    response = dig(decoded(values.get("gcp.vertex.agent.llm_response")), "content")
    by_ai_sdk = [values.get(f"ai.response.{key}") for key in ("text", "object", "toolCalls")]
    return (
        said_in(first(values, "gen_ai.output.messages", "gen_ai.completion", "gen_ai.output"))
        or _numbered(values, "gen_ai.completion.", "assistant")[:1]
        or _numbered(values, "llm.output_messages.", "assistant")
        or [_from_choice(choice) for choice in choices[:1]]
        or ([response] if is_message(response) else [])
        or [said for each in by_ai_sdk if "ai.prompt.messages" in values for said in said_in(each)]
        or (said_in(first(values, *_OUTPUTS)) if is_model else [])
    )


def _offered(values: Fields) -> list[ToolDefinition]:
    request = decoded(first(values, "gcp.vertex.agent.llm_request", *_INPUTS))
    listed = (
        decoded(first(values, "gen_ai.tool.definitions", "ai.prompt.tools"))
        or dig(decoded(values.get("model_request_parameters")), "function_tools")
        or [tool.get("tool.json_schema") for tool in _by_number(values, "llm.tools.")]
        or [
            tool | {"parameters": decoded(tool.get("parameters"))}
            for tool in _by_number(values, "llm.request.functions.")
        ]
        or dig(request, "tools")
        or dig(request, "config", "tools")
    )
    return definitions_in([decoded(tool) for tool in items_of(listed)])


def _without_output_tools(message: Message, values: Fields) -> Message:
    """Pydantic AI gets a structured answer by offering a tool for it, which nothing runs."""
    offered = items_of(dig(decoded(values.get("model_request_parameters")), "output_tools"))
    names = [dig(tool, "name") for tool in offered]
    for call in [call for call in message.tool_calls if call.name in names]:
        message.tool_calls.remove(call)
        message.content = f"{message.content}\n{as_text(call.arguments)}".strip()
    return message


def _score(span: Span) -> float | None:
    scores = [
        value
        for each in (span.attributes, *(event for _, event in span.events))
        if (value := number(each.get("gen_ai.evaluation.score.value"))) is not None
        and 0 <= value <= 1
        and _OUTCOME.search(word(each.get("gen_ai.evaluation.name")))
    ]
    return scores[-1] if scores else None


def _values(span: Span) -> Fields:
    """Large values may be on one of the span's events."""
    return {k: v for _, event in span.events for k, v in event.items()} | span.attributes


def _events(span: Span) -> list[tuple[str, Fields]]:
    # Pydantic AI's first version keeps its events in an attribute.
    kept = map(fields_of, items_of(decoded(span.attributes.get("events"))))
    return span.events + [(word(event.get("event.name")), event) for event in kept]


def _numbered(values: Fields, prefix: str, role: str) -> list[Fields]:
    messages = []
    for fields in _by_number(values, prefix):
        calls = _by_number(fields, "tool_calls.")
        if name := first(fields, "function_call.name", "function_call_name"):
            arguments = first(fields, "function_call.arguments", "function_call_arguments_json")
            calls.append({"name": name, "arguments": arguments})
        # Its calls are among the parts too, and an image has no text.
        if parts := [part["text"] for part in _by_number(fields, "contents.") if part.get("text")]:
            fields["content"] = "\n".join(map(str, parts))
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
    return [found[at] for at in sorted(found)]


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
