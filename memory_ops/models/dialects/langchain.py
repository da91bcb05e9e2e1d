"""LangChain messages: from `dumpd`, from `messages_to_dict`, or flat, as `model_dump` writes."""

from memory_ops.models.dialects.values import Fields, dig, fields_of, first, items_of, time_of, word

_ROLES = ("human", "ai", "system", "tool", "function", "chat", "generic", "remove")


def matches(message: Fields) -> bool:
    return _kind(message) in _ROLES and (
        "role" not in message or "additional_kwargs" in message or "kwargs" in message
    )


def messages(message: Fields) -> list[Fields]:
    kind = _kind(message)
    if kind == "remove":
        return []
    fields = fields_of(first(message, "kwargs", "data")) or message
    additional = fields_of(fields.get("additional_kwargs"))
    unparsed = [fields_of(call) for call in items_of(fields.get("invalid_tool_calls"))]
    calls = items_of(fields.get("tool_calls")) + [call for call in unparsed if call.get("name")]
    made = first(fields_of(fields.get("response_metadata")), "created_at", "created")
    return [
        fields
        | {
            "role": fields.get("role") if kind in ("chat", "generic") else kind,
            # Before 0.2, calls were kept only as the provider had sent them.
            "tool_calls": calls or additional.get("tool_calls"),
            "function_call": additional.get("function_call"),
            "time": message.get("time") or time_of(made or dig(additional, "timestamp")),
        }
    ]


def _kind(message: Fields) -> str:
    path = items_of(message.get("id"))
    name = word(path[-1] if "lc" in message and path else message.get("type"))
    return name.removesuffix("chunk").removesuffix("message")
