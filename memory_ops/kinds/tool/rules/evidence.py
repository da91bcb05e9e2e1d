"""Whether a condition's calls go wrong more often than chance explains."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from math import comb

from memory_ops.kinds.tool.guides.exact import excess_p
from memory_ops.kinds.tool.rules.candidates import Calls


@dataclass(frozen=True)
class Tally:
    """Each group counts once, by the share of its calls that went wrong."""

    wrong: float
    groups: int

    @property
    def rate(self) -> float:
        return self.wrong / self.groups if self.groups else 0


class Groups:
    """Calls that are no independent evidence of each other, such as those for one task."""

    def __init__(self, names: Iterable[object]) -> None:
        groups: defaultdict[object, Calls] = defaultdict(int)
        for at, name in enumerate(names):
            groups[name] |= 1 << at
        self._groups = list(groups.values())

    def count(self, calls: Calls) -> int:
        return sum(1 for group in self._groups if group & calls)

    def tally(self, calls: Calls, wrong: Calls) -> Tally:
        held = [its for group in self._groups if (its := group & calls)]
        return Tally(sum((its & wrong).bit_count() / its.bit_count() for its in held), len(held))

    def chance(self, matched: Calls, others: Calls, wrong: Calls) -> float:
        """Fisher's exact test of the groups on the two sides."""
        ours, theirs = self.tally(matched, wrong), self.tally(others, wrong)
        hits = round(ours.wrong)
        return excess_p(hits, ours.groups, hits + round(theirs.wrong), ours.groups + theirs.groups)

    def paired_chance(self, matched: Calls, others: Calls, wrong: Calls) -> float:
        """The sign test, within the groups that have calls on both sides."""
        worse = better = 0
        for group in self._groups:
            if (ours := group & matched) and (theirs := group & others):
                gap = share(ours, wrong) - share(theirs, wrong)
                worse, better = worse + (gap > 0), better + (gap < 0)
        ways = sum(comb(worse + better, count) for count in range(better + 1))
        return ways / (1 << worse + better)


def share(calls: Calls, wrong: Calls) -> float:
    return (calls & wrong).bit_count() / calls.bit_count() if calls else 0
