"""Messages whose parts each hold a call with its outcome: the AI SDK's UI messages, opencode's."""

from typing import Any

from memory_ops.models.dialects.values import (
    Fields,
    dig,
    exit_code,
    fields_of,
    first,
    items_of,
    seconds_between,
    time_of,
    word,
)

_NOT_SAID = (
    *("step-", "source", "data-"),
    *("agent", "compaction", "patch", "retry", "snapshot"),  # opencode's
)


def is_ai_sdk(message: Fields) -> bool:
    parts = map(fields_of, items_of(message.get("parts")))
    return "role" in message and (
        bool(message.get("tool_invocations"))
        or any(
            _sdk_call(part) or word(part.get("type")).startswith(_NOT_SAID[:3]) for part in parts
        )
    )


def is_opencode(message: Fields) -> bool:
    return "parts" in message and "role" in fields_of(message.get("info"))


def messages(message: Fields) -> list[Fields]:
    info = fields_of(message.get("info")) or message
    parts = items_of(message.get("parts")) or [
        *({"tool_invocation": call} for call in items_of(message.get("tool_invocations"))),
        *filter(None, [message.get("content")]),
    ]
    time = message.get("time") or time_of(dig(info, "time", "created"))
    said: list[Any] = []
    results: list[Fields] = []
    for given in parts:
        part = fields_of(given)
        kind = word(part.get("type"))
        call = _sdk_call(part) or _opencode_call(part)
        if not call:  # calls with nothing between them were made together
            said, results = said + results, []
        if call:
            said.append({"type": "tool_use", **{k: call[k] for k in ("id", "name", "input")}})
            results += [call | {"type": "tool_result"}] if call["ended"] else []
        elif not (kind.startswith(_NOT_SAID) or part.get("synthetic") or part.get("ignored")):
            said.append(given.get("prompt") if kind == "subtask" else given)
    content = [*said, *results]
    about = {"role": info.get("role"), "id": info.get("id"), "time": time}
    return [about | {"content": content}] if content else []


def _sdk_call(part: Fields) -> Fields | None:
    kind = str(part.get("type"))
    if before_5 := fields_of(part.get("tool_invocation")):
        part = before_5
    elif not (word(part.get("state")) and kind.startswith(("tool-", "dynamic-tool"))):
        return None
    elif "arguments" in part or "content" in part:
        return None  # another library's `tool-call` or `tool-result`, which are plain blocks
    state = word(part.get("state"))
    denial = (dig(part, "approval", "reason") or "Denied") if state == "output-denied" else None
    return {
        "id": part.get("tool_call_id"),
        "name": part.get("tool_name") or kind.removeprefix("tool-"),
        "input": first(part, "input", "args", "raw_input"),
        "ended": state.startswith(("output-", "result")),
        "content": denial or first(part, "error_text", "output", "result"),
        "is_error": state in ("output-error", "output-denied") or None,
    }


def _opencode_call(part: Fields) -> Fields | None:
    if part.get("type") != "tool":
        return None
    state = fields_of(part.get("state"))
    status, code = word(state.get("status")), exit_code(dig(state, "metadata", "exit"))
    start, end = (time_of(dig(state, "time", edge)) for edge in ("start", "end"))
    return {
        "id": part.get("call_id"),
        "name": part.get("tool"),
        "input": state.get("input"),
        "ended": status in ("completed", "error"),
        "content": first(state, "error", "output"),
        "is_error": status == "error" or bool(code),
        "seconds": seconds_between(start, end),
    }
