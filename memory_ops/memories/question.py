"""A retrieval's request as each kind gets it, with the search that most kinds want."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from memory_ops.engine import Engine
from memory_ops.index.base import Scope
from memory_ops.memories.distinct import is_repeat
from memory_ops.memories.ranking import Ranked, ranked
from memory_ops.memories.search import Query, find
from memory_ops.models.retrieval import RetrievalRequest

# Candidates from each half of the search beyond twice `top_k`: room for the halves to agree, and
# for repeats. Every one costs a row from the ledger.
_SPARE_CANDIDATES = 10


@dataclass(frozen=True)
class Question:
    engine: Engine
    request: RetrievalRequest
    workspaces: Sequence[str]
    user: str | None
    """As names are stored."""
    asked: Query
    error: Query
    """What the run is stuck on. It is searched apart, or the longer text would drown the other."""
    top_k: int
    floor: float

    @property
    def queries(self) -> list[Query]:
        return [query for query in (self.asked, self.error) if query.text]

    def nearest(self, kind: str) -> Iterator[Ranked]:
        """The queries take turns, starting with the last: a stuck run needs its fix first."""
        engine, scope = self.engine, Scope(self.workspaces, [kind])
        limit = 2 * self.top_k + _SPARE_CANDIDATES
        orders = [
            ranked(engine.embedder, query.text, find(engine, query, scope, limit), self.floor)
            for query in reversed(self.queries)
        ]
        return (item for turn in zip_longest(*orders) for item in turn if item is not None)

    @staticmethod
    def distinct(items: Iterable[Ranked]) -> Iterator[Ranked]:
        kept: list[Ranked] = []
        for item in items:
            if not any(is_repeat(item.candidate, better.candidate) for better in kept):
                kept.append(item)
                yield item
