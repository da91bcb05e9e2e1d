"""Find the times that a text names, such as "last May" or "三天前".

Not `dateparser`: on the cases in test_times.py, its `search_dates` (1.5.1) gives a day within the
right period for 30 of 57 times, and finds a date in 23 of 28 look-alikes such as "I may go".
"""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timezone

from memory_ops.text.times import chinese, english
from memory_ops.text.times.rules import Mention
from memory_ops.text.times.titles import is_in_a_title

_RANGE_WORD = re.compile(r"(?i)\s*(?:to|until|till|through|[-–~到至])\s*")
_BETWEEN = re.compile(r"(?i)between\s+$")
# With a day to spare at each end, a span can be converted to any offset.
_EARLIEST, _LATEST = date(1, 1, 3), date(9999, 12, 29)


@dataclass(frozen=True, slots=True)
class Span:
    """Whole days, from `start` up to but not including `end`."""

    start: datetime
    end: datetime
    words: str
    label: str


def find_spans(text: str, now: datetime) -> list[Span]:
    """The times named in `text`, in order, for someone speaking at `now` and in its offset.

    A date with no year is the latest such, unless its sentence speaks of the future.
    """
    found: list[Mention | range] = []
    if english.may_name_a_time(text):
        found += english.RULES.mentions(text, now.date())
    if chinese.may_name_a_time(text):
        found += chinese.RULES.mentions(text, now.date())
    found = [each for each in found if not is_in_a_title(text, _place(each))]
    if not found:
        return []
    offset = now.utcoffset()
    zone = UTC if offset is None else timezone(offset)
    return [
        Span(
            start=datetime.combine(mention.period.first, time(), zone),
            end=datetime.combine(mention.period.after, time(), zone),
            words=text[mention.begin : mention.end],
            label=mention.period.label,
        )
        for mention in _joined(text, _longest(found))
        if mention.period.first >= _EARLIEST and mention.period.after <= _LATEST
    ]


def _longest(found: list[Mention | range]) -> list[Mention]:
    """Of overlapping readings, the longest. A date that can't be, like 31 June 2023, gives none."""
    kept: list[Mention | range] = []
    for reading in sorted(found, key=lambda reading: _place(reading).start):
        if not kept or _place(reading).start >= _place(kept[-1]).stop:
            kept.append(reading)
        elif len(_place(reading)) > len(_place(kept[-1])):
            kept[-1] = reading
    return [reading for reading in kept if isinstance(reading, Mention)]


def _place(reading: Mention | range) -> range:
    return reading if isinstance(reading, range) else range(reading.begin, reading.end)


def _joined(text: str, mentions: list[Mention]) -> list[Mention]:
    """With "from X to Y" and "between X and Y" as one."""
    joined: list[Mention] = []
    for mention in mentions:
        if joined and _is_range(text, joined[-1], mention):
            first = joined.pop()
            mention = Mention(first.begin, mention.end, first.period.through(mention.period))
        joined.append(mention)
    return joined


def _is_range(text: str, first: Mention, last: Mention) -> bool:
    if first.period.after > last.period.first:
        return False
    link = text[first.end : last.begin]
    if link.strip().lower() == "and":
        return bool(_BETWEEN.search(text[max(0, first.begin - 12) : first.begin]))
    return bool(_RANGE_WORD.fullmatch(link))
