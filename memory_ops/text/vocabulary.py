"""The words of some texts, and which words of another text they account for."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache

from memory_ops.text.plain_words import FUNCTION_WORDS, PLAIN_WORDS
from memory_ops.text.stop_words import STOP_CHARACTERS
from memory_ops.text.terms import TOKEN, UNSPACED, stem

_GAP = re.compile(r"<[a-z]{2,6}>|…")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_UNIT = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
_ASCII_WORD = re.compile("[A-Za-z0-9_]+")  # what the others find in ASCII, in half the time
_JOINT = re.compile(r"_+|(?<=[a-z])(?=[A-Z])")
_COPIED_WORDS = 5
_CHARACTERS_IN_A_WORD = 1.6


class Vocabulary:
    """A word is in it whatever its case and inflection. Nothing is read until it is asked."""

    def __init__(self, *texts: str, besides: "Vocabulary | None" = None) -> None:
        """It has the texts of `besides` too, without reading them again."""
        self._texts, self._besides = texts, besides

    def __contains__(self, word: str) -> bool:
        if not word.isascii() and _UNSPACED.match(word):
            return word in self._stems if len(word) == 1 else self.holds(word)
        return _stem(word) in self._stems

    def holds(self, passage: str) -> bool:
        """Whether one of the texts has this passage, in which a placeholder stands for anything."""
        return all(piece in self._in_order for piece in _pieces(passage))

    @cached_property
    def _stems(self) -> frozenset[str]:
        text = " ".join(self._texts)
        if text.isascii():
            tokens = set(_ASCII_WORD.findall(text))
        else:
            tokens = {run or word for run, word in TOKEN.findall(" ".join(set(text.split())))}
        joined = (token for token in tokens if "_" in token or not token.islower())
        stems = frozenset(map(_stem, tokens.union(*map(parts_of, joined))))
        return stems | self._besides._stems if self._besides else stems

    @cached_property
    def _in_order(self) -> str:
        others = [self._besides._in_order] if self._besides else []
        return "\n".join([*others, *map(_spaced, self._texts)])


FUNCTION = Vocabulary(FUNCTION_WORDS)
PLAIN = Vocabulary(*PLAIN_WORDS.split())


class Speakers:
    """Who has said what. Only those who have the rarest word of a question are asked it."""

    def __init__(self, said: Mapping[str, Vocabulary]) -> None:
        self._said = said

    def of_word(self, word: str) -> Iterator[str]:
        if _UNSPACED.match(word) and len(word) > 1:
            return self.of_passage(word)
        return iter(self._by_stem.get(word if _UNSPACED.match(word) else _stem(word), ()))

    def of_passage(self, passage: str) -> Iterator[str]:
        pieces = _pieces(passage)
        likely = self._fewest(self._by_unit.get(unit, ()) for p in pieces for unit in p.split())
        return (name for name in likely if all(p in self._said[name]._in_order for p in pieces))

    def of_every_word(self, text: str) -> Iterator[str]:
        """In any order, and leaving aside function words."""
        likely = self._fewest(group for word in words_in(text) for group in self._needed(word))
        return (
            name for name in likely if not any(unknown_in(text, among(FUNCTION, self._said[name])))
        )

    def _needed(self, word: str) -> list[Collection[str]]:
        """Whoever has the word is in each of these. An unspaced stretch may be several words."""
        if _UNSPACED.match(word):
            return [self._by_unit.get(unit, ()) for unit in _spaced(word).split()]
        return [self._by_stem.get(_stem(word), ())]

    def _fewest(self, groups: Iterable[Collection[str]]) -> Collection[str]:
        return min(groups, key=len, default=self._said)

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        return self._by(lambda said: said._stems)

    @cached_property
    def _by_unit(self) -> dict[str, list[str]]:
        return self._by(lambda said: set(said._in_order.split()))

    def _by(self, keys_of: Callable[[Vocabulary], Iterable[str]]) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name, said in self._said.items():
            for key in keys_of(said):
                names[key].append(name)
        return names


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


def _pieces(passage: str) -> list[str]:
    return [_spaced(piece) for piece in _GAP.split(passage) if TOKEN.search(piece)]


def _spaced(text: str) -> str:
    if text.isascii():
        return f" {' '.join(_ASCII_WORD.findall(text.lower()))} "
    return f" {' '.join(_UNIT.findall(unicodedata.normalize('NFKC', text).casefold()))} "


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return stem(unicodedata.normalize("NFKC", word))
