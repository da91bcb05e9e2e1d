"""Ranking one user's facts and statements."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice

from memory_ops.engine import Engine
from memory_ops.index.base import Scope
from memory_ops.kinds.personal.dates import (
    When,
    dates_from,
    is_statement,
    own_text,
    said_order,
    told_by,
)
from memory_ops.kinds.personal.later import LaterWords, can_go_stale, subject_vector
from memory_ops.kinds.personal.ledger import personal_claims, personal_subjects, personal_times
from memory_ops.kinds.personal.surroundings import with_surroundings
from memory_ops.ledger import memories
from memory_ops.ledger.subjects import CHANGE
from memory_ops.memories.omissions import leave_out
from memory_ops.memories.overlap import QueryWords
from memory_ops.memories.ranking import Ranked, closenesses, searched_text
from memory_ops.memories.search import Candidate, Found, Query, find
from memory_ops.models.memories import Memory
from memory_ops.models.vectors import MemoryKey
from memory_ops.text.personal.subjects import RELATIVES, is_of_someone_else, subjects_of
from memory_ops.text.terms import Sparse, query_vector, term_index, terms
from memory_ops.traces.harness import own_words

# In the unit of `closeness`. Words weigh more than for lessons: people ask by names and things.
_BEST_BM25 = 18.0
_RIGHT_TIME = 6.0
_BEST_BM25_FOR_A_QUESTION = 12.0
_RIGHT_SPEAKER = 10.0
_RIGHT_SUBJECT = 2.0
_ON_ITS_SUBJECT = 2.0
_AN_EVENT = 2.5
_A_QUESTION = 2.0
_A_MENTION_OF_ONESELF = 0.5
_MOST_MENTIONS = 3
_FACT = 4.0

_LEAST_BM25_WEIGHT = 0.25
_ONE_WORD = 0.9
_WITHOUT_VECTOR = 1.5
# A time or a name is the point of a short question, and an aside in a long dialogue.
_QUESTION_WORDS = 10
# A person's remarks resemble a question less than a lesson resembles its task.
_EVIDENCE_MULTIPLIER = 4 / 3
# "What did I do last week?" has little but its time to go by, and "What does Ada do?" its name.
_EVIDENCE_MULTIPLIER_IF_NAMED = 3.0

_SPARE_CANDIDATES = 20
_FOR_SPEAKERS = 2  # times as many, since the index can't tell whose each is
_MOST_CANDIDATES = 2_000
_MOST_BY_TIME = 200
_MOST_TIMES = 3
_MOST_HITS = 3
_MOST_SUBJECTS = 5
_LATEST_ON_A_SUBJECT = 8
_LATEST_CHANGES = 20
_AROUND = 16

_QUESTION_CHARS = 100
_NUMBER = re.compile(r"(?<!\d)\d{4}(?!\d)")
_DATE = re.compile(r"\(\d{4}\b[^()]{0,24}\)")
_ONESELF = re.compile(r"\b(?:I|[Mm][ey]|[Ww]e|[Oo]ur)\b|我")
_ABOUT_ONESELF = re.compile(r"\b(?:i|my|we|our|user|home)\b|(?<![帮给替])我|用户|家", re.I)


def about_user(
    engine: Engine, query: Query, scope: Scope, when: When, top_k: int, floor: float
) -> Iterator[Ranked]:
    """What clears the floor, best first, except that facts and later statements lead."""
    wanted, asked = 2 * top_k + _SPARE_CANDIDATES, _subjects_asked(query.text)
    subjects = asked or frozenset()
    besides = _by_time(engine, scope, when) | _by_subject(engine, scope, subjects)
    found, cutoff = _candidates(engine, query, scope, when, wanted, besides)
    query, speakers = _without_speakers(query, found)
    if speakers:
        found, cutoff = _candidates(engine, query, scope, when, _FOR_SPEAKERS * wanted, besides)

    scored = list(
        _scored(query, _without_lookalike_dates(query, found, when), cutoff, when, speakers)
    )
    is_question = QueryWords(query.text).size <= _QUESTION_WORDS
    relevant = [
        replace(item, score=item.score + _RIGHT_SUBJECT) if is_on_it else item
        for item in (with_surroundings(scored) if is_question else scored)
        if (is_on_it := _is_on(subjects, item)) or item.clears(floor)
    ]
    relevant = _without_old_news(engine, relevant, when)
    order = sorted(_without_restatements(relevant), key=_best_then_latest, reverse=True)
    hits = (item for item in order if _is_the_users(item.candidate.memory))
    leading = list(islice(hits, top_k))
    facts_first = sorted(leading, key=lambda item: is_statement(item.candidate.memory))
    if when.past or not leading:  # a question about the past wants what was said then
        return chain(facts_first, hits)
    stale = [hit.candidate for hit in leading if can_go_stale(hit.candidate.memory)][:_MOST_HITS]
    on_subject = _by_subject(engine, scope, _subjects_around(stale))
    pool = found.candidates
    # A search that filled its limit has left some out, and none is by meaning without a vector.
    if stale and (len(pool) >= wanted or stale[0].cosine is None):
        known = {each.key for each in pool}
        pool = [*_around(engine, query, scope, stale[0], on_subject - known), *pool]
    later = LaterWords(query, pool, when, asked, on_subject | besides)
    return later.lead(chain(facts_first, hits), top_k)


def _subjects_asked(text: str) -> frozenset[str] | None:
    """None unless it is a short question about the user."""
    is_personal = len(text) <= _QUESTION_CHARS and _ABOUT_ONESELF.search(text)
    return subjects_of(text) if is_personal else None


def _is_on(subjects: frozenset[str], item: Ranked) -> bool:
    """ "What is my job?" wants "I'm a nurse", and not a sister's job."""
    if not subjects or (item.closeness is not None and item.closeness < _ON_ITS_SUBJECT):
        return False
    text = own_text(item.candidate.memory)
    shared = subjects & subjects_of(text)
    return bool(shared & RELATIVES if is_of_someone_else(text) else shared)


