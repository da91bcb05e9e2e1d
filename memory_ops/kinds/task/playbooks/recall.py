"""The playbooks that suit a request, if any does.

A playbook's vector is the mean of its requests', so closeness says how typical a request is of it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from memory_ops.kinds.task.playbooks.matching import RequestKind, topics_in
from memory_ops.kinds.task.playbooks.verbs import without_verbs
from memory_ops.memories.overlap import QueryWords
from memory_ops.memories.question import Question
from memory_ops.memories.ranking import Ranked, closenesses, evidence, scored, searched_text
from memory_ops.memories.search import Candidate, Found, Query
from memory_ops.memories.search_text import has_examples

# In the unit of `closeness`.
_ALMOST_AS_CLOSE = 1.5
_ENOUGH = 5.0
_ALL_WORDS_KNOWN = 2.5
_ENOUGH_FOR_THE_SUBJECT = 3.5

_ALMOST_AS_GOOD = 0.7
_MANY_WORDS = 4


def is_found_by_requests(candidate: Candidate) -> bool:
    """Not once a person has rewritten its situation."""
    return has_examples(candidate.cues)


def playbooks_for(question: Question) -> Iterator[Ranked]:
    """The closest, and those that are almost as close, since a request may be vague or double."""
    found = question.found("task", question.asked)
    playbooks = Found(found.query, list(filter(is_found_by_requests, found.candidates)))
    items = list(scored(question.engine.embedder, question.asked.text, playbooks))
    items = [each if each.closeness is None else _by_closeness(each) for each in items]
    items.sort(key=lambda each: (-each.score, -each.candidate.fields.support))
    subject, given = _Subject(question), list[Ranked]()
    for item in items:
        if question.floor and given and _is_far_behind(item, given[0]):
            return
        if not question.floor or (
            _is_new(item, given) and subject.evidence(item) >= question.floor
        ):
            given.append(item)
            yield item


class _Subject:
    """What a request is about. A gym membership is no flight, though both can be cancelled."""

    def __init__(self, question: Question) -> None:
        self._question, self._text = question, without_verbs(question.asked.text)
        self._topics = topics_in(self._text)

    @cached_property
    def _query(self) -> Query:
        asked = self._question.asked
        return asked if self._text == asked.text else Query(asked.embedder, self._text)

    def evidence(self, item: Ranked) -> float:
        """1 is just enough."""
        if item.overlap.keywords:
            return max(1, item.evidence)
        if item.closeness is None:
            return evidence(None, QueryWords(self._text).overlap(searched_text(item.candidate)))
        known = self._topics & topics_in(searched_text(item.candidate).replace("_", " "))
        by_words = _ALL_WORDS_KNOWN * len(known) / max(1, len(self._topics))
        found = (item.closeness + by_words) / _ENOUGH
        if found < self._question.floor or len(known) >= min(_MANY_WORDS, len(self._topics)):
            return found
        # Other words may mean the same, which only the subject's own vector can tell.
        alone = closenesses(self._query.embedder, Found(self._query.vector, [item.candidate]))
        return min(found, (alone[0] or 0) / _ENOUGH_FOR_THE_SUBJECT)


def _by_closeness(item: Ranked) -> Ranked:
    """Words would favour the playbook with the most runs. Doubled, as a score has two halves."""
    return replace(item, score=max(0, 2 * (item.closeness or 0)))


def _is_far_behind(item: Ranked, best: Ranked) -> bool:
    if item.closeness is None or best.closeness is None:
        return item.score < _ALMOST_AS_GOOD * best.score
    return item.closeness < best.closeness - _ALMOST_AS_CLOSE


def _is_new(item: Ranked, given: Sequence[Ranked]) -> bool:
    """Of two playbooks for one change, the closer is enough."""
    changes = [
        RequestKind.of_playbook(each.candidate.memory.metadata).changes for each in (item, *given)
    ]
    return not changes[0] or changes[0] not in changes[1:]
