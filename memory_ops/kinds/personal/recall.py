"""Ranking one user's facts and statements."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from memory_ops.engine import Engine
from memory_ops.index.base import Scope
from memory_ops.kinds.personal.dates import When, dates_from, is_statement, told_by
from memory_ops.kinds.personal.ledger import personal_claims, personal_times
from memory_ops.ledger import memories
from memory_ops.memories.overlap import QueryWords
from memory_ops.memories.ranking import Ranked, closenesses, searched_text
from memory_ops.memories.search import Found, Query, find
from memory_ops.models.memories import Memory
from memory_ops.models.vectors import MemoryKey
from memory_ops.text.terms import Sparse, query_vector, term_index, terms

# In the unit of `closeness`. Words weigh more than for lessons: people ask by names and things.
_BEST_BM25 = 18.0
_RIGHT_TIME = 6.0
_RIGHT_SPEAKER = 3.0
_FACT = 4.0

_LEAST_BM25_WEIGHT = 0.25
_ONE_WORD = 0.9
_WITHOUT_VECTOR = 1.5
# A time or a name is the point of a short question, and an aside in a long dialogue.
_QUESTION_WORDS = 10
# A person's remarks resemble a question less than a lesson resembles its task.
_EVIDENCE_MULTIPLIER = 4 / 3
# "What did I do last week?" has little but its time to go by.
_EVIDENCE_MULTIPLIER_FOR_ITS_DATE = 3.0

_SPARE_CANDIDATES = 20
_MOST_CANDIDATES = 2_000
_MOST_BY_TIME = 200
_MOST_TIMES = 3


def about_user(
    engine: Engine, query: Query, scope: Scope, when: When, top_k: int, floor: float
) -> list[Ranked]:
    """What clears the floor, best first, except that facts lead among the first `top_k`."""
    found, cutoff = _candidates(engine, query, scope, when, 2 * top_k + _SPARE_CANDIDATES)
    relevant = [item for item in _scored(query, found, cutoff, when) if item.clears(floor)]
    relevant = _without_old_news(engine, relevant, when)
    order = sorted(_without_restatements(relevant), key=_best_then_latest)
    leading = sorted(order[:top_k], key=lambda item: is_statement(item.candidate.memory))
    return [*leading, *order[top_k:]]


def _candidates(
    engine: Engine, query: Query, scope: Scope, when: When, wanted: int
) -> tuple[Found, float]:
    """With the BM25 at which the word search was cut off, or 0 if it gave every match."""
    words, by_time, limit = _stressed(query.text), _by_time(engine, scope, when), wanted
    while True:
        found = find(engine, query, scope, limit, words=words, besides=by_time)
        seen = [each for each in found.candidates if when.sees(each.memory)]
        # The index knows no dates, so what was said after `as_of` can crowd out the rest.
        indexed = sum(each.memory.status == "active" for each in seen)
        is_crowded = when.as_of and indexed < wanted and len(found.candidates) >= limit
        if not is_crowded or limit >= _MOST_CANDIDATES:
            scores = [each.bm25 for each in found.candidates if each.bm25]
            return Found(found.query, seen), min(scores) if len(scores) >= limit else 0
        limit = min(8 * limit, _MOST_CANDIDATES)


def _stressed(text: str) -> Sparse:
    """A dialogue keeps coming back to its subject, so a repeated word counts for more."""
    counts = Counter(map(term_index, terms(text)))
    indices, weights = query_vector(text)
    pairs = zip(indices, weights, strict=True)
    return Sparse(indices, [weight * (1 + math.log(counts[index])) for index, weight in pairs])


def _by_time(engine: Engine, scope: Scope, when: When) -> set[MemoryKey]:
    """What the index can't offer: superseded memories, and those that only their date suggests."""
    spans = when.past[-_MOST_TIMES:]
    starts = [*(span.start for span in spans), *filter(None, [when.as_of])]
    keys: set[MemoryKey] = set()
    if not starts or scope.user is None:
        return keys
    with engine.ledger.read() as db:
        for workspace in scope.workspaces:
            ids = []
            for start in starts:
                ids += personal_times.superseded_after(
                    db, workspace, scope.user, start, _MOST_BY_TIME
                )
            for span in spans:
                ids += personal_times.said_between(
                    db, workspace, scope.user, span.start, told_by(span), _MOST_BY_TIME
                )
            keys.update(MemoryKey(workspace, id_) for id_ in ids)
    return keys


