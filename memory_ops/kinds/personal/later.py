"""Bringing, with each statement, what its speaker said later on the same subject.

Without an LLM nothing is known to be outdated. The agent gets both, newest first, and judges.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np

from memory_ops.embedding.base import Embedder
from memory_ops.kinds.personal.dates import When, is_statement, own_text, said_order
from memory_ops.memories.calibration import closeness
from memory_ops.memories.overlap import QueryWords
from memory_ops.memories.ranking import Ranked
from memory_ops.memories.search import Candidate, Query
from memory_ops.models.lazy import lazy
from memory_ops.models.memories import Memory
from memory_ops.models.vectors import Vector
from memory_ops.text.personal.speech import own_sentences
from memory_ops.text.personal.standing import ALLERGIES, TOPICS
from memory_ops.text.personal.subjects import (
    RELATIVES,
    is_of_someone_else,
    names_a_relative,
    subjects_of,
    tells_of_a_change,
    tells_of_an_end,
)
from memory_ops.text.terms import UNSPACED

# In the unit of `closeness`.
_ENOUGH = 8.5
_ENOUGH_FOR_THE_BEST_HIT = 7.0
_ENOUGH_TO_MENTION = 5.0
_ENOUGH_TO_MENTION_IF_UNREADABLE = 6.0
_SAME_SUBJECT = 3.0
_A_SUBJECT_NOT_ASKED = 2.0
_A_WORD_IF_UNREADABLE = 5.0
_NAMES_NO_SUBJECT = 0.75
_AN_END = 2.75
_A_CHANGE = 2.25
_AN_EVENT = 1.25
_SAME_WORDS = 3.0
_UNREADABLE = 3.0
_SAME_WORDS_IF_UNREADABLE = 9.0
_NO_SIGN = 1.5
_SAME_FRAME = 0.45
_ORDINARY_CLOSENESS = 3.0
_LEAST_CLOSENESS = 0.0
_FAINT = 1.5
_NEARLY_AS_LIKELY = 2.5

# A long message has some subject and some change in it by chance, and resembles any other.
_ORDINARY = 10
_NEAR, _CLOSEST = 24, 6
_PLAIN_WORDS = 6
_FOR_A_FURTHER_WORD = 0.7
_WORDS_COUNTED_TWICE = 2.0  # an unspaced script gives a term for each pair of characters
_PENALTY_IF_ASKED = 0.25

_PERHAPS = "said later, and may concern the above"
_NEWEST = "the newest on its subject"
_OLDER = "may be outdated by a newer one above"

_HAPPENED = re.compile(
    r"\b(?:I|[Ww]e|[Ss]?[Hh]e|[Tt]hey)(?:['’]ve\b| ha(?:ve|s) \w+(?:ed|en)\b| \w+ed\b)|啦"
)
_ONE_WORD = 0.9
# "I moved it all to Proton" can only be about something that was said before.
_LEANS_ON_IT = re.compile(
    r"\b(?:it|them|everything|that one|instead)\b(?!['’]| is| was)|那个|全[部面]"
)
_UNSPACED = re.compile(f"[{UNSPACED}]")
_DATES = ("2021-01-10", "2023-07-22", "2026-11-03", "2024-04-15")
_OF_ONESELF = ("I have one.", "I am that.", "Mine is this.", "I do it every day.", "What is my")
_common_axes: WeakKeyDictionary[Embedder, Vector] = WeakKeyDictionary()


def bare(embedder: Embedder, vectors: Vector) -> Vector:
    """A statement is embedded with its date and is about its speaker, so any two are alike."""
    if embedder not in _common_axes:
        common = [np.mean(embedder.embed(texts), axis=0) for texts in (_DATES, _OF_ONESELF)]
        _common_axes[embedder] = np.linalg.qr(np.transpose(common))[0]
    common_axes = _common_axes[embedder]
    return _unit(vectors - vectors @ common_axes @ common_axes.T)


def subject_vector(query: Query, hit: Candidate) -> Vector | None:
    """The query says which part of the hit matters."""
    if hit.vector is None or hit.cosine is None or query.vector is None:
        return None
    return _unit(bare(query.embedder, np.array([hit.vector, query.vector])).sum(axis=0))


def can_go_stale(memory: Memory) -> bool:
    """An LLM's facts supersede each other instead."""
    return is_statement(memory) or memory.author == "direct"


