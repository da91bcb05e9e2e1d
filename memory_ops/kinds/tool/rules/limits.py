"""Where a threshold lies, between the values that worked and those that failed."""

from collections import Counter
from collections.abc import Sequence
from math import ceil, floor, inf, log10

from memory_ops.kinds.tool.guides.arguments import is_number
from memory_ops.kinds.tool.rules.matching import FIGURES, Observation, entries, holds
from memory_ops.models.conditions import Condition


def roundest(fine: float, failed: float) -> float:
    """A round number from `fine` to just short of `failed`, and near the latter.

    Limits are round, and the gap between the two is no evidence.
    """
    side = 1 if failed > fine else -1
    for power in range(floor(log10(max(abs(failed), 1))), -7, -1):
        for step in (5 * 10**power, 10**power):
            cut = round(side * (ceil(round(side * failed / step, 9)) - 1) * step, 7)
            if side * cut >= side * fine and step <= max(abs(failed), 1):
                return float(cut) + 0.0  # never -0.0
    return fine


def is_round(number: float) -> bool:
    """Whether it is too vague to be anyone's own."""
    return float(f"{number:.2g}") == number


def stated_limit(c: Condition, calls: Sequence[Observation]) -> float | None:
    """The figure that most of the errors give, if it lies between what worked and what failed."""
    failed = [each for each in calls if each.error and holds(c, each.facts)]
    given = Counter(figure for each in failed for figure in set(each.facts.get(FIGURES, ())))
    if not given:
        return None
    side, fine = _side(c), _furthest_fine(c, calls)
    nearest = min(max((side * n for n in _numbers(c, each)), default=inf) for each in failed)
    for figure, times in given.most_common():
        is_between = (fine is None or side * fine <= side * figure) and side * figure < nearest
        if is_between and times >= max(2, len(failed) / 2):
            return float(figure)
    return None


def known_to_work(c: Condition, calls: Sequence[Observation]) -> float | None:
    """The furthest value that worked, rounded to the safe side."""
    if not (fine := _furthest_fine(c, calls)):
        return fine
    step = 10.0 ** (floor(log10(abs(fine))) - 1)
    return float(f"{_side(c) * floor(round(_side(c) * fine / step, 9)) * step:.2g}")


def _furthest_fine(c: Condition, calls: Sequence[Observation]) -> float | None:
    fine = (each for each in calls if each.error is None and not holds(c, each.facts))
    numbers = (number for each in fine for number in _numbers(c, each))
    return max(numbers, key=lambda number: _side(c) * number, default=None)


def _numbers(c: Condition, call: Observation) -> list[float]:
    return list(filter(is_number, entries(c, call.facts)))


def _side(c: Condition) -> int:
    return 1 if c.below is None else -1
