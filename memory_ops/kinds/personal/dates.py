"""Which of a user's memories a question about some time may see, and which it is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

from memory_ops.models.memories import Memory
from memory_ops.text.times.spans import Span

# People tell of a thing some days after it, often without saying when it was.
_TOLD_WITHIN = timedelta(days=3)
_LONGEST_POSITION = 7


@dataclass(frozen=True)
class When:
    now: datetime
    as_of: datetime | None
    named: Sequence[Span]

    @cached_property
    def past(self) -> list[Span]:
        """Only a time that is over calls for old facts: "today" asks for what holds now."""
        return [span for span in self.named if span.end <= self.now]

    def sees(self, memory: Memory) -> bool:
        if memory.status == "retired":
            return False
        if self.as_of and memory.valid_from and memory.valid_from > self.as_of:
            return False
        if memory.valid_to is None or (self.as_of and memory.valid_to > self.as_of):
            return True
        return any(_held_in(memory, span) or dates_from(memory, span) for span in self.past)

    def points_to(self, memory: Memory) -> bool:
        """A lasting fact belongs to all the time that it held, and anything else to its date."""
        lasts = not is_statement(memory) and memory.metadata.get("type") != "event"
        held_then = lasts and any(_held_in(memory, span) for span in self.past)
        return held_then or any(dates_from(memory, span) for span in self.named)


def is_statement(memory: Memory) -> bool:
    return memory.kind == "personal" and memory.author == "extractive"


def own_text(memory: Memory) -> str:
    """Without its speaker's name."""
    return memory.content.removeprefix(f"{memory.metadata.get('speaker')}: ")


def said_order(memory: Memory) -> tuple[datetime, str, int, datetime]:
    """What was said at one time is in the order of its sending, whichever was learned first."""
    source = memory.sources[0] if memory.sources else None
    label = source.message_ids[0] if source and source.message_ids else ""
    position = int(label) if label.isdecimal() and len(label) < _LONGEST_POSITION else 0
    time = memory.valid_from or memory.created_at
    return time, source.id if source else "", position, memory.created_at


def told_by(span: Span) -> datetime:
    return min(span.end, datetime.max.replace(tzinfo=UTC) - 2 * _TOLD_WITHIN) + _TOLD_WITHIN


def dates_from(memory: Memory, span: Span) -> bool:
    """Whether it was said in `span` or just after, or names a time within it."""
    if memory.valid_from and span.start <= memory.valid_from < told_by(span):
        return True
    start, end = _noted(memory, "event_from"), _noted(memory, "event_to")
    return start is not None and end is not None and start < span.end and span.start < end


def day(memory: Memory, time: datetime) -> str:
    """The date of `time` on the speaker's own calendar."""
    said_at = _noted(memory, "said_at")
    try:
        return time.astimezone(said_at.tzinfo if said_at else UTC).date().isoformat()
    except OverflowError:
        return time.date().isoformat()


def _held_in(memory: Memory, span: Span) -> bool:
    had_begun = memory.valid_from is None or memory.valid_from < span.end
    return had_begun and (memory.valid_to is None or memory.valid_to > span.start)


def _noted(memory: Memory, key: str) -> datetime | None:
    """Callers can write metadata too, so it may hold anything."""
    try:
        time = datetime.fromisoformat(str(memory.metadata.get(key)))
    except ValueError:
        return None
    return time if time.tzinfo else None
