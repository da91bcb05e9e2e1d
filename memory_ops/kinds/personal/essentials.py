"""The lines of a profile that code picks: what must reach the agent whatever it was asked."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from memory_ops.kinds.personal.dates import day, is_statement, said_order
from memory_ops.kinds.personal.fact import holds
from memory_ops.kinds.personal.ledger import personal_claims, personal_subjects
from memory_ops.kinds.personal.ledger.personal_subjects import Mention
from memory_ops.ledger import search_rows
from memory_ops.memories.overlap import QueryWords, term_indices
from memory_ops.models.ids import digest
from memory_ops.models.memories import Memory
from memory_ops.models.personal import ProfileLine
from memory_ops.text.personal.standing import (
    ACCESS,
    ALLERGIES,
    DIET,
    GRAVE,
    HEALTH,
    HOME,
    INSTRUCTIONS,
    RETRACTION,
    TOPICS,
    standing_in,
)
from memory_ops.text.terms import EVERYDAY, term_index

_MOST_LINES = {ALLERGIES: 10, HEALTH: 6, ACCESS: 4, DIET: 3, HOME: 1, INSTRUCTIONS: 8}
# Repeats, and a fact beside its statement, make one line.
_MOST_READ = {topic: 3 * most + 3 for topic, most in _MOST_LINES.items()} | {RETRACTION: 30}
_OF_ONE_GIST = 2
_ONE_WORD = 0.6
_EVERYDAY = frozenset(map(term_index, EVERYDAY))
_HAS_NONE = re.compile(
    r"\b(?:no|any) (?:\w+ )?allergies|not allergic to any|没有?(?:任何)?过敏|都不过敏", re.I
)


@dataclass(frozen=True)
class _Said:
    words: str
    memory: Memory
    gist: str | None


def essentials(
    db: Connection, workspace: str, user: str
) -> tuple[list[ProfileLine], datetime | None]:
    """Newest first within each topic, and when the last of them changed."""
    mentions = personal_subjects.latest(db, workspace, user, _MOST_READ)
    amounts = Counter(each.subject for each in mentions)
    if crowded := [topic for topic in GRAVE if amounts[topic] > _MOST_LINES[topic]]:
        mentions = [each for each in mentions if each.subject not in crowded]
        mentions += personal_subjects.latest_of_each(db, workspace, user, crowded, _OF_ONE_GIST)
    standing = _worth_reading([each for each in mentions if each.subject != RETRACTION])
    remarks = [each for each in mentions if each.subject == RETRACTION]
    taking_back = _taking_back(standing, remarks)
    retractions = [each for each in remarks if each.memory_id in taking_back]
    ids = list({each.memory_id for each in (*standing, *retractions)})
    loaded = {row.fields.id: row.whole() for row in search_rows.load(db, workspace, ids)}
    outdated = _outdated_quotes(db, workspace, [i for i in loaded if is_statement(loaded[i])])
    said: dict[str, list[_Said]] = {topic: [] for topic in _MOST_READ}
    for topic, id_, words, _, gist in (*standing, *retractions):
        if words and id_ in loaded and not any(holds(words, old) for old in outdated.get(id_, ())):
            said[topic].append(_Said(words, loaded[id_], gist))

    shown = [(topic, each) for topic in TOPICS for each in _current(topic, said, taking_back)]
    times = (each.memory.updated_at for _, each in shown)
    return [_line(topic, each) for topic, each in shown], max(times, default=None)


def _worth_reading(mentions: Sequence[Mention]) -> list[Mention]:
    """Most of a long history has been said again, or pushed out by newer lines."""
    seen: dict[str, set[str]] = {topic: set() for topic in _MOST_LINES}
    kept = []
    for each in sorted(mentions, key=lambda each: (each.time, each.memory_id), reverse=True):
        words, its = (each.words or "").casefold(), seen[each.subject]
        if words not in its and len(its) < 2 * _MOST_LINES[each.subject] + 1:
            its.add(words)
            kept.append(each)
    return kept


def _taking_back(lines: Sequence[Mention], remarks: Sequence[Mention]) -> dict[str, set[str]]:
    """For each remark that shares enough words with earlier lines, their memories."""
    found: dict[str, set[str]] = {}
    worded = [(each, term_indices(each.words or "") - _EVERYDAY) for each in remarks]
    for line in lines if remarks else ():
        its = term_indices(line.words or "")
        for remark, words in worded:
            may = remark.time >= line.time and not its.isdisjoint(words)
            if may and _bears_on(QueryWords(line.words or ""), remark.words or ""):
                found.setdefault(remark.memory_id, set()).add(line.memory_id)
    return found


def _current(
    topic: str, said: dict[str, list[_Said]], concerns: dict[str, set[str]]
) -> list[_Said]:
    kept = list(_distinct(said[topic]))
    if topic == HOME:
        by_speaker = {str(each.memory.metadata.get("speaker")): each for each in reversed(kept)}
        return list(by_speaker.values())
    if topic == ALLERGIES:
        kept[1:] = [each for each in kept[1:] if not _only_denies(each.words)]
    newest = {each.gist: each for each in reversed(kept)}
    kept = sorted(kept, key=lambda each: newest[each.gist] is not each)[: _MOST_LINES[topic]]
    # Code can't tell whether such a remark ends the line, so the agent gets both.
    taking_back = [
        later
        for later in said[RETRACTION]
        if any(
            said_order(later.memory) > said_order(each.memory)
            and each.memory.id in concerns[later.memory.id]
            for each in kept
        )
    ]
    return _newest_first([*kept, *_newest_first(taking_back)[: len(kept)]])


def _only_denies(words: str) -> bool:
    rest, denials = _HAS_NONE.subn("", words)
    return bool(denials) and ALLERGIES not in standing_in(rest)


def _distinct(said: Sequence[_Said]) -> Iterator[_Said]:
    """Newest first. A fact stands in for the statement that it came from."""
    stated = {at for each in said if not is_statement(each.memory) for at in _cited(each.memory)}
    seen = set()
    for each in _newest_first(said):
        key = (each.words.casefold(), str(each.memory.metadata.get("speaker")))
        if key not in seen and not (is_statement(each.memory) and stated & _cited(each.memory)):
            seen.add(key)
            yield each


def _outdated_quotes(db: Connection, workspace: str, ids: list[str]) -> dict[str, list[str]]:
    drawn = personal_claims.behind_outdated(db, workspace, ids)
    return {
        id_: [
            str(row.whole().metadata.get("quote", ""))
            for row in search_rows.load(db, workspace, facts)
            if row.fields.status == "superseded"
        ]
        for id_, facts in drawn.items()
    }


def _bears_on(line: QueryWords, remark: str) -> bool:
    return line.overlap(remark).words >= max(_ONE_WORD, line.size / 4)


def _newest_first(said: Sequence[_Said]) -> list[_Said]:
    return sorted(said, key=lambda each: said_order(each.memory), reverse=True)


def _cited(memory: Memory) -> set[tuple[str, str]]:
    return {(source.id, id_) for source in memory.sources for id_ in source.message_ids}


def _line(topic: str, said: _Said) -> ProfileLine:
    memory, text = said.memory, said.words
    if is_statement(memory):
        speaker = f"{memory.metadata['speaker']} " if "speaker" in memory.metadata else ""
        text = f"({speaker}said {day(memory, said_order(memory)[0])}) {text}"
    return ProfileLine(id=digest([topic, memory.id]), topic=topic, text=text, facts=[memory.id])
