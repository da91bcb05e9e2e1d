"""The playbooks that suit a request, if any does.

A playbook's vector is the mean of its requests', so closeness says how typical a request is of it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memory_ops.kinds.task.playbooks.matching import RequestKind, topics_in
from memory_ops.kinds.task.playbooks.verbs import says_verb, without_verbs
from memory_ops.memories.omissions import leave_out
from memory_ops.memories.overlap import QueryWords
from memory_ops.memories.question import Question
from memory_ops.memories.ranking import Ranked, closenesses, evidence, scored, searched_text
from memory_ops.memories.search import Candidate, Found, Query
from memory_ops.memories.search_text import has_examples
from memory_ops.models.lazy import lazy

# In the unit of `closeness`.
_ALMOST_AS_CLOSE = 1.5
_ENOUGH = 5.0
_ALL_WORDS_KNOWN = 2.5
_ENOUGH_FOR_THE_SUBJECT = 3.5

_ALMOST_AS_GOOD = 0.7
_ENOUGH_BY_WORDS_ALONE = 0.3
_MANY_WORDS = 4


def is_found_by_requests(candidate: Candidate) -> bool:
    """Not once a person has rewritten its situation."""
    return has_examples(candidate.cues)


def playbooks_for(question: Question) -> Iterator[Ranked]:
    """The closest, and any that is almost as close or asked for besides."""
    found = question.found("task", question.asked)
    playbooks = Found(found.query, list(filter(is_found_by_requests, found.candidates)))
    if not playbooks.candidates:
        return
    items = list(scored(question.engine.embedder, question.asked.text, playbooks))
    items = [each if each.closeness is None else _by_closeness(each) for each in items]
    items.sort(key=lambda each: (-each.score, -each.candidate.fields.support))
    subject, given = _Subject(question), list[Ranked]()
    for item in items:
        if not question.floor or (
            _adds_to(item, given, question.asked.text) and subject.evidence(item) >= question.floor
        ):
            given.append(item)
            yield item
        elif given:
            leave_out("closer_playbook", item.candidate.fields)


class _Subject:
    """What a request is about. A gym membership is no flight, though both can be cancelled."""

    def __init__(self, question: Question) -> None:
        self._question, self._text = question, without_verbs(question.asked.text)
        self._topics = topics_in(self._text)

    @lazy
    def _query(self) -> Query:
        asked = self._question.asked
        return asked if self._text == asked.text else Query(asked.embedder, self._text)

    def evidence(self, item: Ranked) -> float:
        """1 is just enough."""
        if item.overlap.keywords:
            return max(1, item.evidence)
        if item.closeness is None:
            shared = QueryWords(self._text).overlap(searched_text(item.candidate))
            return min(evidence(None, shared), shared.share / _ENOUGH_BY_WORDS_ALONE)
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


def _adds_to(item: Ranked, given: Sequence[Ranked], request: str) -> bool:
    if not given:
        return True
    kind, *others = (RequestKind.of_playbook(e.candidate.memory.metadata) for e in (item, *given))
    if kind.changes and any(kind.changes == other.changes for other in others):
        return False  # of two playbooks for one change, the closer is enough
    is_new_verb = not any(says_verb(other.verb, kind.verb) for other in others)
    return not _is_far_behind(item, given[0]) or (is_new_verb and says_verb(request, kind.verb))
