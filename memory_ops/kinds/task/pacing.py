"""How often a long run is learned while it grows.

Learning reads the whole run, so doing it at every turn would cost the square of its length.
A turn that is only more of the same waits until the run is half as long again, or has gone quiet.
"""

import math
import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from memory_ops.ledger.sources import NewSource, SourceState
from memory_ops.models.histories import History, StoredMessage
from memory_ops.models.ids import now
from memory_ops.traces.failures import error_in

_ALWAYS_LEARNED_MESSAGES = 100
_GROWTH = 1.5
_QUIET_FOR_EACH_MESSAGE = timedelta(seconds=0.5)
_RESULTS_AFTER_AN_ERROR = 5
_WITH_A_DIGIT = re.compile(r"\b\w*\d\w*")


def put_off_until(
    before: NewSource | SourceState, grown: NewSource, history: History
) -> datetime | None:
    """When the longer form is to be learned if no other follows, or None for at once."""
    known = before.length or 0
    if (
        isinstance(before, NewSource)
        or not (before.learned or before.due_at)
        or (before.score, before.task_id, before.user) != (grown.score, grown.task_id, grown.user)
        or not _ALWAYS_LEARNED_MESSAGES <= known < history.length
        or _stage(known) != _stage(history.length)
        or _has_news(history.messages[:known], history.messages[known:])
    ):
        return None
    return now() + history.length * _QUIET_FOR_EACH_MESSAGE


def _stage(length: int) -> int:
    return int(math.log(length / _ALWAYS_LEARNED_MESSAGES, _GROWTH))


def _has_news(known: Sequence[StoredMessage], added: Sequence[StoredMessage]) -> bool:
    """A tool that the run hadn't called, or a new error or what may be its fix."""
    if not _tools(added) <= _tools(known):
        return True
    results = _results(known)
    errors = _errors([*results[-_RESULTS_AFTER_AN_ERROR:], *_results(added)])
    return bool(errors and errors - _errors(results[:-_RESULTS_AFTER_AN_ERROR]))


def _tools(messages: Sequence[StoredMessage]) -> set[str]:
    return {call["name"] for message in messages for call in message.get("tool_calls", ())}


def _results(messages: Sequence[StoredMessage]) -> list[StoredMessage]:
    return [message for message in messages if message["role"] == "tool"]


def _errors(results: Sequence[StoredMessage]) -> set[str]:
    found = (error_in(result.get("content", ""), result.get("is_error")) for result in results)
    return {_WITH_A_DIGIT.sub("", error) for error in found if error is not None}
