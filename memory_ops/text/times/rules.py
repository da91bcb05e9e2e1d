"""A language's ways of naming a time: patterns, each with the code that reads a match."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from memory_ops.text.times.periods import Period

Reader = Callable[[re.Match[str], date], Period | None]

_SENTENCE_END = re.compile(r"[.!?;\n。！？；]")
_NEARBY = 80  # characters; a bound keeps the work linear


@dataclass(frozen=True, slots=True)
class Mention:
    begin: int
    end: int
    period: Period


@dataclass(frozen=True)
class Rules:
    """Patterns must match a bounded length, so that reading takes linear time."""

    template: str = "{}"
    _readers: list[tuple[str, Reader]] = field(default_factory=list)

    def reads(self, pattern: str) -> Callable[[Reader], Reader]:
        """Register a reader. A space in the pattern stands for a little white space."""
        spaced = pattern.replace(" ?", r"\s{0,3}").replace(" ", r"\s{1,3}")

        def register(reader: Reader) -> Reader:
            self._readers.append((self.template.format(spaced), reader))
            return reader

        return register

    def mentions(self, text: str, today: date) -> Iterator[Mention | range]:
        """What each match names, or just its place if that is a date the calendar lacks."""
        for pattern, reader in self._compiled:
            for match in pattern.finditer(text):
                try:
                    period = reader(match, today)
                except (ValueError, OverflowError):
                    yield range(*match.span())
                else:
                    if period is not None:
                        yield Mention(*match.span(), period)

    @cached_property
    def _compiled(self) -> list[tuple[re.Pattern[str], Reader]]:
        """At first use, since they are slow to compile and most processes read no dates."""
        return [(re.compile(pattern), reader) for pattern, reader in self._readers]


def before(match: re.Match[str]) -> str:
    """The text of the sentence that leads up to a match."""
    return _SENTENCE_END.split(match.string[max(0, match.start() - _NEARBY) : match.start()])[-1]


def after(match: re.Match[str]) -> str:
    """The rest of a match's sentence."""
    return _SENTENCE_END.split(match.string[match.end() : match.end() + _NEARBY])[0]
