"""The Agent Trajectory Interchange Format, which Harbor writes.

`session_id` makes no `run_id`: a run shares it with its subagents and its continuations.
"""

from typing import Any

from memory_ops.models.dialects.values import (
    Fields,
    dig,
    fields_of,
    first,
    objects_in,
    refusal,
    seconds_between,
    time_of,
    within,
    word,
)
from memory_ops.models.messages import Message
from memory_ops.models.tool_definitions import definitions_in
from memory_ops.traces.scores import SCORE_KEYS, score_of
from memory_ops.traces.trace import Trace

FORMAT = "ATIF"
_ROLES = {"system": "system", "user": "user", "agent": "assistant", "assistant": "assistant"}


def matches(record: Fields) -> bool:
    is_named = word(record.get("schema_version")).startswith("atif")
    return is_named or (isinstance(record.get("agent"), dict) and "steps" in record)


def traces(record: Fields) -> list[Trace]:
    """The run, and then each subagent's as a run of its own."""
    messages: list[Message] = []
    for position, step in enumerate(objects_in(record, "steps")):
        with within("steps", position):
            messages += map(Message.model_validate, _messages(step))
    if not messages:
        raise refusal("must hold at least one step", "steps")
    extra = fields_of(dig(record, "final_metrics", "extra")) | fields_of(record.get("extra"))
    with within("extra"):
        score = score_of({key: extra[key] for key in extra if key in SCORE_KEYS})
    tools = definitions_in(dig(record, "agent", "tool_definitions"))
    found = [Trace(FORMAT, messages, {"score": score, "tools": tools})]
    for position, subagent in enumerate(objects_in(record, "subagent_trajectories")):
        with within("subagent_trajectories", position):
            found += traces(subagent) if subagent.get("steps") else []
    return found


def _messages(step: Fields) -> list[Fields]:
    role = _ROLES.get(word(step.get("source")))
    if role is None:
        raise refusal("must be system, user or agent", "source")
    if step.get("is_copied_context") and role == "assistant":
        return []  # its calls count in the trajectory that it was copied from
    calls = objects_in(step, "tool_calls")
    text = step.get("message")
    parts = [step.get("reasoning_content"), *(text if isinstance(text, list) else [text])]
    said = {
        "role": role,
        "content": [part for part in parts if part],
        "tool_calls": [_call(call) for call in calls],
        "time": time_of(step.get("timestamp")),
    }
    with within("observation"):
        results = objects_in(fields_of(step.get("observation")), "results")
    by_id = {str(call.get("tool_call_id")): call for call in calls}
    named = {str(result.get("source_call_id")) for result in results}
    unnamed = (call for call in calls if _id(call) is None or str(_id(call)) not in named)
    messages = [said]
    for result in results:
        link = result.get("source_call_id")
        call = by_id.get(str(link), {}) if link else next(unnamed, {})
        # An observation that no call caused must not pass for an earlier call's result.
        messages.append(_result(result, call, step, link or (_id(call) if call else "none")))
    return messages


def _id(call: Fields) -> Any:
    return call.get("tool_call_id") or None


def _call(call: Fields) -> Fields:
    return call | {"id": _id(call), "name": first(call, "function_name", "name")}


def _result(result: Fields, call: Fields, step: Fields, link: Any) -> Fields:
    """The format has no error flag, so writers put theirs under `extra`."""
    invocation = fields_of(dig(call, "extra", "invocation"))
    notes = invocation | fields_of(result.get("extra")) | result
    flag = first(notes, "is_error", "tool_result_is_error")
    if flag is None:
        flag = dig(step, "extra", "tool_result_is_error")
    if word(notes.get("status")) in ("error", "failed"):
        flag = True
    start, end = (time_of(invocation.get(key)) for key in ("start_timestamp", "end_timestamp"))
    return {
        "role": "tool",
        "tool_call_id": link,
        "content": result.get("content"),
        "is_error": flag if isinstance(flag, bool) else None,
        "seconds": seconds_between(start, end),
    }
