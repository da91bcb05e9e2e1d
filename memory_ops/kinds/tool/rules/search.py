"""Searching one tool's calls for conditions that pass a test.

The best condition that passes becomes a rule, its calls are set aside, and the search goes on
among the rest.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from heapq import nlargest
from math import prod
from operator import or_
from typing import Literal

from memory_ops.kinds.tool.rules.candidates import Calls, Candidate, columns_of
from memory_ops.kinds.tool.rules.evidence import Groups, share
from memory_ops.kinds.tool.rules.matching import Observation

_MOST_RULES = 12
_MOST_TESTED = 25
_MOST_EXTENDED = 8


@dataclass(frozen=True)
class Bar:
    """What a kind of condition has to pass."""

    chance: float
    """How likely it may be that any of those tried fits so well by luck."""
    unit: Literal["call", "run", "task"]
    """What that test takes to be independent."""
    fewest_tasks: int
    least_rate: float


@dataclass(frozen=True)
class Trial:
    parts: tuple[Candidate, ...]
    wrong: Calls
    """The calls that it is to account for: all that went wrong, or those with one error."""

    @property
    def calls(self) -> Calls:
        return self.parts[0].calls & self.parts[-1].calls

    @property
    def known(self) -> Calls:
        return self.parts[0].known & self.parts[-1].known


class Search:
    def __init__(self, tool: str, calls: Sequence[Observation], wrong: Sequence[object]) -> None:
        self.wrong: Calls = sum(1 << at for at, is_wrong in enumerate(wrong) if is_wrong)
        self.left: Calls = (1 << len(calls)) - 1
        self.tasks = Groups(each.task for each in calls)
        self.runs = Groups(each.run for each in calls)
        self._units = {"call": Groups(range(len(calls))), "run": self.runs, "task": self.tasks}
        self._tool = tool
        is_mixed = self.runs.count(self.wrong) > 1 and self.wrong != self.left
        self._columns = columns_of(calls) if is_mixed else []

    def cover(self, best_of: Callable[[list[Candidate]], Trial | None]) -> list[Trial]:
        found: list[Trial] = []
        while len(found) < _MOST_RULES and (best := best_of(self._candidates())):
            found.append(best)
            self.left &= ~best.calls
        # A later, wider rule may have made an earlier one needless.
        for trial in found.copy():
            rest = reduce(or_, (other.calls for other in found if other is not trial), 0)
            if not trial.calls & self.wrong & ~rest:
                found.remove(trial)
        return found

    def passed(self, trials: Sequence[Trial], bar: Bar, tried: int = 0) -> Iterator[Trial]:
        """Those that pass, the surest first. Conditions that pick the same calls are one try."""
        distinct: dict[tuple[Calls, Calls], Trial] = {}
        for trial in trials:
            distinct.setdefault((trial.calls & self.left, trial.wrong), trial)
        likely = (t for t in distinct.values() if share(t.calls & self.left, self.wrong) > 0.5)
        tested = []
        for trial in nlargest(_MOST_TESTED, likely, key=self._gain):
            matched, others = self.sides(trial)
            if (
                self.runs.count(matched & trial.wrong) > 1
                and self.tasks.count(matched & trial.wrong) >= bar.fewest_tasks
                and self.rate(trial) >= bar.least_rate
            ):
                ways = (tried or len(distinct)) * prod(part.ways for part in trial.parts)
                chance = self._units[bar.unit].chance(matched, others, trial.wrong)
                tested.append((chance * ways, trial))
        tested.sort(key=lambda pair: pair[0])
        return (trial for chance, trial in tested if min(chance, 1) <= bar.chance)

    def pairs(
        self, candidates: Sequence[Candidate], bar: Bar, targets: Sequence[Calls]
    ) -> Iterator[Trial]:
        """Two conditions that pass together, and of which neither is enough alone."""
        distinct: dict[Calls, Candidate] = {}
        for each in candidates:
            distinct.setdefault(each.calls & self.left, each)
        trials = []
        for wrong in targets:
            base = share(self.left, wrong)
            excess = {its: (its & wrong).bit_count() - base * its.bit_count() for its in distinct}
            trials += [
                Trial((distinct[lead], each), wrong)
                for lead in nlargest(_MOST_EXTENDED, excess, key=excess.__getitem__)
                for calls, each in distinct.items()
                if share(lead & calls, wrong) > 0.5 and lead & calls not in (lead, calls)
            ]
        for trial in self.passed(trials, bar, len(targets) * len(distinct) ** 2 // 2):
            matched, others = self.sides(trial)
            alone = (self.tasks.chance(matched, others & p.calls, trial.wrong) for p in trial.parts)
            if max(alone) <= bar.chance:
                yield trial

    def sides(self, trial: Trial) -> tuple[Calls, Calls]:
        """The calls that are left: those that it holds of, and those that it is known not to."""
        return trial.calls & self.left, trial.known & ~trial.calls & self.left

    def rate(self, trial: Trial) -> float:
        return self.tasks.tally(trial.calls & self.left, self.wrong).rate

    def _gain(self, trial: Trial) -> int:
        matched = trial.calls & self.left
        return (matched & trial.wrong).bit_count() - (matched & ~self.wrong).bit_count()

    def _candidates(self) -> list[Candidate]:
        if (self.left & self.wrong).bit_count() < 2:
            return []
        return [
            each
            for column in self._columns
            for each in column.candidates(self.left & ~self.wrong, self._tool)
            if (each.calls & self.left).bit_count() > 1 and self.left & each.known & ~each.calls
        ]