class _Remark:
    def __init__(self, candidate: Candidate) -> None:
        self.candidate = candidate
        self.key = (candidate.fields.workspace, candidate.fields.id)

    @lazy
    def text(self) -> str:
        """What it asserts."""
        said = own_text(self.candidate.memory)
        if said.startswith("Asked "):
            return said
        return " ".join(each for each in own_sentences(said) if not each.endswith(("?", "？")))

    @lazy
    def subjects(self) -> frozenset[str]:
        return subjects_of(self.text)

    @lazy
    def order(self) -> tuple[object, ...]:
        return said_order(self.candidate.memory)

    @lazy
    def words(self) -> QueryWords:
        return QueryWords(self.text)


class LaterWords:
    def __init__(
        self,
        query: Query,
        pool: Iterable[Candidate],
        when: When,
        asked: frozenset[str] | None,
        on_subject: Collection[tuple[str, str]],
    ) -> None:
        """`asked` are the subjects of a short question about the user, if the query is one."""
        self._query, self._when, self._on_subject = query, when, on_subject
        self._is_personal, self._asked = asked is not None, asked or frozenset()
        self._pool = {remark.key: remark for remark in map(_Remark, pool)}
        self._readable = [its for its in self._pool.values() if its.candidate.cosine is not None]
        self._closes: dict[tuple[str, str], dict[tuple[str, str], float]] = {}

    def lead(self, hits: Iterable[Ranked], top_k: int) -> Iterator[Ranked]:
        """`hits` in their order, each behind the later ones that it must not come without."""
        given: set[tuple[str, str]] = set()
        order = (
            item
            for place, hit in enumerate(hits)
            for item in self._behind_later(hit, given, is_best=place == 0)
        )
        first = list(islice(order, top_k))
        # It takes a free place, or else the last, unless a surer one is there already.
        has_room = len(first) < top_k or not any(item.after for item in first)
        if self._is_personal and top_k > 1 and first and has_room:
            first[top_k - 1 : top_k - 1] = self._perhaps_after(first, given)
        newer = {id_ for item in first for id_ in item.after}
        for item in first:
            is_newest = item.candidate.fields.id in newer and not item.after
            yield replace(item, note=_NEWEST) if is_newest else item
        yield from order

    def _perhaps_after(self, first: list[Ranked], given: set[tuple[str, str]]) -> list[Ranked]:
        """Too faint a lead to put first, but a missed change costs more than a spare line."""
        best = next((item for item in first if item.after), first[0])
        remark = self._pool[best.candidate.fields.workspace, best.candidate.fields.id]
        is_readable = best.candidate.cosine is not None
        enough = _ENOUGH_TO_MENTION if is_readable else _ENOUGH_TO_MENTION_IF_UNREADABLE
        later = self._after(remark, enough, but=given)[-1:]
        given.update(each.key for each in later)
        return [Ranked(each.candidate, None, 0, best.query, note=_PERHAPS) for each in later]

    def _behind_later(
        self, hit: Ranked, given: set[tuple[str, str]], *, is_best: bool = False
    ) -> Iterator[Ranked]:
        remark = self._pool[hit.candidate.fields.workspace, hit.candidate.fields.id]
        if remark.key in given:
            return
        later = self._after(remark, _ENOUGH_FOR_THE_BEST_HIT if is_best else _ENOUGH)
        for each in later:
            brought = Ranked(each.candidate, None, hit.score, hit.query)
            yield from self._behind_later(brought, given)
        if later:
            after = tuple(each.candidate.fields.id for each in later)
            hit = replace(hit, after=after, note=_OLDER)
        given.add(remark.key)
        yield hit

    def _after(
        self, hit: _Remark, enough: float, but: Collection[tuple[str, str]] = ()
    ) -> list[_Remark]:
        """The likeliest, and the newest that is nearly as likely. Newest first."""
        if not can_go_stale(hit.candidate.memory) or not hit.text:
            return []
        if hit.key not in self._closes:
            self._closes[hit.key] = self._closenesses(hit)
        closes = self._closes[hit.key]
        # Reading a remark is slow, so only the closest and those on its subjects are read.
        others = [other for other in self._pool.values() if other.key not in but]
        near = (other for other in others if closes.get(other.key, -1) >= _LEAST_CLOSENESS)
        by_closeness = sorted(near, key=lambda other: -closes[other.key])[:_NEAR]
        closest = islice((other for other in by_closeness if self._follows(hit, other)), _CLOSEST)
        besides = (
            other
            for other in others
            if other.key not in closes
            or (other.key in self._on_subject and closes[other.key] >= _LEAST_CLOSENESS)
            if self._follows(hit, other)
        )
        scored = [
            (score, other)
            for other in dict.fromkeys([*closest, *besides])
            if (score := self._likelihood(hit, other, closes.get(other.key), enough)) >= enough
        ]
        if not scored:
            return []
        best, likeliest = max(scored, key=lambda pair: (pair[0], pair[1].order))
        likely = (other for score, other in scored if score >= best - _NEARLY_AS_LIKELY)
        return list(dict.fromkeys([max(likely, key=lambda other: other.order), likeliest]))

    def _follows(self, hit: _Remark, other: _Remark) -> bool:
        memory = other.candidate.memory
        ours, theirs = (each.metadata.get("speaker") for each in (hit.candidate.memory, memory))
        is_theirs = not ours or not theirs or ours == theirs
        return is_theirs and other.order > hit.order and self._when.sees(memory)

    def _likelihood(
        self, hit: _Remark, other: _Remark, close: float | None, enough: float
    ) -> float:
        """Or 0, as soon as it is plain that it can't reach `enough`: the later tests are slow."""
        if not other.text or not can_go_stale(other.candidate.memory):
            return 0
        in_common, share, *_ = hit.words.overlap(other.text)
        if close is None:
            score = _UNREADABLE + _SAME_WORDS_IF_UNREADABLE * share
            score = max(score, _A_WORD_IF_UNREADABLE * (in_common >= _ONE_WORD))
        else:
            score = max(close, _FAINT) + _SAME_WORDS * share
        subjects = hit.subjects | self._asked
        shared = subjects and subjects & other.subjects
        is_aside = self._asked & hit.subjects and not shared & self._asked
        score += (_A_SUBJECT_NOT_ASKED if is_aside else _SAME_SUBJECT) * bool(shared)
        leniency = _PENALTY_IF_ASKED if shared & self._asked else 1
        for remark in (hit, other):
            score -= leniency * self._length_penalty(remark)
            if score + _AN_END + _NAMES_NO_SUBJECT < enough:
                return 0
        if _is_of_another(hit.text, other.text) and not shared & RELATIVES:
            return 0
        # Anything said of an allergy is news, however it is put.
        if TOPICS[ALLERGIES] in shared or tells_of_an_end(other.text):
            return score + _AN_END + _NAMES_NO_SUBJECT * bool(_LEANS_ON_IT.search(other.text))
        if score + _A_CHANGE < enough:
            return 0
        if tells_of_a_change(other.text):
            return score + _A_CHANGE
        if _HAPPENED.search(other.text):
            return score + _AN_EVENT
        # Two remarks on one subject mostly both hold.
        return score - _NO_SIGN * (share < _SAME_FRAME)

    def _length_penalty(self, remark: _Remark) -> float:
        # A dialogue's many hits would each bring their like, so only a question gets the discount.
        is_discounted = self._is_personal and _UNSPACED.search(remark.text)
        size = remark.words.size / (_WORDS_COUNTED_TWICE if is_discounted else 1)
        return _FOR_A_FURTHER_WORD * max(0, size - _PLAIN_WORDS)

    def _closenesses(self, hit: _Remark) -> dict[tuple[str, str], float]:
        vector = subject_vector(self._query, hit.candidate)
        if vector is None:
            return {}
        found = closeness(self._query.embedder, vector, self._vectors)
        # Where much was said on one theme, being close says less.
        usual = sorted(found)[-_ORDINARY] if len(found) >= 2 * _ORDINARY else 0
        found = [close - max(0, usual - _ORDINARY_CLOSENESS) for close in found]
        return {remark.key: close for remark, close in zip(self._readable, found, strict=True)}

    @lazy
    def _vectors(self) -> Vector:
        vectors = np.array([remark.candidate.vector for remark in self._readable])
        return bare(self._query.embedder, vectors)


def _is_of_another(earlier: str, later: str) -> bool:
    """A sister's new job says nothing of the user's."""
    return is_of_someone_else(later) and not names_a_relative(earlier)


def _unit(vectors: Vector) -> Vector:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)
