"""Logs in which one run takes several lines."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from memory_ops.models.dialects.chat import is_message
from memory_ops.models.dialects.values import fields_of, first
from memory_ops.models.sources import Trajectory
from memory_ops.traces.files.budget import Budget
from memory_ops.traces.files.json_records import BadRecord, JsonRecord
from memory_ops.traces.files.sessions import Logged
from memory_ops.traces.trace import Exchange

_RUN_KEYS = ("run_id", "session_id", "conversation_id", "thread_id")
_ABOUT_THE_RUN = ("score", "reward", "task_id")
_OPEN_RUNS, _OPEN_ROOMS = 64, 4


@dataclass(frozen=True)
class Record:
    place: str
    format: str
    trajectory: Trajectory
    exchange: Exchange | None
    share: float = field(default=0, compare=False)


def with_messages_joined(
    records: Iterable[JsonRecord | BadRecord | Logged], budget: Budget
) -> Iterator[JsonRecord | BadRecord | Logged]:
    """A log with a message on each line is one run, or one for each session that it names."""
    lines: list[JsonRecord] = []
    run, share = None, 0.0
    for record in records:
        if not isinstance(record, JsonRecord):
            yield record  # a broken line doesn't end the run
            continue
        if (own := _run_of(record)) != run and lines:
            yield _joined(lines, share)
            lines, share = [], 0
        if (run := own) is None:
            yield record
            continue
        lines.append(record)
        if (share := share + record.share) > 1 or len(lines) > budget.parts:
            yield BadRecord(lines[0].place, f"{budget.too_large}; what follows it was not read")
            return
    if lines:
        yield _joined(lines, share)


def _run_of(record: JsonRecord) -> str | None:
    return str(first(fields_of(record.value), *_RUN_KEYS)) if is_message(record.value) else None


def _joined(lines: list[JsonRecord], share: float) -> JsonRecord:
    """A score or a task on the last line is the run's."""
    if len(lines) == 1:
        return lines[0]
    messages = [line.value for line in lines]
    about = {key: value for key, value in fields_of(messages[-1]).items() if key in _ABOUT_THE_RUN}
    return replace(
        lines[0], value=about | {"messages": messages} if about else messages, share=share
    )


def longest_exchanges(records: Iterable[Record | BadRecord]) -> Iterator[Record | BadRecord]:
    """In a log of API calls each request repeats an earlier one, whose calls must count once.

    Agents that work side by side write to one log, so the latest few runs stay open.
    """
    held: list[tuple[Record, list[Any]]] = []
    for record in records:
        if isinstance(record, BadRecord) or not (held or record.exchange):
            yield record
            continue
        outline = _outline(record)
        for at, (earlier, before) in reversed(list(enumerate(held))):
            if _follows(record, earlier):
                record = _appended(record, earlier)
                outline = _outline(record)
            elif not (len(outline) > len(before) and outline[: len(before)] == before):
                continue
            del held[at]
            break
        if run_id := record.trajectory.run_id:  # sent later, a held run would replace this one
            held = [each for each in held if each[0].trajectory.run_id != run_id]
        if record.exchange and record.trajectory.score is None:
            held.append((record, outline))
        else:
            yield record
        while len(held) > _OPEN_RUNS or sum(each.share for each, _ in held) > _OPEN_ROOMS:
            yield held.pop(0)[0]
    yield from (record for record, _ in held)


def _follows(record: Record, earlier: Record) -> bool:
    """With `previous_response_id`, a request holds only what is new."""
    named = record.exchange and record.exchange.follows
    return bool(named and earlier.exchange and named == earlier.exchange.id)


def _appended(record: Record, earlier: Record) -> Record:
    before = earlier.trajectory.messages
    new = [m for m in record.trajectory.messages if m.role != "system" or m not in before]
    whole = {"messages": before + new, "time": earlier.trajectory.time}
    trajectory = record.trajectory.model_copy(update=whole)
    return replace(
        record, place=earlier.place, trajectory=trajectory, share=earlier.share + record.share
    )


def _outline(record: Record) -> list[Any]:
    return [(m.role, m.content, m.tool_calls) for m in record.trajectory.messages]
