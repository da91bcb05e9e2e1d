"""The small interface that every search backend implements."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, Protocol

from memory_ops.models.errors import RetryableError
from memory_ops.models.vectors import MemoryKey, Vector
from memory_ops.text.terms import Sparse


@dataclass(frozen=True)
class Point:
    key: MemoryKey
    version: int
    kind: str
    user: str | None
    dense: Vector | None
    """None when the embedder can't read the text, which is then found by its words alone."""
    sparse: Sparse
    tags: Sequence[str] = ()
    learned_at: datetime | None = None


@dataclass(frozen=True)
class Scope:
    """What a search may see. A point that has a user is visible to that user only."""

    workspaces: Sequence[str]
    kinds: Sequence[str]
    user: str | None = None
    tags: Sequence[str] = ()
    """A point must have all of them."""
    since: datetime | None = None


class Hit(NamedTuple):
    key: MemoryKey
    version: int
    score: float
    """BM25, or a cosine that may be off in its third decimal."""


class Hits(NamedTuple):
    """Each list is best first."""

    dense: list[Hit]
    sparse: list[Hit]


class IndexMissing(RetryableError):
    """The generation's files or collection are gone, and must be rebuilt from the ledger."""

    code = "index_missing"


class Index(Protocol):
    """Holds generations: whole copies of the index, so that one is built while another is read.

    Methods are safe to call from any thread. A write can be searched once it returns. Using a
    generation that doesn't exist raises `IndexMissing`; a server that is down raises `Outage`.
    """

    def build(self, generation: str, dimensions: int, points: Iterable[Point]) -> None:
        """Make a new generation from a stream of points, without holding up this process."""

    def create(self, generation: str, dimensions: int) -> None:
        """Make an empty generation, unless it exists or another process is making it."""

    def upsert(self, generation: str, points: Sequence[Point]) -> None: ...

    def delete(self, generation: str, keys: Sequence[MemoryKey]) -> None: ...

    def search(
        self, generation: str, dense: Vector | None, sparse: Sparse, scope: Scope, limit: int
    ) -> Hits: ...

    def versions(self, generation: str, keys: Sequence[MemoryKey]) -> dict[MemoryKey, int]:
        """The versions of those that have a point. Ask for at most a thousand, and at least one."""

    def count(self, generation: str) -> int: ...

    def drop(self, generation: str) -> None:
        """Remove a generation, if it exists."""

    def close(self) -> None: ...
