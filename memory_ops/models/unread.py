"""Counting the parts of a trace that no reader understands, so that they can be reported.

They are met deep inside pydantic's validators, which can't be handed a counter.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_COUNTS: ContextVar[Counter[str] | None] = ContextVar("unread", default=None)
_TYPE = re.compile(r"[\w.$/-]{1,40}", re.ASCII)
_MOST_KINDS = 50


@contextmanager
def counting_unread(counts: Counter[str]) -> Iterator[None]:
    token = _COUNTS.set(counts)
    try:
        yield
    finally:
        _COUNTS.reset(token)


def note_unread(what: str, kind: object = None) -> None:
    """`kind` is the part's own name for its type. It is shown only if it looks like one."""
    if (counts := _COUNTS.get()) is None:
        return
    is_named = isinstance(kind, str) and _TYPE.fullmatch(kind)
    label = f"{what} of type {kind}" if is_named else what
    counts[label if label in counts or len(counts) < _MOST_KINDS else what] += 1


def describe_unread(counts: dict[str, int]) -> str:
    listed = ", ".join(f"{label} ({count:,})" for label, count in Counter(counts).most_common())
    return f"Not understood, and left out: {listed}"
