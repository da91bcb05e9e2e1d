"""Getting submitted messages ready to be stored."""

from collections.abc import Sequence
from typing import Any

from memory_ops.models.errors import CallerError
from memory_ops.models.messages import Message, ToolCall
from memory_ops.models.tool_definitions import ToolDefinition
from memory_ops.settings import Settings
from memory_ops.text.recalled import without_recalled, without_recalled_in
from memory_ops.text.redaction import ConversationRedactor, redact, redact_json, redact_name


def check_length(settings: Settings, messages: Sequence[Message], field: str) -> None:
    if len(messages) > settings.limits.messages:
        raise CallerError(
            f"at most {settings.limits.messages:,} messages (limits.messages)",
            code="too_many_messages",
            field=field,
        )


def redacted_messages(
    messages: Sequence[Message], redactor: ConversationRedactor | None = None
) -> list[dict[str, Any]]:
    """Without their secrets, and without the recalled memory that they quote.

    `redactor` has read the messages before these.
    """
    redactor = redactor or ConversationRedactor()
    return [_without_empty(_message(message, redactor)) for message in messages]


def redacted_extras(tools: Sequence[ToolDefinition], feedback: str | None) -> dict[str, Any]:
    """The `tools` and the `feedback` of a run that has any."""
    definitions = [redact_json(tool.model_dump(exclude_defaults=True)) for tool in tools]
    return _without_empty({"tools": definitions, "feedback": redacted_feedback(feedback)})


def redacted_feedback(feedback: str | None) -> str | None:
    return redact(without_recalled(feedback or "")).strip() or None


def stored_without_recalled(messages: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Messages that were stored with their blocks, as they would be stored now."""
    return [_without_empty(without_recalled_in(message)) for message in messages]


def _message(message: Message, redactor: ConversationRedactor) -> dict[str, Any]:
    return {
        "role": message.role,
        "content": redactor.text(message.role, without_recalled(message.content)),
        "tool_calls": [_call(call, redactor) for call in message.tool_calls],
        "tool_call_id": _name(message.tool_call_id),
        "is_error": message.is_error,
        "id": _name(message.id),
        "name": _name(message.name),
        "time": message.time and message.time.isoformat(),
        "seconds": message.seconds,
    }


def _call(call: ToolCall, redactor: ConversationRedactor) -> dict[str, Any]:
    arguments = redactor.without_repeats(
        redact_json(without_recalled_in(call.arguments), call.name)
    )
    return _without_empty({"id": _name(call.id), "name": _name(call.name), "arguments": arguments})


def _name(name: str | None) -> str | None:
    return name and redact_name(name)


def _without_empty(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value not in (None, "", [])}
