"""Whether a user's words ask for what a tool does, going by the tool's name."""

import re
from collections.abc import Iterable
from functools import lru_cache

from memory_ops.kinds.task.run import Action
from memory_ops.text.words import name_parts, topics
from memory_ops.traces.endpoints import words_of_endpoint

_SYNONYMS = [
    frozenset(words.split())
    for words in (
        "create add book schedule make insert register reserve buy 创建 添加 新建 预订 购买",
        "delete remove cancel cancellation drop erase clear 删除 取消 移除",
        "update change modify edit set rename move reschedule upgrade downgrade switch correct "
        "修改 更改 更新 改签",
        "send notify 发送 通知",
    )
]
_NAMESPACE = re.compile(r".*(?:\.|__|/|:)(?=\w)")
_NO_ORDER = re.compile(
    r"(?i)<\w+>|\bmake (?=(?:\w+ ){0,2}(?:changes?|sure)\b)|(?:n['’]t|\bnot|\bnever) \w+|不要.."
    r"|\b(?:my|your|our|their|his|her) \w+"
)
_SHORTEST_PREFIX = 3


def verb_of(key: str, others: Iterable[str]) -> str:
    """`others` are the keys of steps near it, which tell `git_push`'s verb from its subject."""
    parts = _parts(key)
    known = [part for part in parts if any(part in verbs for verbs in _SYNONYMS)]
    return next(iter(known or _telling(key, others) or parts), "")


def says_verb(text: str, verb: str) -> bool:
    verbs = next((verbs for verbs in _SYNONYMS if verb in verbs), frozenset([verb]))
    return bool(verb and _asking(verbs).search(_NO_ORDER.sub(" ", text)))


def asks_for_a_change(text: str) -> bool:
    return any(_asking(verbs).search(text) for verbs in _SYNONYMS)


def without_verbs(text: str) -> str:
    """Less the verbs that requests of any kind have."""
    return " ".join(_asking(frozenset().union(*_SYNONYMS)).sub(" ", text).split()) or text


def names_subject(text: str, change: Action, others: Iterable[str]) -> bool:
    """Whether it has a word that tells this change from the others, as "bags" does `baggages`."""
    given = change.step.arguments
    options = [v for v in given.values() if isinstance(v, str)] if isinstance(given, dict) else []
    words = [*_telling(change.key, others), *(v.lower() for v in options if v.isalpha())]
    subjects = [word for word in words if not any(word in verbs for verbs in _SYNONYMS)]
    said = [topic for topic in topics(text) if len(topic) >= _SHORTEST_PREFIX]
    return any(subject.startswith(topic) for subject in subjects for topic in said)


@lru_cache(maxsize=1_024)
def _asking(verbs: frozenset[str]) -> re.Pattern[str]:
    """ "Book it", "have it booked" and "help with booking", but not "the flight that I booked"."""
    stems = "|".join(re.escape(verb.removesuffix("e")) for verb in verbs if verb.isascii()) or "$^"
    forms = [
        rf"\b(?:{stems})(?:e|es|s)?\b",
        rf"\b(?:be|it|them|this|that) (?:{stems})\w?ed\b",
        rf"\b(?:about|for|help|in|me|with) (?:{stems})\w?ing\b",
        *(re.escape(verb[:2]) for verb in verbs if not verb.isascii()),
    ]
    return re.compile("|".join(forms), re.I | re.A)


def _telling(key: str, others: Iterable[str]) -> list[str]:
    shared = {part.removesuffix("s") for other in others if other != key for part in _parts(other)}
    return [part for part in _parts(key) if part.removesuffix("s") not in shared]


def _parts(key: str) -> list[str]:
    tool, _, rest = key.partition(" ")
    return words_of_endpoint(key) or name_parts(f"{_NAMESPACE.sub('', tool)} {rest}")
