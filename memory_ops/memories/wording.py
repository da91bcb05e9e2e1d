"""Deciding from their words alone whether two texts say the same.

Vectors can't: "enable the cache" and "disable the cache", or "A before B" and "B before A", sit
closer together than most paraphrases do. A wrong merge hides a lesson, while a missed one costs
only a row, so these rules lean towards keeping both.
"""

import re
import unicodedata
from functools import lru_cache

from memory_ops.models.ids import digest
from memory_ops.text.terms import stem

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(
    rf"[{_UNSPACED}]"
    rf"|(?<!\w)(?:--?|\.)?[^\W{_UNSPACED}]+(?:['.][^\W{_UNSPACED}]+)*"
    rf"|[^\W{_UNSPACED}]+"
    r"|[^\w\s.,;:!?'\"`()\[\]“”‘’。、—–-]|!(?==)"
)
_FILLER = frozenset({"a", "an", "the", "please", "always", "you", "should", "that", "请", "的"})
_POLAR = re.compile(
    r"not?|never|\w+n't|cannot|avoid|without|only|unless|except|before|after|instead|all|any"
    r"|more|less|most|least|above|below|(?:un|dis|non)\w{3,}|[不别没勿无非前后]"
)


def words(text: str) -> list[str]:
    """What is left of a text without its case, punctuation, inflection and filler."""
    return [
        _stem(word)
        for position, word in enumerate(_tokens(text))
        # "plan A" names something; "A plan" doesn't.
        if word.lower() not in _FILLER or (word == "A" and position > 0)
    ]


def wording_key(kind: str, user: str | None, content: str) -> str:
    """Equal for memories that give the same advice. It is stored, so it must never change."""
    return digest([kind, user, words(content) or content])


def same_situation(one: str, other: str) -> bool:
    """Whether one `when_to_use` only adds plain words to the other."""
    shorter, longer = sorted((words(one), words(other)), key=len)
    remaining = iter(longer)
    return all(word in remaining for word in shorter) and _decisive(one) == _decisive(other)


def overlap(one: str, other: str) -> float:
    first, second = set(words(one)), set(words(other))
    return len(first & second) / max(len(first | second), 1)


def could_be_paraphrases(one: str, other: str) -> bool:
    """For texts with close vectors: nothing that they differ in is likely to change the advice.

    A paraphrase rewords throughout. Texts that differ in a word or two differ in that word.
    """
    return _decisive(one) == _decisive(other) and len(set(words(one)) ^ set(words(other))) > 4


def _decisive(text: str) -> list[str]:
    """Numbers, identifiers, operators, negations and words of order, as they come."""
    return [
        word.lower()
        for position, word in enumerate(_tokens(text))
        if not word.isalpha()
        or _POLAR.fullmatch(word.lower())
        or (word.isupper() and position > 0 and word != "I")
    ]


def _tokens(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).replace("’", "'"))


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    if word.startswith("-"):
        return word  # -d and -D are different flags
    return stem(word)