def _is_the_users(memory: Memory) -> bool:
    """Earlier releases stored a harness's text too."""
    return not is_statement(memory) or bool(own_words(own_text(memory)))


def _without_speakers(query: Query, found: Found) -> tuple[Query, set[str]]:
    """A speaker's name is in all that they and their friends say, and drowns the question."""
    names = {str(each.memory.metadata.get("speaker", "")) for each in found.candidates} - {""}
    text, named = query.text, set()
    for name in names if len(text) <= 2 * _QUESTION_CHARS else ():
        whole_name = rf"(?<![a-z]){re.escape(name)}(?:['’]s)?(?![a-z])"
        text, count = re.subn(whole_name, "", text, flags=re.I)
        named |= {name} if count else set()
    return (Query(query.embedder, text) if named and terms(text) else query), named


def _without_lookalike_dates(query: Query, found: Found, when: When) -> Found:
    """A statement is indexed with its dates, and "port 2019" mustn't find all of that year."""
    numbers = set(_NUMBER.findall(query.text))
    if not numbers or when.named or len(query.text) > _QUESTION_CHARS:
        return found
    words = QueryWords(query.text)

    def is_lookalike(each: Candidate) -> bool:
        dates = " ".join(_DATE.findall(f"({each.fields.when_to_use}) {each.fields.content}"))
        said = _DATE.sub("", each.fields.content)
        return bool(numbers & set(_NUMBER.findall(dates))) and not words.overlap(said).words

    return Found(found.query, [each for each in found.candidates if not is_lookalike(each)])


def _by_subject(engine: Engine, scope: Scope, subjects: Iterable[str]) -> set[MemoryKey]:
    most = dict.fromkeys(sorted(subjects)[:_MOST_SUBJECTS], _LATEST_ON_A_SUBJECT)
    if CHANGE in most:
        most[CHANGE] = _LATEST_CHANGES
    if not most or scope.user is None:
        return set()
    with engine.ledger.read() as db:
        return {
            MemoryKey(workspace, mention.memory_id)
            for workspace in scope.workspaces
            for mention in personal_subjects.latest(db, workspace, scope.user, most)
        }


