"""Every way to split calls in two by their arguments. Outcomes play no part in choosing them.

A set of calls is an integer with one bit a call, so that thousands of splits are cheap to count.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations, pairwise
from operator import or_
from typing import Any

from memory_ops.kinds.tool.guides import arguments
from memory_ops.kinds.tool.guides.arguments import Arguments
from memory_ops.kinds.tool.guides.sharing import Senders
from memory_ops.models.guides import FindingKind

FEWEST_CALLS = 3
_MOST_PATHS = 60
_MOST_CHOICES = 24
_MOST_CUTS = 24
_MOST_BAND_CUTS = 9
_FEWEST_IDS_WITH_PREFIX = 3
_SCANNED_CHARS = 2_000
_TELLS_NOTHING = re.compile(r"true|false|-?\d")
_MOST_DIGITS_IN_A_CUT = 4
_MARK = re.compile(r"""['"*?%&|;:,()\[\]{}<>\\/#$^=+~!@_-]""")
_TRAITS = {
    "a space": re.compile(" "),
    "a line break": re.compile("\n"),
    "a digit": re.compile(r"\d"),
    "a capital letter": re.compile("[A-Z]"),
    "a lower-case letter": re.compile("[a-z]"),
    "a non-ASCII character": re.compile(r"[^\x00-\x7f]"),
    "space at either end": re.compile(r"\A\s|\s\Z"),
}


@dataclass(frozen=True)
class Split:
    path: str
    kind: FindingKind
    calls: int
    among: int
    """The calls that it applies to. Those that lack the argument are on neither side."""
    holds: str
    fails: str
    """Both sides in words, to follow the argument's name."""


@dataclass(frozen=True)
class Scale:
    """A number for each call that has the argument: its value or its length."""

    path: str
    kind: FindingKind
    calls_at: dict[float, int]
    unit: str = ""

    @cached_property
    def cuts(self) -> dict[float, int]:
        """A round number in each gap between values, with the calls above it."""
        above, cuts = _union(self.calls_at.values()), {}
        for low, high in pairwise(sorted(self.calls_at)):
            above &= ~self.calls_at[low]
            cut = _roundest(low, high)
            # Between close values the cut is one of them, which may be an id or an amount.
            if float(f"{cut:.{_MOST_DIGITS_IN_A_CUT}g}") == cut:
                cuts[cut] = above
        return cuts

    def over(self, cuts: Iterable[float]) -> list[Split]:
        among = _union(self.calls_at.values())
        return [
            self._split(self.cuts[cut], among, f"over {cut:.12g}", f"at most {cut:.12g}")
            for cut in cuts
        ]

    def between(self, low: float, high: float) -> Split:
        return self._split(
            self.cuts[low] & ~self.cuts[high],
            _union(self.calls_at.values()),
            f"over {low:.12g} and at most {high:.12g}",
            f"at most {low:.12g} or over {high:.12g}",
        )

    def _split(self, calls: int, among: int, holds: str, fails: str) -> Split:
        verb, unit = ("has", f" {self.unit}") if self.unit else ("is", "")
        return Split(
            self.path, self.kind, calls, among, f"{verb} {holds}{unit}", f"{verb} {fails}{unit}"
        )


@dataclass(frozen=True)
class Family:
    """Splits of one argument in one manner. Each family gets the same share of the error rate."""

    splits: list[Split]
    scale: Scale | None = None
    """Set for single cuts, which are tested at some places and then moved to the best one."""


def families(calls: Sequence[Arguments], senders: Senders) -> list[Family]:
    """The plainest wording comes first, and a later one for the same calls is dropped."""
    by_path: dict[str, dict[int, list[Any]]] = defaultdict(dict)
    for position, call in enumerate(calls):
        for path, values in call.items():
            by_path[path][position] = values
    commonest = sorted(by_path, key=lambda path: -len(by_path[path]))[:_MOST_PATHS]
    paths = sorted(commonest, key=lambda path: (path.count(".") + path.count("["), path))

    everyone = (1 << len(calls)) - 1
    found = [
        Family([Split(path, "presence", _bits(by_path[path]), everyone, "is given", "is left out")])
        for path in paths
    ]
    found += [Family(list(_values(path, by_path[path], senders))) for path in paths]
    found += [Family(list(_formats(path, by_path[path], senders))) for path in paths]
    scales = [scale for path in paths for scale in _scales(path, by_path[path])]
    found += [Family(scale.over(_spread([*scale.cuts], _MOST_CUTS)), scale) for scale in scales]
    found += [
        Family([scale.between(*band) for band in combinations(cuts, 2)])
        for scale in scales
        if scale.kind == "range" and (cuts := _spread([*scale.cuts], _MOST_BAND_CUTS))
    ]
    found += [Family(list(_characters(path, by_path[path]))) for path in paths]
    return list(_distinct(found))


def shared_choices(path: str, values: Mapping[int, list[Any]], senders: Senders) -> dict[str, int]:
    """The options of an argument with the calls that chose each, if a guide may show them."""
    chosen = _grouped(values, lambda value: [arguments.choice_of(path, value)])
    return _shared(chosen, values, senders) if len(chosen) <= _MOST_CHOICES else {}


def shared_prefixes(path: str, values: Mapping[int, list[Any]], senders: Senders) -> dict[str, int]:
    """Prefixes that several different ids have, with the calls that used each."""
    ids: dict[str | None, set[str]] = defaultdict(set)
    for held in values.values():
        for value in held:
            if prefix := arguments.prefix_of(path, value):
                ids[prefix].add(value)
    used = _grouped(values, lambda value: [arguments.prefix_of(path, value)])
    used = {key: calls for key, calls in used.items() if len(ids[key]) >= _FEWEST_IDS_WITH_PREFIX}
    return _shared(used, values, senders)


def _shared(sent: dict[str, int], positions: Collection[int], senders: Senders) -> dict[str, int]:
    return {
        value: calls
        for value, calls in sent.items()
        if _TELLS_NOTHING.fullmatch(value)
        or senders.share(value, (at for at in positions if calls >> at & 1))
    }


def _values(path: str, values: Mapping[int, list[Any]], senders: Senders) -> Iterator[Split]:
    chosen = shared_choices(path, values, senders)
    if not arguments.identifies(path):
        numbers = _grouped(values, lambda v: [f"{v:.12g}" if arguments.is_number(v) else None])
        chosen |= _shared(numbers, values, senders) if len(numbers) <= _MOST_CHOICES // 2 else {}
    for choice, calls in chosen.items():
        yield Split(path, "value", calls, _bits(values), f"is {choice}", f"is not {choice}")


def _formats(path: str, values: Mapping[int, list[Any]], senders: Senders) -> Iterator[Split]:
    def forms(value: Any) -> list[str | None]:
        return [arguments.format_of(value) if isinstance(value, str) else None]

    among = _bits(values)
    for grouped in (_grouped(values, lambda v: [arguments.type_of(v)]), _grouped(values, forms)):
        for form, calls in grouped.items():
            yield Split(path, "format", calls, among, f"is {form}", f"is not {form}")
    for prefix, calls in shared_prefixes(path, values, senders).items():
        start = f'with "{prefix}"'
        yield Split(path, "format", calls, among, f"starts {start}", f"does not start {start}")


def _characters(path: str, values: Mapping[int, list[Any]]) -> Iterator[Split]:
    def traits(value: Any) -> list[str | None]:
        if not isinstance(value, str):
            return []
        text = value[:_SCANNED_CHARS]
        marks = (f"the character `{mark}`" for mark in sorted(set(_MARK.findall(text))))
        return [*(name for name, pattern in _TRAITS.items() if pattern.search(text)), *marks]

    among = _bits(values)
    for trait, calls in _grouped(values, traits).items():
        yield Split(path, "format", calls, among, f"contains {trait}", f"lacks {trait}")


def _scales(path: str, values: Mapping[int, list[Any]]) -> Iterator[Scale]:
    """Of several values in one call the largest counts."""
    measured: dict[str, dict[float, int]] = defaultdict(lambda: defaultdict(int))
    for position, held in values.items():
        sizes = {
            "": [v for v in held if arguments.is_number(v) and not arguments.identifies(path)],
            "characters": [len(v) for v in held if isinstance(v, str)],
            "items": [len(v) for v in held if isinstance(v, list)],
        }
        for unit, found in sizes.items():
            if found:
                measured[unit][max(found)] |= 1 << position
    for unit, calls_at in measured.items():
        yield Scale(path, "length" if unit else "range", dict(calls_at), unit)


def _distinct(found: Iterable[Family]) -> Iterator[Family]:
    seen: set[frozenset[int]] = set()
    for family in found:
        kept = []
        for split in family.splits:
            sides = frozenset((split.calls, split.among & ~split.calls))
            if len(sides) == 2 and min(map(int.bit_count, sides)) >= FEWEST_CALLS:
                kept += [] if sides in seen else [split]
                seen.add(sides)
        if kept:
            yield Family(kept, family.scale)


def _grouped(
    values: Mapping[int, list[Any]], labels: Callable[[Any], Iterable[str | None]]
) -> dict[str, int]:
    groups: dict[str, int] = defaultdict(int)
    for position, held in values.items():
        for value in held:
            for label in filter(None, labels(value)):
                groups[label] |= 1 << position
    return dict(sorted(groups.items()))


def _spread(cuts: list[float], most: int) -> list[float]:
    if len(cuts) <= most:
        return cuts
    return [cuts[(step * len(cuts)) // (most + 1)] for step in range(1, most + 1)]


def _roundest(low: float, high: float) -> float:
    """The roundest number from `low` up to but not including `high`."""
    if low <= 0 < high:
        return 0
    for power in range(15, -10, -1):
        for step in (10.0**power, 10.0**power / 2):
            if low <= (cut := round(math.ceil(low / step) * step, 10)) < high:
                return cut
    return low


def _bits(positions: Iterable[int]) -> int:
    return _union(1 << position for position in positions)


def _union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)
