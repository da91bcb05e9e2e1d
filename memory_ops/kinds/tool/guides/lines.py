"""A bullet before it has an id, and the wording that bullets share."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from memory_ops.kinds.tool.ledger.tool_calls import StoredCall
from memory_ops.models.guides import BulletKind

MOST_CITED = 5


@dataclass(frozen=True)
class Line:
    kind: BulletKind
    subject: str
    """What it is about. It stays the same when the text changes."""
    text: str
    calls: list[str]


def cited(calls: Sequence[StoredCall]) -> list[str]:
    return [call.id for call in calls[:MOST_CITED]]


def counted(number: int, noun: str = "call") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def in_quotes(text: str) -> str:
    """A tool's words, which must not pass for the guide's own."""
    return json.dumps(" ".join(text.split()).replace('"', "'"), ensure_ascii=False)


def listed(words: Iterable[str], joint: str = "and") -> str:
    *others, last = words
    return f"{', '.join(others)} {joint} {last}" if others else last
