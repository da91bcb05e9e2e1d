"""Gathering the lines of a coding agent's log into its runs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pydantic import ValidationError

from memory_ops.models.dialects.values import fields_of
from memory_ops.models.plain_json import TooDeep, plain_json
from memory_ops.models.unread import counting_unread
from memory_ops.traces.files.budget import Budget
from memory_ops.traces.files.json_records import BadRecord, JsonRecord
from memory_ops.traces.files.json_text import NOT_UNICODE
from memory_ops.traces.files.problems import NoTrace, invalid, too_deep
from memory_ops.traces.read import reader_of
from memory_ops.traces.sessions.logs import EMPTY, log_of
from memory_ops.traces.sessions.session import Log
from memory_ops.traces.trace import Trace

_ROOMS = 4


@dataclass(frozen=True)
class Logged:
    place: str
    trace: Trace


def with_sessions_joined(
    records: Iterable[JsonRecord | BadRecord], budget: Budget, unread: Counter[str]
) -> Iterator[JsonRecord | BadRecord | Logged]:
    """Once a line has opened a log, all that follow are that log's, until another program's."""
    log: Log | None = None
    place, cut = "", None
    for record in records:
        if cut:
            yield cut
            cut = None
        if isinstance(record, BadRecord):
            if log and record.problem.startswith(("not valid JSON", NOT_UNICODE)):
                cut = None if "was not read" in record.problem else record
            yield from [] if cut else [record]
            continue
        kind = log_of(record.value)
        if kind and not isinstance(log, kind) and not reader_of(fields_of(record.value)):
            yield from _runs(log, place)
            log, place = kind(), record.place
        if log is None or "messages" in fields_of(record.value):
            yield record
        elif bad := _add(log, record, budget, unread):
            yield bad
        elif log.chars > _ROOMS * budget.chars:
            most = f"{_ROOMS * budget.chars:,} characters (eight times limits.body_bytes)"
            yield BadRecord(record.place, f"a log holds at most {most}; the rest was not read")
            break
    if cut:
        unread["last line, still being written"] += 1
    yield from _runs(log, place)


def _add(log: Log, line: JsonRecord, budget: Budget, unread: Counter[str]) -> BadRecord | None:
    try:
        with counting_unread(unread):
            log.add(fields_of(plain_json(line.value, budget.limits.json_depth)))
    except TooDeep:
        return too_deep(line.place, budget.limits)
    except ValidationError as error:
        return invalid(line.place, error)
    return None


def _runs(log: Log | None, place: str) -> list[Logged | BadRecord]:
    if log is None:
        return []
    return [Logged(place, trace) for trace in log.traces()] or [NoTrace(place, EMPTY)]
