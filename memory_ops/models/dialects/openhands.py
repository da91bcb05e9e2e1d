"""OpenHands' events: actions and observations, as its trajectories and its SDK write them."""

from memory_ops.models.dialects.values import (
    Fields,
    dig,
    exit_code,
    fields_of,
    first,
    items_of,
    word,
)

_SOURCES = ("user", "agent", "environment", "hook")
# These steer the program, and nobody said them to the model.
_INTERNAL = ("recall", "change_agent_state", "condensation", "condensation_request", "null")


def matches(event: Fields) -> bool:
    return word(event.get("source")) in _SOURCES and (
        word(event.get("kind")).endswith(("event", "observation", "condensation", "request"))
        or (isinstance(first(event, "action", "observation"), str) and "id" in event)
    )


def messages(event: Fields) -> list[Fields]:
    said = _from_sdk(event) if "kind" in event else _from_trajectory(event)
    return [said | {"time": event.get("time")}] if said else []


def _is_failure(code: object) -> bool:
    return exit_code(code) not in (None, 0, -1)  # -1 means that it is still running


def _from_sdk(event: Fields) -> Fields | None:
    link = event.get("tool_call_id")
    if "llm_message" in event:
        return {key: dig(event, "llm_message", key) for key in ("role", "content")}
    if "system_prompt" in event:
        return {"role": "system", "content": event["system_prompt"]}
    if "action" in event:
        call = {"name": event.get("tool_name")} | fields_of(event.get("tool_call")) | {"id": link}
        return {"role": "assistant", "content": event.get("thought"), "tool_calls": [call]}
    if not link:
        return None
    seen = fields_of(event.get("observation"))
    refusal = first(event, "error", "rejection_reason") or seen.get("error")
    failed = refusal or seen.get("is_error") or _is_failure(seen.get("exit_code"))
    content = refusal or first(seen, "content", "output", "message")
    return {"role": "tool", "tool_call_id": link, "content": content, "is_error": bool(failed)}


def _from_trajectory(event: Fields) -> Fields | None:
    action, arguments = word(event.get("action")), fields_of(event.get("args"))
    origin = fields_of(event.get("tool_call_metadata"))
    if action in ("message", "system"):
        role = "user" if event["source"] == "user" else "assistant"
        return {
            "role": "system" if action == "system" else role,
            "content": arguments.get("content"),
        }
    if action and action not in _INTERNAL and event["source"] == "agent":
        # The model's own call has its arguments under the names that the model knows.
        choices = items_of(dig(origin, "model_response", "choices"))
        made = [c for choice in choices for c in items_of(dig(choice, "message", "tool_calls"))]
        own = [fields_of(call) for call in made if dig(call, "id") == origin.get("tool_call_id")]
        thought = arguments.pop("thought", None)
        call = own[0] if own else {"name": action, "arguments": arguments}
        return {"role": "assistant", "content": thought, "tool_calls": [call | {"id": event["id"]}]}
    kind = word(event.get("observation"))
    if not kind or kind in _INTERNAL or event.get("cause") is None:
        return None
    code = dig(event, "extras", "metadata", "exit_code") or dig(event, "extras", "exit_code")
    failed = kind in ("error", "user_rejected") or _is_failure(code)
    return {
        "role": "tool",
        "tool_call_id": event["cause"],
        "content": event.get("content"),
        "is_error": failed if failed or kind == "run" else None,
    }
