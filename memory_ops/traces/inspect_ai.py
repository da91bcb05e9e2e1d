"""A sample of an Inspect AI log. Its target, its metadata and the scorers' notes stay behind."""

from typing import Any

from memory_ops.models.dialects.values import (
    Fields,
    dig,
    fields_of,
    items_of,
    number,
    objects_in,
    word,
)
from memory_ops.models.ids import digest
from memory_ops.models.unread import note_unread
from memory_ops.traces.trace import Trace, chat_in

_GRADES = {"c": 1, "p": 0.5, "i": 0, "n": 0, "yes": 1, "no": 0, "true": 1, "false": 0}
_ATTACHED = "attachment://"


def matches(record: Fields) -> bool:
    return record.keys() >= {"id", "epoch", "input", "target"}


def traces(record: Fields) -> list[Trace]:
    attached = record.get("attachments")
    given = [_plain(message, attached) for message in objects_in(record, "messages")]
    # Ids repeat from one task to the next, and a sample in a file of its own doesn't name its task.
    asked = [dig(each, "content") for each in items_of(record["input"])] or record["input"]
    fields = {
        "task_id": f"{str(record['id'])[:200]}-{digest(asked)[:8]}",
        "run_id": record.get("uuid"),
        "time": record.get("started_at"),
        "score": _score(record),
    }
    messages = chat_in({"messages": given}, "messages").messages
    return [Trace("Inspect AI", messages, fields, is_whole=True)]


def _plain(message: Fields, attached: Any) -> Fields:
    calls = map(fields_of, items_of(message.get("tool_calls")))
    content = dig(message, "error", "message") or message.get("content")
    if isinstance(content, str) and content.startswith(_ATTACHED) and isinstance(attached, dict):
        content = attached.get(content.removeprefix(_ATTACHED))
    return {
        "role": message.get("role"),
        "content": content,
        "tool_calls": [call | {"name": call.get("function")} for call in calls],
        "tool_call_id": message.get("tool_call_id") if message.get("role") == "tool" else None,
        "is_error": True if message.get("error") else None,
    }


def _score(record: Fields) -> float | None:
    """The first scorer's, which is the one that Inspect headlines."""
    score = next(iter(fields_of(record.get("scores")).values()), record.get("score"))
    value = dig(score, "value")
    if (found := number(_GRADES.get(word(value), value))) is not None and 0 <= found <= 1:
        return found
    if value is not None:
        note_unread("score that is no grade or number from 0 to 1")
    return None
