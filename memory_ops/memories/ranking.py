"""Putting candidates in order, and telling which are relevant at all.

The order is relative: something always comes first. The floor is absolute: it looks at one query
and one memory, so it means the same among ten memories as among ten thousand.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from memory_ops.embedding.base import Embedder
from memory_ops.memories.calibration import closeness
from memory_ops.memories.omissions import leave_out
from memory_ops.memories.overlap import Overlap, QueryWords, term_indices
from memory_ops.memories.search import Candidate, Found
from memory_ops.memories.search_text import sparse_text
from memory_ops.models.lazy import lazy
from memory_ops.models.memories import Memory

# All in the unit of `closeness`: standard deviations above what unrelated texts reach.
_BEST_BM25 = 6.0
_SAME_ADVICE = 4.0
_ENOUGH = 3.75
_WHOLE_QUERY_SHARED = 2.5
_MOST_FOR_LENGTH = 1.0

_LEAST_BM25_WEIGHT = 0.25
_ONE_WORD = 0.9
_NEARLY_ALL = 0.75


@dataclass
class Ranked:
    candidate: Candidate
    closeness: float | None
    score: float
    query: QueryWords
    evidence_multiplier: float = 1
    """What its evidence is multiplied by."""
    asked_for: bool = False
    """Whether the request named it, so that it is relevant whatever the query."""
    shown: Memory | None = None
    text: str = ""
    """Its entry in the prompt."""
    after: tuple[str, ...] = ()
    """The ids of memories that come before it, and that it would mislead without."""
    note: str = ""
    """How it stands to those, or they to it."""

    @property
    def memory(self) -> Memory:
        """As the asker gets it."""
        return self.shown or self.candidate.memory

    @property
    def relevance(self) -> float:
        return 1 if self.asked_for else self.score / (self.score + _ENOUGH)

    @lazy
    def overlap(self) -> Overlap:
        return self.query.overlap(searched_text(self.candidate))

    @property
    def evidence(self) -> float:
        found = evidence(self.closeness, self.overlap)
        # A long dialogue's vector is close to no single fact, so there the words may speak alone.
        if self.candidate.fields.kind == "personal" and self.overlap.chance >= _ONE_WORD:
            found = max(found, evidence(None, self.overlap))
        return found * self.evidence_multiplier

    def clears(self, floor: float) -> bool:
        # Words only add, so a memory that is close enough needn't be read.
        is_close = (self.closeness or 0) >= floor * (_ENOUGH + _MOST_FOR_LENGTH)
        return is_close or self.evidence >= floor

    def matched_words(self) -> list[str]:
        """Only in the text that the asker gets: its cues are other users' words."""
        return self.query.words_in(f"{self.memory.when_to_use}\n{self.memory.content}")

    def explanation(self) -> dict[str, float]:
        signals = {
            "cosine": self.candidate.cosine,
            "closeness": self.closeness,
            "bm25": self.candidate.bm25,
            "score": self.score,
            "shared_words": self.overlap.words,
            "query_share": self.overlap.share,
            "evidence": self.evidence,
        }
        return {name: round(value, 4) for name, value in signals.items() if value is not None}


def ranked(embedder: Embedder, text: str, found: Found, floor: float) -> Iterator[Ranked]:
    """The candidates that clear the floor, best first. Each is read only when its turn comes."""
    items = list(scored(embedder, text, found))
    waiting = [_place(item, item.score, at) for at, item in enumerate(items)]
    heapq.heapify(waiting)
    given: list[frozenset[int]] = []
    echoes: dict[int, _Echo] = {}
    while waiting:
        at = heapq.heappop(waiting)[-1]
        item = items[at]
        if (echo := echoes.get(at)) is None:
            if not item.clears(floor):
                continue
            fields = item.candidate.fields
            advice = term_indices(fields.content) if fields.kind == "task" else frozenset()
            echo = echoes[at] = _Echo(advice)
        # Three lessons that give much the same advice are worth less than three that differ.
        has_grown = echo.grows_with(given)
        score = max(0, item.score - _SAME_ADVICE * echo.worst)
        if has_grown:
            heapq.heappush(waiting, _place(item, score, at))
        elif _is_overcome(item, items, floor):
            leave_out("overcome", item.candidate.fields)
        else:
            given.append(echo.advice)
            item.score = score
            yield item


def _place(item: Ranked, score: float, at: int) -> tuple[float, int, str, str, int]:
    fields = item.candidate.fields
    return -score, -fields.support, fields.id, fields.workspace, at


@dataclass
class _Echo:
    """How much of a lesson's advice a better one has given."""

    advice: frozenset[int]
    worst: float = 0
    compared: int = 0

    def grows_with(self, given: Sequence[frozenset[int]]) -> bool:
        before = self.worst
        for better in given[self.compared :]:
            if shared := len(self.advice & better):
                self.worst = max(self.worst, shared / (len(self.advice) + len(better) - shared))
        self.compared = len(given)
        return self.worst > before


def _is_overcome(item: Ranked, others: Sequence[Ranked], floor: float) -> bool:
    """That one run never got past an error is no news beside another run's way past it."""
    fields = item.candidate.fields
    if fields.author != "extractive" or item.candidate.memory.metadata.get("type") != "failure":
        return False
    return any(
        other.candidate.fields.when_to_use == fields.when_to_use
        and other.candidate.memory.metadata.get("type") == "recovery"
        and other.clears(floor)
        for other in others
    )


def scored(embedder: Embedder, text: str, found: Found) -> Iterator[Ranked]:
    if not found.candidates:
        return
    words = QueryWords(text)
    best = max(found.candidates, key=lambda candidate: candidate.bm25)
    # BM25 has a best hit however poor, so its weight follows that hit's share of the query.
    bm25_weight = _BEST_BM25 * max(_LEAST_BM25_WEIGHT, words.overlap(searched_text(best)).share)
    for candidate, close in zip(found.candidates, closenesses(embedder, found), strict=True):
        by_words = bm25_weight * candidate.bm25 / (best.bm25 or 1)
        # Without a vector the words speak for both halves, or such a memory could never lead.
        score = by_words + (by_words if close is None else close)
        yield Ranked(candidate, close, max(0, score), words)


def searched_text(candidate: Candidate) -> str:
    return sparse_text(candidate.fields.when_to_use, candidate.fields.content, candidate.cues)


def evidence(close: float | None, overlap: Overlap) -> float:
    """How sure it is that the memory bears on the query. 1 is just enough."""
    found = overlap.words / max(_ONE_WORD, overlap.chance)
    if close is not None:
        # Long texts on one subject share words, so long texts that don't must be closer.
        needed = _ENOUGH + min(overlap.chance, _MOST_FOR_LENGTH)
        found = (close + _WHOLE_QUERY_SHARED * overlap.share) / needed
    # The embedder sees only a memory's start and its first cue. Words alone must find the rest.
    is_quoted = overlap.share >= _NEARLY_ALL and overlap.words > max(2, overlap.chance)
    return max(found, 1 if overlap.keywords or is_quoted else 0)


def closenesses(embedder: Embedder, found: Found) -> list[float | None]:
    vectors = {
        position: candidate.vector
        for position, candidate in enumerate(found.candidates)
        if candidate.cosine is not None and candidate.vector is not None
    }
    measured: dict[int, float] = {}
    if found.query is not None and vectors:
        values = closeness(embedder, found.query, np.array(list(vectors.values())))
        measured = dict(zip(vectors, values, strict=True))
    return [measured.get(position) for position in range(len(found.candidates))]
