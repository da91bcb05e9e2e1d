"""A retrieval's request as each kind gets it, with the search that most kinds want."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse, zip_longest

from memory_ops.engine import Engine
from memory_ops.index.base import Scope
from memory_ops.memories.distinct import is_repeat
from memory_ops.memories.omissions import leave_out
from memory_ops.memories.ranking import Ranked, ranked
from memory_ops.memories.search import Candidate, Found, Query, find
from memory_ops.models.retrieval import RetrievalRequest
from memory_ops.text.redaction import redact_tags
from memory_ops.text.terms import query_vector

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
    _found: dict[tuple[str, Query, str, int], Found] = field(default_factory=dict)

    @property
    def queries(self) -> list[Query]:
        return [query for query in (self.asked, self.error) if query.text]

    @property
    def candidates(self) -> int:
        return 2 * self.top_k + _SPARE_CANDIDATES

    def scope(self, kind: str) -> Scope:
        tags, since = redact_tags(self.request.tags or ()), self.request.since
        return Scope(self.workspaces, [kind], tags=tags, since=since)

    def found(self, kind: str, query: Query, *, cue: str = "", limit: int = 0) -> Found:
        """The index is asked once, however many ways a kind has of choosing among the hits.

        The words of `cue` are searched for in place of the query's.
        """
        if not query.text:
            return Found(None, [])
        if (key := (kind, query, cue, limit)) not in self._found:
            scope, words = self.scope(kind), query_vector(cue or query.text)
            engine, limit = self.engine, limit or self.candidates
            self._found[key] = find(engine, query, scope, limit, words=words, helper=engine.helper)
        return self._found[key]

    def hits(self, kind: str) -> list[Candidate]:
        """All that the searches so far have found."""
        searches = (found for (of, *_), found in self._found.items() if of == kind)
        return [each for found in searches for each in found.candidates]

    def nearest(
        self, kind: str, unless: Callable[[Candidate], bool] = lambda _: False
    ) -> Iterator[Ranked]:
        """The queries take turns, starting with the last: a stuck run needs its fix first."""
        orders = []
        for query in reversed(self.queries):
            vector, hits = self.found(kind, query)
            kept = Found(vector, list(filterfalse(unless, hits)))
            orders.append(ranked(self.engine.embedder, query.text, kept, self.floor))
        return (item for turn in zip_longest(*orders) for item in turn if item is not None)

    @staticmethod
    def distinct(items: Iterable[Ranked]) -> Iterator[Ranked]:
        kept: list[Ranked] = []
        for item in items:
            if any(is_repeat(item.candidate, better.candidate) for better in kept):
                leave_out("repeat", item.candidate.fields)
            else:
                kept.append(item)
                yield item
