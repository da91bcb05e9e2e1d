"""Telling whose log a line opens, and reading one that is held whole."""

from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from memory_ops.models.dialects.chat import is_message
from memory_ops.models.dialects.values import Fields, fields_of, refusal, time_of, within
from memory_ops.models.messages import Message
from memory_ops.traces.sessions.claude_code import ClaudeCode
from memory_ops.traces.sessions.codex import Codex
from memory_ops.traces.sessions.gemini_cli import GeminiCli
from memory_ops.traces.sessions.session import Log
from memory_ops.traces.sessions.streams import CodexStream, GeminiStream
from memory_ops.traces.trace import Trace

EMPTY = "this is no trace: it is a log of events, and none of them is a message"
_LOGS: tuple[type[Log], ...] = (Codex, GeminiCli, CodexStream, GeminiStream, ClaudeCode)


def log_of(line: Any) -> type[Log] | None:
    fields = fields_of(line)
    # With no `subtype`, the type `system` is a LangChain message.
    if "messages" in fields or (is_message(fields) and "subtype" not in fields):
        return None
    return next((log for log in _LOGS if log.matches(fields)), None)


def traces_in(log: Log, lines: list[Any]) -> list[Trace]:
    for position, line in enumerate(lines):
        with within(position):
            log.add(fields_of(line))
    if not (found := log.traces()):
        raise refusal(EMPTY)
    return found


def messages_in(log: Log, lines: list[Any]) -> list[Message]:
    """What any stretch of a log says, even one with no header. A bad line costs only itself."""
    for line in lines:
        with suppress(ValidationError):
            log.add(fields_of(line))
    return [message for trace in log.traces() for message in trace.messages]


def matches(record: Fields) -> bool:
    return "messages" in record and GeminiCli.matches(record)


def traces(record: Fields) -> list[Trace]:
    """Versions that wrote one object began another, with the same id, at each compression."""
    run_id, start = record.get("session_id"), time_of(record.get("start_time"))
    if run_id and start:
        run_id = f"{run_id}/{int(start.timestamp())}"
    return traces_in(GeminiCli(), [record | {"session_id": run_id}])
