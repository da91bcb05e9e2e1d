"""How much of a query's wording a memory shares.

BM25 ranks, but can't say whether its best is any good: its scale follows the workspace, and among
three memories every word is rare. This measure depends on the two texts alone.
"""

import math
import threading
from array import array
from collections import OrderedDict
from itertools import groupby
from typing import NamedTuple

from memory_ops.text.terms import EVERYDAY, TOKEN, term_index, term_weight, terms

_CHANCE = 0.04

_CACHED_TEXTS = 20_000
# Keyed by a hash and holding hashes, so that no erased text lingers here.
_cache: OrderedDict[int, "array[int]"] = OrderedDict()
_cache_lock = threading.Lock()


class Overlap(NamedTuple):
    words: float
    """About how many telling words the two share."""
    share: float
    """What part of the query that is, from 0 to 1."""
    chance: float
    """About how many words two unrelated texts of these lengths could share."""
    keywords: bool
    """Whether the memory holds every word of a query that names something."""


class QueryWords:
    def __init__(self, query: str) -> None:
        self._text = query
        distinct = dict.fromkeys(terms(query))
        self._weights = {term_index(term): term_weight(term) for term in distinct}
        self.size = math.fsum(self._weights.values())
        # On its own, even an everyday word is a keyword: tools are called `think` and `list`.
        is_one_word = query.isascii() and query.isalpha()
        self._names_something = is_one_word or not EVERYDAY.issuperset(distinct)

    def overlap(self, text: str) -> Overlap:
        held = term_indices(text)
        if not held or not self.size:
            return Overlap(0, 0, 0, keywords=False)
        shared = held.intersection(self._weights)
        words = math.fsum(self._weights[index] for index in shared)
        share = words / max(1, self.size)
        chance = _CHANCE * math.sqrt(self.size * len(held))
        holds_all = len(shared) == len(self._weights)
        return Overlap(words, share, chance, self._names_something and holds_all)

    def words_in(self, text: str) -> list[str]:
        """The query's words that `text` shares, as they were typed."""
        held, found = term_indices(text), dict[str, str]()

        def is_held(word: str) -> bool:
            return not held.isdisjoint(map(term_index, terms(word)))

        for run, word in TOKEN.findall(self._text):
            stretches = ("".join(each) for is_in, each in groupby(run, is_held) if is_in)
            for each in filter(is_held, [word, *stretches]):
                found.setdefault(each.casefold(), each)
        return list(found.values())


def term_indices(text: str) -> frozenset[int]:
    """The distinct terms of a stored text."""
    key = hash(text)
    with _cache_lock:
        if key in _cache:
            _cache.move_to_end(key)
            return frozenset(_cache[key])
    indices = frozenset(map(term_index, terms(text)))
    with _cache_lock:
        _cache[key] = array("I", indices)
        if len(_cache) > _CACHED_TEXTS:
            _cache.popitem(last=False)
    return indices