def _subjects_around(hits: Sequence[Candidate]) -> list[str]:
    subjects = [name for each in hits for name in sorted(subjects_of(own_text(each.memory)))]
    any_change = [CHANGE] if hits and hits[0].cosine is None else []
    return [*dict.fromkeys([*any_change, *subjects])][:_MOST_SUBJECTS]


def _around(
    engine: Engine, query: Query, scope: Scope, hit: Candidate, besides: set[MemoryKey]
) -> list[Candidate]:
    """Search again from a hit, since what overturns it may be nothing like the query."""
    vector = subject_vector(query, hit)
    words = query_vector(own_text(hit.memory) if vector is None else "")
    return find(engine, query, scope, _AROUND, words=words, near=vector, besides=besides).candidates


def _candidates(
    engine: Engine, query: Query, scope: Scope, when: When, wanted: int, besides: set[MemoryKey]
) -> tuple[Found, float]:
    """With the BM25 at which the word search was cut off, or 0 if it gave every match."""
    words, limit = _stressed(query.text), wanted
    while True:
        found = find(
            engine, query, scope, limit, words=words, besides=besides, helper=engine.helper
        )
        seen = [each for each in found.candidates if when.sees(each.memory)]
        leave_out(
            "later", *(e.fields for e in found.candidates if when.as_of and not when.sees(e.memory))
        )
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


def _scored(
    query: Query, found: Found, cutoff: float, when: When, speakers: set[str]
) -> Iterator[Ranked]:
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
        score = (_BEST_BM25_FOR_A_QUESTION if focus == 1 else _BEST_BM25) * share
        score = score * _WITHOUT_VECTOR if close is None else score + close
        score += focus * _RIGHT_TIME * when.points_to(memory)
        if not is_statement(memory):
            score += _FACT
        is_speakers = str(memory.metadata.get("speaker")) in speakers
        score += focus * _RIGHT_SPEAKER * is_speakers
        if is_statement(memory) and focus == 1:
            score += _substance(memory)
        is_dated = focus == 1 and any(dates_from(memory, span) for span in when.past)
        multiplier = (
            _EVIDENCE_MULTIPLIER_IF_NAMED if is_dated or is_speakers else _EVIDENCE_MULTIPLIER
        )
        yield Ranked(candidate, close, max(0, score), words, multiplier)


def _substance(statement: Memory) -> float:
    """What tells of oneself or of a dated event answers more than what ends with a question."""
    of_oneself = min(_MOST_MENTIONS, len(_ONESELF.findall(statement.content)))
    is_dated, asks = "event_from" in statement.metadata, statement.content.endswith(("?", "？"))
    return _A_MENTION_OF_ONESELF * of_oneself + _AN_EVENT * is_dated - _A_QUESTION * asks


def _without_old_news(engine: Engine, items: Sequence[Ranked], when: When) -> list[Ranked]:
    """A statement that is partly outdated comes back only for words that none of its facts has."""
    statements = {item.candidate.key: item for item in items if is_statement(item.candidate.memory)}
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
                    leave_out("outdated", key)
    return [item for item in items if item.candidate.key not in old_news]


def _has_more_than(statement: Ranked, facts: Sequence[Memory]) -> bool:
    """Whether the query is after words of the statement that none of `facts` covers."""
    covered = "\n".join(f"{fact.content}\n{fact.metadata.get('quote', '')}" for fact in facts)
    with_it = statement.query.overlap(f"{covered}\n{statement.candidate.memory.content}")
    return with_it.words - statement.query.overlap(covered).words >= _ONE_WORD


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
                leave_out("repeat", item.candidate.fields)
                facts[best] = replace(facts[best], score=max(facts[best].score, item.score))
    return [*facts, *statements]


def _says_more(statement: Ranked, fact: Ranked) -> bool:
    """Whether the query is after a part of the message that the fact left out."""
    said = statement.query.overlap(statement.candidate.memory.content)
    return statement.score > fact.score and said.words >= fact.overlap.words + 1


def _cited(memory: Memory) -> list[tuple[str, str]]:
    return [(source.id, id_) for source in memory.sources for id_ in source.message_ids]


def _best_then_latest(item: Ranked) -> tuple[object, ...]:
    return item.score, said_order(item.candidate.memory), item.candidate.fields.id
