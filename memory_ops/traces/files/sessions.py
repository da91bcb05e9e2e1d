"""Gathering the lines of a coding agent's log into its runs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pydantic import ValidationError

from memory_ops.models.dialects.chat import is_message
from memory_ops.models.dialects.values import fields_of
from memory_ops.models.plain_json import TooDeep, plain_json
from memory_ops.models.unread import counting_unread
from memory_ops.traces.files.budget import Budget
from memory_ops.traces.files.json_records import BadRecord, JsonRecord
from memory_ops.traces.files.json_text import NOT_UNICODE
from memory_ops.traces.files.problems import NOT_JSON, NoTrace, invalid, too_deep
from memory_ops.traces.read import reader_of
from memory_ops.traces.sessions.claude_code import ClaudeCode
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
                is_cut = not record.problem.endswith(("was not read", NOT_JSON))
                cut = record if is_cut else None
            yield from [] if cut else [record]
            continue
        kind = log_of(record.value)
        if kind and not isinstance(log, kind) and not reader_of(fields_of(record.value)):
            yield from _runs(log, place)
            log, place = kind(), record.place
        if log is None or (kind is not type(log) and _is_a_record_of_its_own(record, log)):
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


def _is_a_record_of_its_own(record: JsonRecord, log: Log) -> bool:
    """Other programs' events look like Claude Code's, and may stand between plain messages."""
    fields = fields_of(record.value)
    is_doubtful = isinstance(log, ClaudeCode)
    return "messages" in fields or (is_doubtful and (is_message(fields) or bool(reader_of(fields))))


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
