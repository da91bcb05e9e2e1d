"""Which of a user's memories a request to forget means, as far as code can tell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memory_ops.embedding.base import Embedder
from memory_ops.kinds.personal.dates import is_statement, own_text
from memory_ops.kinds.personal.forget_requests import EVERYTHING, LAST_SAID
from memory_ops.ledger.memories import Stored
from memory_ops.memories.calibration import closeness
from memory_ops.memories.overlap import QueryWords
from memory_ops.memories.vectors import embed
from memory_ops.text.personal.standing import TOPICS, standing_in
from memory_ops.text.personal.subjects import is_of_someone_else, names_a_relative, subjects_of

_NAMES_IT = 0.75
_PARTLY = 0.4
# In the unit of `closeness`.
_CLOSE = 5.0
_ON_ITS_SUBJECT = 2.0

# These ask for a whole subject. "My sister" doesn't ask for all siblings.
_A_SUBJECT = re.compile(
    r"(?:(?:my|our) (?:home |current )?|where (?:i|we) |我们?)?(?:address"
    r"|home|location|live|job|work|employer"
    r"|career|health|medical \w+|allerg\w+|diet|salary|income|finances|pets|children|kids|religion"
    r"|relationship|medications?|[住地]址|住在?哪里?|工作"
    r"|健康|身体|病情?|过敏|饮食|工资|收入|宠物|孩子)",
    re.I,
)
_REFERS_BACK = re.compile(r"(?:(?:and|but) )?(?:she|he|her|his|they|their)\b|[她他]", re.I)
_NAME_AFTER = r"\b{}(?:['’]s name is| is called| is named| called| named|,)? (?-i:([A-Z][a-z]+))"


@dataclass(frozen=True)
class Nearness:
    row: Stored
    share: float
    closeness: float | None
    is_meant: bool


def by_nearness(embedder: Embedder, topic: str, earlier: Sequence[Stored]) -> list[Nearness]:
    """`earlier` is oldest first. Those that are meant lead the answer."""
    if topic in (EVERYTHING, LAST_SAID):
        last = [row for row in earlier if is_statement(row.memory)][-1:] or earlier[-1:]
        return [
            Nearness(row, 0, None, is_meant=topic == EVERYTHING or row is last[0])
            for row in reversed(earlier)
        ]
    words, texts = QueryWords(topic), [own_text(row.memory) for row in earlier]
    shares = [words.overlap(text).share for text in texts]
    closes = _closenesses(embedder, topic, earlier)
    theirs = [
        at
        for at, text in enumerate(texts)
        if names_a_relative(topic) or not is_of_someone_else(text)
    ]
    meant = {at for at in theirs if shares[at] >= _NAMES_IT}
    if _A_SUBJECT.fullmatch(topic):
        meant.update(at for at in theirs if _is_on(topic, texts[at], closes[at]))
    if not meant and theirs:
        best = max(theirs, key=lambda at: (_CLOSE * shares[at] + (closes[at] or 0), at))
        is_near = shares[best] >= _PARTLY if closes[best] is None else (closes[best] or 0) >= _CLOSE
        # A brother is as near to "my sister" as anything could be.
        meant = {best} if is_near and (shares[best] or not names_a_relative(topic)) else set()
    meant |= _about_the_same_person(topic, texts, meant)
    found = [Nearness(row, shares[at], closes[at], at in meant) for at, row in enumerate(earlier)]
    return sorted(
        found, key=lambda its: (-its.is_meant, -_CLOSE * its.share - (its.closeness or 0))
    )


def _is_on(topic: str, text: str, close: float | None) -> bool:
    subjects = subjects_of(topic)
    if {TOPICS[name] for name in standing_in(text) if name in TOPICS} & subjects:
        return True
    return bool(subjects & subjects_of(text)) and (close is None or close >= _ON_ITS_SUBJECT)


def _about_the_same_person(topic: str, texts: Sequence[str], meant: set[int]) -> set[int]:
    """After "My sister Dana…", what goes on with "She", and what names Dana."""
    named = re.compile(_NAME_AFTER.format(re.escape(topic.split()[-1])), re.I)
    names = {name for at in meant for name in named.findall(texts[at]) if names_a_relative(topic)}
    found = set(meant)
    for at, text in enumerate(texts):
        if (at - 1 in found and _REFERS_BACK.match(text)) or names & set(re.findall(r"\w+", text)):
            found.add(at)
    return found


def _closenesses(embedder: Embedder, topic: str, rows: Sequence[Stored]) -> list[float | None]:
    asked = embed(embedder, [topic])[0].vector
    vectors = {
        at: v for at, row in enumerate(rows) if (v := row.vector(embedder.model)) is not None
    }
    if asked is None or not vectors:
        return [None] * len(rows)
    found = dict(
        zip(vectors, closeness(embedder, asked, np.array([*vectors.values()])), strict=True)
    )
    return [found.get(at) for at in range(len(rows))]
