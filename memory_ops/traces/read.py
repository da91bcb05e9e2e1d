"""Recognising a trace's format, and making trajectories of it."""

import re
from dataclasses import dataclass
from typing import Any, Protocol

from pydantic import TypeAdapter, ValidationError

from memory_ops.models.base import Tags
from memory_ops.models.dialects.chat import is_message, says_nothing
from memory_ops.models.dialects.values import (
    Fields,
    decoded,
    fields_of,
    first,
    is_duration,
    refusal,
    time_of,
    within,
)
from memory_ops.models.sources import Trajectory
from memory_ops.models.tool_definitions import definitions_in
from memory_ops.traces import (
    atif,
    chat_logs,
    inspect_ai,
    otel,
    platforms,
    swe_agent,
    tau2,
    tau_bench,
)
from memory_ops.traces.otel_spans import spans_in
from memory_ops.traces.scores import score_of
from memory_ops.traces.sessions import logs
from memory_ops.traces.trace import UNKNOWN_FORMAT, Trace, logged_chat

COLLECTIONS = ("trajectories", "simulations", "samples")
_OWN_KEYS = ("score", "reward", "task_id", "run_id", "user", "feedback", "tags")
_TAGS: TypeAdapter[list[str]] = TypeAdapter(Tags)
_GOLD = re.compile(
    r"gold|ground.?truth|^gt(_|$)|^expected|^reference|^ideal|^correct.?out|solution|answer"
    r"|^(test_)?patch$|^targets?$|^label$"
)


class Reader(Protocol):
    """A module that reads one format. A record reaches it with its keys in snake case."""

    def matches(self, record: Fields) -> bool: ...

    def traces(self, record: Fields) -> list[Trace]: ...


_READERS: tuple[Reader, ...] = (atif, inspect_ai, swe_agent, tau_bench, tau2, logs, chat_logs, otel)


@dataclass(frozen=True)
class Reading:
    trace: Trace
    trajectory: Trajectory


def read_trace(value: Any) -> list[Reading]:
    """The runs in a JSON value, usually one. Raises `ValidationError` with the field at fault."""
    if isinstance(value, list):
        opening = next(iter(value), None)
        if (log := logs.log_of(opening)) and not reader_of(fields_of(opening)):
            return [reading_of(trace, {}) for trace in logs.traces_in(log(), value)]
        if not is_message(opening) and spans_in(value):
            return read_trace({"spans": value})
        if value and says_nothing(value):
            raise refusal("expected messages, and none of these has content", kind=UNKNOWN_FORMAT)
        with within("messages"):
            chat = logged_chat(value)
        return [reading_of(Trace(chat.dialect, chat.messages), {})]
    if not isinstance(value, dict):
        raise refusal("expected an object, or a list of messages", kind=UNKNOWN_FORMAT)
    record = fields_of(value)
    if "messages" not in record and (key := next((k for k in COLLECTIONS if k in record), None)):
        return _collected(record[key], key)
    if is_message(record) and not says_nothing([record]):
        raise refusal("a single message: put all of a run's messages in one list")
    reader = reader_of(record)
    if reader is None:
        problem = "missing, and this is no trace in another format that Remq reads"
        raise refusal(problem, "messages", kind=UNKNOWN_FORMAT)
    own, *others = reader.traces(record)
    # A subagent's run has an outcome of its own, and no two runs have one id.
    shared = {key: record[key] for key in record if key != "run_id"} if reader is otel else {}
    return [reading_of(own, record), *(reading_of(trace, shared) for trace in others)]


def reader_of(record: Fields) -> Reader | None:
    if platforms.matches(record):
        return otel
    return next((reader for reader in _READERS if reader.matches(record)), None)


def reading_of(trace: Trace, record: Fields) -> Reading:
    """Remq's own fields may stand beside a trace of any format, and then they count first."""
    if trace.is_whole:
        record = {
            key: record[key] for key in _OWN_KEYS if not isinstance(record.get(key, {}), dict)
        }
    given = {key: record.get(key) for key in ("run_id", "user", "time")}
    if is_duration(given["time"]):
        given["time"] = None
    given["task_id"] = first(record, "task_id", "instance_id")
    if trace.fields.get("score") is None or record.get("score") is not None:
        given["score"] = score_of(record)
    if "messages" in record and isinstance(metadata := decoded(record.get("metadata")), dict):
        given["metadata"] = _without_gold(metadata)
    given["tools"] = definitions_in(first(record, "tools", "functions")) or None
    if isinstance(record.get("feedback"), str):
        given["feedback"] = record["feedback"]
    given["tags"] = _tags_in(record.get("tags"))
    fields = _present(trace.fields) | _present(given)
    for key in ("task_id", "run_id", "user"):
        # A data frame with gaps in a column writes its whole numbers as 7.0.
        if isinstance(fields.get(key), float) and fields[key].is_integer():
            fields[key] = int(fields[key])
    if given["time"]:
        fields["time"] = time_of(given["time"]) or given["time"]
    else:
        started = next((message.time for message in trace.messages if message.time), None)
        stamp = first(record, "timestamp", "created_at")
        fields["time"] = time_of(fields.get("time")) or time_of(stamp) or started
    return Reading(trace, Trajectory.model_validate(fields | {"messages": trace.messages}))


def _tags_in(value: Any) -> list[str] | None:
    """Other programs' logs have `tags` too, and a run isn't refused for the shape of those."""
    try:
        return _TAGS.validate_python([value] if isinstance(value, str) else value)
    except ValidationError:
        return None


def _collected(items: Any, key: str) -> list[Reading]:
    if not isinstance(items, list) or not items:
        raise refusal("must be a list of at least one run", key)
    readings = []
    for position, item in enumerate(items):
        with within(key, position):
            readings += read_trace(item)
    return readings


def _present(fields: Fields) -> Fields:
    return {key: value for key, value in fields.items() if value not in (None, "")}


def _without_gold(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_gold(each) for each in value]
    if not isinstance(value, dict):
        return value
    return {k: _without_gold(v) for k, v in value.items() if not _GOLD.search(k.lower())}
