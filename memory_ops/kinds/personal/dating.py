"""Writing into a text the dates that its relative times stand for."""

from collections.abc import Sequence
from datetime import datetime

from pydantic import JsonValue

from memory_ops.text.times.spans import Span


def annotated(text: str, spans: Sequence[Span]) -> str:
    """ "yesterday" becomes "yesterday (2023-05-06)", which stays true."""
    written, rest = "", text
    for span in spans:
        before, words, after = rest.partition(span.words)
        if words:
            written += before + words + ("" if span.label in words else f" ({span.label})")
            rest = after
    return written + rest


def time_metadata(said_at: datetime, spans: Sequence[Span]) -> dict[str, JsonValue]:
    """`valid_from` is kept in UTC, so the speaker's own offset is kept here."""
    metadata: dict[str, JsonValue] = {"said_at": said_at.isoformat()}
    if spans:
        metadata["event_from"] = spans[0].start.isoformat()
        metadata["event_to"] = spans[0].end.isoformat()
    return metadata
