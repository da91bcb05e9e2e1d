"""The words of some texts, and which words of another text they account for."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache

from memory_ops.text.plain_words import FUNCTION_WORDS, PLAIN_WORDS
from memory_ops.text.stop_words import STOP_CHARACTERS
from memory_ops.text.terms import TOKEN, UNSPACED, stem

_GAP = re.compile(r"<[a-z]{2,6}>|…")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_UNIT = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
_JOINT = re.compile(r"_+|(?<=[a-z])(?=[A-Z])")
_COPIED_WORDS = 5
_CHARACTERS_IN_A_WORD = 1.6


class Vocabulary:
    """A word is in it whatever its case and inflection. Nothing is read until it is asked."""

    def __init__(self, *texts: str) -> None:
        self._texts = texts

    def __contains__(self, word: str) -> bool:
        if _UNSPACED.match(word):
            return word in self._stems if len(word) == 1 else self.holds(word)
        return _stem(word) in self._stems

    def holds(self, passage: str) -> bool:
        """Whether one of the texts has this passage, in which a placeholder stands for anything."""
        pieces = [_spaced(piece) for piece in _GAP.split(passage) if TOKEN.search(piece)]
        return all(piece in self._in_order for piece in pieces)

    @cached_property
    def _stems(self) -> frozenset[str]:
        tokens = {run or word for text in self._texts for run, word in TOKEN.findall(text)}
        parts = {part for token in tokens for part in parts_of(token)}
        return frozenset(map(_stem, tokens | parts))

    @cached_property
    def _in_order(self) -> str:
        return "\n".join(map(_spaced, self._texts))


FUNCTION = Vocabulary(FUNCTION_WORDS)
PLAIN = Vocabulary(*PLAIN_WORDS.split())


def among(*vocabularies: Vocabulary) -> Callable[[str], bool]:
    return lambda word: any(word in vocabulary for vocabulary in vocabularies)


def parts_of(word: str) -> list[str]:
    """Those of an identifier, such as `order_id`."""
    return [part for part in _JOINT.split(word) if part]


def unknown_in(text: str, is_known: Callable[[str], bool]) -> Iterator[tuple[int, int]]:
    """Where the other words stand. In an unspaced script, any two characters may be a word."""
    for token in TOKEN.finditer(_GAP.sub(lambda gap: " " * len(gap[0]), text)):
        if token[2]:
            if not is_known(token[2]):
                yield token.span()
            continue
        run = token[1]
        marks = ["." if each in STOP_CHARACTERS or is_known(each) else "?" for each in run]
        for at in range(len(run) - 1):
            if is_known(run[at : at + 2]):
                marks[at : at + 2] = ".."
        for piece in re.finditer(r"\?+", "".join(marks)):
            yield token.start() + piece.start(), token.start() + piece.end()


def words_in(text: str, is_known: Callable[[str], bool] = FUNCTION.__contains__) -> list[str]:
    """The distinct words that aren't known."""
    return list(dict.fromkeys(text[start:end] for start, end in unknown_in(text, is_known)))


def own_words_in(text: str, own: Vocabulary) -> Iterator[str]:
    """The telling words of `text` that `own` has too."""
    for run, word in TOKEN.findall(text):
        candidates = [word] if word else [run[at : at + 2] for at in range(len(run) - 1)]
        yield from (each for each in candidates if each in own and each not in FUNCTION)


def copied_from(source: Vocabulary, text: str) -> Iterator[str]:
    """The passages of `text` that are too long to be in `source` by chance."""
    units, start = list(_UNIT.finditer(text)), 0
    while start < len(units):
        end, passage = start, ""
        while end < len(units):
            longer = text[units[start].start() : units[end].end()]
            if "\n" in longer or _GAP.search(longer) or not source.holds(longer):
                break
            end, passage = end + 1, longer
        unspaced = len(_UNSPACED.findall(passage))
        if end - start - unspaced + unspaced / _CHARACTERS_IN_A_WORD >= _COPIED_WORDS:
            yield passage
            start = end
        else:
            start += 1


def _spaced(text: str) -> str:
    return f" {' '.join(_UNIT.findall(unicodedata.normalize('NFKC', text).casefold()))} "


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return stem(unicodedata.normalize("NFKC", word))
