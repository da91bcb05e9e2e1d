"""Words as search terms, and their BM25 weights.

Stored points hold the terms of their day, so a change to `terms` needs `remq reindex`.
"""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from hashlib import blake2b
from itertools import chain
from typing import NamedTuple

from py_rust_stemmers import SnowballStemmer

from memory_ops.text.stop_words import EVERYDAY_PAIRS, EVERYDAY_WORDS, STOP_CHARACTERS, STOP_WORDS

UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u0f40-\u0fbc\u1000-\u103f\u1780-\u17d3"  # Thai..Khmer
    "\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\uac00-\ud7a3"  # kana; Hangul glues its particles on
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"  # Han
)
"""The scripts whose words can't be found by looking for spaces, as a regex character class."""

# `\w` leaves out vowel signs, and would cut Hindi or pointed Arabic words to pieces.
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0df3"
TOKEN = re.compile(rf"([{UNSPACED}]+)|((?:[^\W{UNSPACED}]|[{_MARKS}])+)")
_CONTRACTION = re.compile(r"(?<=[a-z])(?:n['’]t|['’](?:s|d|m|ll|re|ve))\b", re.IGNORECASE)
_IDENTIFIER_JOINT = re.compile(
    r"_+|(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
)
_ACCENT = re.compile("[\u0300-\u036f\u05b0-\u05bd\u064b-\u065f]")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_MAX_WORD_CHARS = 80
_ASCII_WORD = re.compile(rf"(\w{{1,{_MAX_WORD_CHARS}}})\w*", re.ASCII)
_SLIGHT = 0.2

_K1 = 1.2
_B = 0.75
# Fixed, since a point's weights can't follow the workspace's mean as other points come and go.
_TYPICAL_TERMS = 64

_stemmer = SnowballStemmer("english")


class Sparse(NamedTuple):
    """Hashed terms and their weights. The index multiplies in each term's rarity."""

    indices: list[int]
    values: list[float]


def terms(text: str) -> list[str]:
    """The terms of `text` in order, repeats included.

    An identifier gives itself and its parts. An unspaced script gives characters and pairs.
    """
    plain = unicodedata.normalize("NFKC", text)
    if "'" in plain or "’" in plain:
        plain = _CONTRACTION.sub("", plain)
    if plain.isascii():  # the same, in half the time
        return list(chain.from_iterable(map(_word_terms, _ASCII_WORD.findall(plain))))
    found: list[str] = []
    for run, word in TOKEN.findall(plain):
        found += _run_terms(run) if run else _word_terms(word[:_MAX_WORD_CHARS])
    return found


def stem(word: str) -> str:
    """One word without its case and its English ending. Stored keys rest on it."""
    word = word.casefold()
    return str(_stemmer.stem_word(word)) if word.isascii() and word.isalpha() else word


def document_vector(text: str) -> Sparse:
    """BM25's term-frequency half. The index supplies the other half, rarity, at query time."""
    counts = Counter(map(term_index, terms(text)))
    damping = _K1 * (1 - _B + _B * counts.total() / _TYPICAL_TERMS)
    indices = sorted(counts)
    return Sparse(indices, [counts[i] * (_K1 + 1) / (counts[i] + damping) for i in indices])


def query_vector(text: str) -> Sparse:
    # In a small workspace "sure" or "maybe" can be the rarest word of a chatty query.
    weights = {term_index(term): _SLIGHT if term in EVERYDAY else 1.0 for term in terms(text)}
    indices = sorted(weights)
    return Sparse(indices, [weights[index] for index in indices])


@lru_cache(maxsize=50_000)
def term_weight(term: str) -> float:
    """How much a term says about its text's subject, where a telling word is 1."""
    if _IS_UNSPACED.match(term):
        # A two-character word is three terms, which add up to one.
        return _SLIGHT if len(term) == 1 else 0 if term in EVERYDAY else 1 - 2 * _SLIGHT
    # The stop words are English, and other languages' are mostly short.
    is_short = len(term) <= (2 if term.isascii() else 3)
    return _SLIGHT if is_short or term in EVERYDAY else 1


def _run_terms(run: str) -> list[str]:
    pairs = (run[start : start + 2] for start in range(len(run) - 1))
    return [
        *(character for character in run if character not in STOP_CHARACTERS),
        *(pair for pair in pairs if not STOP_CHARACTERS.issuperset(pair)),
    ]


@lru_cache(maxsize=50_000)
def _word_terms(word: str) -> tuple[str, ...]:
    parts = [_fold(part) for part in _IDENTIFIER_JOINT.split(word) if part]
    stems = [_stemmer.stem_word(part) for part in parts if part and part not in STOP_WORDS]
    if len(parts) > 1:
        # Joined, so that get_user, getUser and GETUSER are one term.
        stems.append(_stemmer.stem_word("".join(parts)))
    return tuple(stems)


def _fold(word: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFD", word.casefold()))


@lru_cache(maxsize=50_000)
def term_index(term: str) -> int:
    """The same number in every process, unlike `hash`."""
    return int.from_bytes(blake2b(term.encode(), digest_size=4).digest())


EVERYDAY = frozenset([*terms(EVERYDAY_WORDS), *EVERYDAY_PAIRS.split(), *"好谢"])
