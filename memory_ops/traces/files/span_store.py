"""Holding spans back until all have been read: exporters scatter a trace over lines and files."""

import pickle
from collections.abc import Iterator
from typing import IO

from memory_ops.traces.otel import Runs
from memory_ops.traces.otel_spans import Span


class SpanStore:
    """The spans wait in `file`, which must be this process's own. Memory holds their offsets."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._runs = Runs[tuple[int, int]]()
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def add(self, place: str, span: Span) -> None:
        offset, self._count = self._file.tell(), self._count + 1
        pickle.dump((place, span), self._file)
        self._runs.add(span, (offset, self._file.tell() - offset))

    def runs(self, most_bytes: int) -> Iterator[tuple[str, list[Span] | None]]:
        """The place of each run's first span, and its spans unless they take too much room."""
        for stored in self._runs.all():
            fits = sum(size for _, size in stored) <= most_bytes
            place, _ = self._load(stored[0][0])
            yield place, [self._load(offset)[1] for offset, _ in stored] if fits else None

    def _load(self, offset: int) -> tuple[str, Span]:
        self._file.seek(offset)
        place, span = pickle.load(self._file)
        return place, span
