"""The conditions worth testing on one tool's calls, and which calls each holds of."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import comb
from typing import Any, cast

from memory_ops.kinds.tool.guides.arguments import is_number
from memory_ops.kinds.tool.rules.builtin import REPEAT_TEXTS
from memory_ops.kinds.tool.rules.limits import roundest
from memory_ops.kinds.tool.rules.matching import FIGURES, QUOTED, Observation, key_of, members
from memory_ops.models.conditions import Condition, Fact, Test

_MOST_KEYS = 600
_MOST_VALUES = 24
_MOST_CUTS = 12
_MOST_ALLOWED = 16
_MOST_ALTERNATIVES = 3
_COVERED = 0.9
_OF_NAMES = ("called", "returned_by", "returned_as", "command")
_OPEN_ENDED = ("value", "format", "type", "field", *_OF_NAMES)

Calls = int
"""A set of calls, with a bit for each."""


@dataclass(frozen=True)
class Candidate:
    fact: Fact
    argument: str
    name: str
    test: Test
    operand: Any
    calls: Calls
    known: Calls
    """Those for which the fact is known at all."""
    ways: int = 1
    """How many conditions it was picked from by looking at the outcomes."""

    @property
    def key(self) -> str:
        return key_of(self.fact, self.argument, self.name)

    @property
    def is_listing(self) -> bool:
        return self.test in ("one_of", "none_of")

    def condition(self) -> Condition:
        fields = {"fact": self.fact, "argument": self.argument, "name": self.name}
        return Condition.model_validate(fields | {self.test: self.operand})


class Column:
    """One fact, across the calls."""

    def __init__(self, key: str) -> None:
        self.key = key
        fact, self.argument, self.name = key.split("|", 2)
        self.fact = cast(Fact, fact)
        self.entries: defaultdict[tuple[Any, ...], Calls] = defaultdict(int)
        self.known: Calls = 0

    def add(self, entry: Any, calls: Calls) -> None:
        self.entries[tuple(members(entry))] |= calls
        self.known |= calls

    def candidates(self, good: Calls, tool: str) -> Iterator[Candidate]:
        """`good` are the calls that went well."""
        having: defaultdict[Any, Calls] = defaultdict(int)
        for entry, calls in self.entries.items():
            for value in entry:
                having[value] |= calls
        for unfit in (None, *REPEAT_TEXTS) if self.key == key_of("repeat") else (None,):
            having.pop(unfit, None)
        # That a tool needs a call of itself to come first would be no advice.
        own = {tool} if self.fact in _OF_NAMES else set()
        numbers = sorted(filter(is_number, having))
        if self.fact == "repeat":  # a first try is nothing to warn of
            having.pop("no", None)
        yield from self._cuts(numbers, having, good)
        common = [v for v in having if having[v].bit_count() > 1 and not is_number(v)]
        common = sorted(common, key=lambda v: (-having[v].bit_count(), str(v)))[:_MOST_VALUES]
        for value in common:
            yield self.listing("one_of", [value])
        common = [value for value in common if value not in own]
        if self.fact in (*_OF_NAMES, "comparison", "source", "field"):
            yield from (self.listing("none_of", [value]) for value in common)
        if self.fact in _OPEN_ENDED and (allowed := self._allowed(common, having, good)):
            yield self.listing("none_of", allowed, comb(len(common), len(allowed)))

    def listing(self, test: Test, values: list[Any], ways: int = 1) -> Candidate:
        calls = 0
        for entry, its_calls in self.entries.items():
            if any(value in values for value in entry) == (test == "one_of"):
                calls |= its_calls
        return self._candidate(test, values, calls, ways)

    def _candidate(self, test: Test, operand: Any, calls: Calls, ways: int = 1) -> Candidate:
        return Candidate(
            self.fact, self.argument, self.name, test, operand, calls, self.known, ways
        )

    def _allowed(self, common: list[Any], having: dict[Any, Calls], good: Calls) -> list[Any]:
        """The few values, if there are such, that the calls which went well keep to."""
        good &= self.known
        fine = [v for v in common if 2 * (having[v] & good).bit_count() > having[v].bit_count()]
        allowed: list[Any] = []
        left = good
        for _ in range(_MOST_ALTERNATIVES if self.fact in _OF_NAMES else _MOST_ALLOWED):
            gains = {value: (having[value] & left).bit_count() for value in fine}
            if not any(gains.values()):
                break
            allowed.append(best := max(gains, key=gains.__getitem__))
            left &= ~having[best]
        return allowed if left.bit_count() <= (1 - _COVERED) * good.bit_count() else []

    def _cuts(
        self, numbers: list[Any], having: dict[Any, Calls], good: Calls
    ) -> Iterator[Candidate]:
        """Evenly spread thresholds, and the edges of what went well."""
        sides: tuple[tuple[Test, list[Any]], ...] = ("above", numbers[::-1]), ("below", numbers)
        for test, ordered in sides:
            beyond, stride = 0, len(ordered) // _MOST_CUTS + 1
            for at, number in enumerate(ordered):
                is_edge = having[number] & good and not beyond & good
                if beyond and (is_edge or at % stride == 0):
                    cut = roundest(number, ordered[at - 1])
                    yield self._candidate(test, cut, beyond, 1 if at % stride == 0 else stride)
                beyond |= having[number]


def columns_of(observations: Sequence[Observation]) -> list[Column]:
    counts = Counter(
        key for each in observations for key in each.facts if key not in (QUOTED, FIGURES)
    )
    columns = {key: Column(key) for key, count in counts.most_common(_MOST_KEYS) if count > 1}
    for at, each in enumerate(observations):
        for key, entries in each.facts.items():
            for entry in entries if key in columns else ():
                columns[key].add(entry, 1 << at)
    every = (1 << len(observations)) - 1
    for column in columns.values():
        if column.fact == "type" and column.known != every:
            column.add("missing", every & ~column.known)
    return list(columns.values())