def _scored(query: Query, found: Found, cutoff: float, when: When) -> Iterator[Ranked]:
    if not found.candidates:
        return
    words = QueryWords(query.text)
    focus = _QUESTION_WORDS / max(_QUESTION_WORDS, words.size)
    best = max(found.candidates, key=lambda candidate: candidate.bm25)
    best_share = words.overlap(searched_text(best)).share
    for candidate, close in zip(found.candidates, closenesses(query.embedder, found), strict=True):
        memory = candidate.memory
        if memory.status == "active":
            share = (
                max(_LEAST_BM25_WEIGHT, best_share) * max(candidate.bm25, cutoff) / (best.bm25 or 1)
            )
        else:  # it isn't in the index, so it has no BM25
            share = words.overlap(searched_text(candidate)).share
            share *= max(1, _LEAST_BM25_WEIGHT / (max(share, best_share) or 1))
        score = _BEST_BM25 * share
        score = score * _WITHOUT_VECTOR if close is None else score + close
        score += focus * _RIGHT_TIME * when.points_to(memory)
        if not is_statement(memory):
            score += _FACT
        if words.overlap(str(memory.metadata.get("speaker", ""))).words:
            score += focus * _RIGHT_SPEAKER
        is_dated = focus == 1 and any(dates_from(memory, span) for span in when.past)
        evidence_multiplier = (
            _EVIDENCE_MULTIPLIER_FOR_ITS_DATE if is_dated else _EVIDENCE_MULTIPLIER
        )
        yield Ranked(candidate, close, max(0, score), words, evidence_multiplier)


def _without_old_news(engine: Engine, items: Sequence[Ranked], when: When) -> list[Ranked]:
    """A statement that is partly outdated comes back only for words that none of its facts has."""
    statements = {_key(item): item for item in items if is_statement(item.candidate.memory)}
    old_news = set()
    for workspace, keys in groupby(sorted(statements), lambda key: key.workspace):
        with engine.ledger.read() as db:
            drawn = personal_claims.behind_outdated(db, workspace, [key.id for key in keys])
            for id_, fact_ids in drawn.items():
                facts = [row.memory for row in memories.load(db, workspace, fact_ids)]
                key = MemoryKey(workspace, id_)
                is_outdated = any(fact.valid_to and not when.sees(fact) for fact in facts)
                if is_outdated and not _has_more_than(statements[key], facts):
                    old_news.add(key)
    return [item for item in items if _key(item) not in old_news]


def _has_more_than(statement: Ranked, facts: Sequence[Memory]) -> bool:
    """Whether the query is after words of the statement that none of `facts` covers."""
    covered = "\n".join(f"{fact.content}\n{fact.metadata.get('quote', '')}" for fact in facts)
    with_it = statement.query.overlap(f"{covered}\n{statement.candidate.memory.content}")
    return with_it.words - statement.query.overlap(covered).words >= _ONE_WORD


def _key(item: Ranked) -> MemoryKey:
    return MemoryKey(item.candidate.memory.workspace, item.candidate.memory.id)


def _without_restatements(items: Sequence[Ranked]) -> list[Ranked]:
    """A fact takes the place of the statement that it was drawn from."""
    facts = [item for item in items if not is_statement(item.candidate.memory)]
    resting_on = defaultdict(list)
    for place, fact in enumerate(facts):
        for message in _cited(fact.candidate.memory):
            resting_on[message].append(place)

    statements = []
    for item in items:
        if is_statement(item.candidate.memory):
            own = [at for message in _cited(item.candidate.memory) for at in resting_on[message]]
            best = max(own, key=lambda at: facts[at].score, default=None)
            if best is None or _says_more(item, facts[best]):
                statements.append(item)
            else:
                facts[best] = replace(facts[best], score=max(facts[best].score, item.score))
    return [*facts, *statements]


def _says_more(statement: Ranked, fact: Ranked) -> bool:
    """Whether the query is after a part of the message that the fact left out."""
    said = statement.query.overlap(statement.candidate.memory.content)
    return statement.score > fact.score and said.words >= fact.overlap.words + 1


def _cited(memory: Memory) -> list[tuple[str, str]]:
    return [(source.id, id_) for source in memory.sources for id_ in source.message_ids]


def _best_then_latest(item: Ranked) -> tuple[float, float, str]:
    memory = item.candidate.memory
    return -item.score, -(memory.valid_from or memory.created_at).timestamp(), memory.id
