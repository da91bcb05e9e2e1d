"""Asking the index, and trusting only the ledger's rows."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from time import monotonic
from typing import Any, NamedTuple

from memory_ops.embedding.base import Embedder
from memory_ops.engine import Engine
from memory_ops.index.base import Hit, Hits, IndexMissing, Scope
from memory_ops.ledger import search_rows
from memory_ops.ledger.memories import PRIVATE
from memory_ops.ledger.search_rows import RankingFields, SearchRow
from memory_ops.memories.generations import check_width, live_generation
from memory_ops.memories.overlap import term_indices
from memory_ops.memories.reading import with_live_embedder, with_vectors_of
from memory_ops.memories.scope import why_outside
from memory_ops.memories.vectors import embed
from memory_ops.models.helper import Helper
from memory_ops.models.lazy import lazy
from memory_ops.models.memories import Memory
from memory_ops.models.quotes import Private
from memory_ops.models.turn import in_turn
from memory_ops.models.vectors import MemoryKey, Vector
from memory_ops.text.terms import Sparse, query_vector

_LIKELY_WINNERS = 8
_FRESH_SECONDS = 0.05
_NO_WORDS = Sparse([], [])


@dataclass
class Candidate:
    fields: RankingFields | Memory
    whole: Callable[[], Memory]
    cues: list[str]
    vector: Vector | None
    cosine: float | None
    """None when the embedder can't read the query or the memory."""
    bm25: float
    unparsed_private: dict[str, Any] | None = None
    is_scored: bool = False
    """Whether any run that got it has a score."""

    @classmethod
    def named(cls, memory: Memory) -> "Candidate":
        """One that no search found."""
        return cls(memory, lambda: memory, [], None, None, 0)

    @property
    def key(self) -> MemoryKey:
        return MemoryKey(self.fields.workspace, self.fields.id)

    @lazy
    def memory(self) -> Memory:
        """Slow beside `fields`."""
        return self.whole()

    @property
    def private(self) -> Private | None:
        return PRIVATE.validate_python(self.unparsed_private) if self.unparsed_private else None


@dataclass(frozen=True)
class Query:
    """A text to search for. It is embedded at most once, however many searches it serves."""

    embedder: Embedder
    text: str

    @lazy
    def vector(self) -> Vector | None:
        return embed(self.embedder, [self.text])[0].vector

    @property
    def is_embedded(self) -> bool:
        return "vector" in vars(self)


class Found(NamedTuple):
    query: Vector | None
    candidates: list[Candidate]


class _Early(NamedTuple):
    """The hits by words, and their rows."""

    hits: list[Hit]
    rows: dict[MemoryKey, SearchRow]
    read_at: float

    @property
    def is_fresh(self) -> bool:
        """A slow embedder leaves time for a memory to be erased."""
        return monotonic() - self.read_at < _FRESH_SECONDS


def search(
    engine: Engine, text: str, scope: Scope, limit: int, besides: Collection[MemoryKey] = ()
) -> list[Candidate]:
    """The active memories among the best `limit` by meaning and the best `limit` by words."""

    def read(live: Engine) -> list[Candidate]:
        return find(live, Query(live.embedder, text), scope, limit, besides=besides).candidates

    with in_turn(None):  # it waits for the index
        return with_live_embedder(engine, read)


def find(
    engine: Engine,
    query: Query,
    scope: Scope,
    limit: int,
    *,
    words: Sparse | None = None,
    near: Vector | None = None,
    besides: Collection[MemoryKey] = (),
    even_expired: bool = False,
    helper: Helper | None = None,
) -> Found:
    """`search`, with the query's vector. The memories in `besides` join whatever their status.

    `words` and `near` are searched for in place of the query's own. A `helper` searches for the
    words while the query is embedded.
    """
    live = live_generation(engine)
    if live is None:
        return Found(None, [])
    words = words or query_vector(query.text)
    ask = partial(engine.index.search, live.generation, scope=scope, limit=limit)
    try:
        by_words = partial(ask, None, words)
        early = _search_while_embedding(engine, helper, query, by_words) if words.indices else None
        check_width(live, query.vector)
        dense = query.vector if near is None else near
        if early is None:
            hits = ask(dense, words)
        else:
            hits = Hits([] if dense is None else ask(dense, _NO_WORDS).dense, early.hits)
    except IndexMissing:
        if live_generation(engine) == live:
            raise
        # A reindex has just swapped it out.
        again = partial(find, words=words, near=near, besides=besides, even_expired=even_expired)
        return again(engine, query, scope, limit)

    bm25 = {hit.key: hit.score for hit in hits.sparse}
    keys = dict.fromkeys([*(hit.key for hit in (*hits.dense, *hits.sparse)), *besides])
    rows = early.rows if early and early.is_fresh else {}
    rows |= _rows(engine, [key for key in keys if key not in rows])
    usable = with_vectors_of(query.embedder, rows)
    candidates = [
        _candidate(row, live.model, query.vector, bm25.get(key, 0.0))
        for key in keys
        if (row := usable.get(key))
        and row.fields.user in (None, scope.user)
        and (row.fields.status == "active" or key in besides)
        and (even_expired or not why_outside(scope, row.fields))
    ]
    return Found(query.vector, candidates)


def _search_while_embedding(
    engine: Engine, helper: Helper | None, query: Query, by_words: Callable[[], Hits]
) -> _Early | None:
    def read() -> _Early:
        hits, time = by_words().sparse, monotonic()
        rows = _rows(engine, [hit.key for hit in hits])
        for row in filter(None, (rows.get(hit.key) for hit in hits[:_LIKELY_WINNERS])):
            term_indices(row.fields.content)  # which are cached, for the ranking
        return _Early(hits, rows, time)

    if helper is None or query.is_embedded:
        return None
    with helper.doing(read) as reading:
        _ = query.vector
    return reading.result() if reading else None


def _rows(engine: Engine, keys: list[MemoryKey]) -> dict[MemoryKey, SearchRow]:
    with engine.ledger.read() as db:
        return {
            MemoryKey(workspace, row.fields.id): row
            for workspace, its_keys in groupby(sorted(keys), lambda key: key.workspace)
            for row in search_rows.load(db, workspace, [key.id for key in its_keys])
        }


def _candidate(row: SearchRow, model: str, query: Vector | None, bm25: float) -> Candidate:
    vector = row.embedded.vector if row.embedded and row.embedded.model == model else None
    cosine = None
    if query is not None and vector is not None and vector.shape == query.shape:
        cosine = float(vector.dot(query))
    return Candidate(
        row.fields, row.whole, row.cues, vector, cosine, bm25, row.private, row.is_scored
    )
