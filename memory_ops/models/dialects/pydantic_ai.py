"""Pydantic AI's messages: requests to the model and its responses, each a list of parts."""

from memory_ops.models.dialects.values import Fields, fields_of, items_of, time_of, word

_ROLES = {
    "system-prompt": "system",
    "user-prompt": "user",
    "text": "assistant",
    "thinking": "assistant",
}


def matches(message: Fields) -> bool:
    return word(message.get("kind")) in ("request", "response") and "parts" in message


def messages(message: Fields) -> list[Fields]:
    instructions = message.get("instructions")
    parts = [fields_of(part) for part in items_of(message["parts"])]
    # Every request repeats the instructions.
    opens_a_turn = any(part.get("part_kind") == "user-prompt" for part in parts)
    plain = [{"role": "system", "content": instructions}] if instructions and opens_a_turn else []
    for part in parts:
        if said := _message(part):
            plain.append(
                said | {"time": time_of(part.get("timestamp") or message.get("timestamp"))}
            )
    return plain


def _message(part: Fields) -> Fields | None:
    kind, content, tool = word(part.get("part_kind")), part.get("content"), part.get("tool_name")
    if kind in _ROLES:
        return {"role": _ROLES[kind], "content": _without_media(content)} if content else None
    if kind.endswith("tool-call"):
        call = {"id": part.get("tool_call_id"), "name": tool, "arguments": part.get("args")}
        return {"role": "assistant", "tool_calls": [call]}
    if kind.endswith("tool-return") or (kind == "retry-prompt" and tool):
        failed = kind == "retry-prompt" or part.get("outcome") not in (None, "success")
        return {
            "role": "tool",
            "name": tool,
            "tool_call_id": part.get("tool_call_id"),
            "content": content,
            "is_error": failed or None,
        }
    # The framework's own complaint about an answer: the user didn't say it.
    return {"role": "system", "content": content} if kind == "retry-prompt" else None


def _without_media(content: object) -> object:
    if not isinstance(content, list):
        return content
    return [
        item if isinstance(item, str) else fields_of(item).get("content", "[file]")
        for item in content
    ]
