"""Statistics that stay valid however often they are looked at.

Both rest on Ville's inequality: a nonnegative supermartingale that starts at 1 ever reaches 1/α
with probability at most α. They need only sums, and hold for any scores from 0 to 1.
"""

import math
from bisect import bisect_left

ALPHA = 0.05
_MOST_VARIANCE = 0.25  # of anything between 0 and 1
_PRIOR_RUNS = 25  # makes the interval tightest at a few hundred runs an arm
_MOST_RUNS = 10**15
_BETS = (0.55, 0.6, 0.65, 0.7, 0.8, 0.9)


def margin(runs: int, other_runs: int) -> float:
    """Half the width of a 95% confidence sequence for the difference of two arms' means.

    Each arm has Robbins's normal-mixture supermartingale for its mean. A run moves only one of
    them, so their product is one too, in whatever order the arms fill. The pairs of means that
    keep it below 1/α form an ellipse, and this is that ellipse's reach along their difference.
    """
    arms = (runs, other_runs)
    room = -2 * math.log(ALPHA) + sum(math.log1p(n / _PRIOR_RUNS) for n in arms)
    return math.sqrt(room * _MOST_VARIANCE * sum((n + _PRIOR_RUNS) / n**2 for n in arms))


def runs_until(reach: float, holdout: float, served: int = 0, withheld: int = 0) -> int:
    """How many more runs, shared out by `holdout`, bring the margin below `reach`."""

    def is_enough(more: int) -> bool:
        arms = served + more - round(more * holdout), withheld + round(more * holdout)
        return all(arms) and margin(*arms) < reach

    return bisect_left(range(_MOST_RUNS), True, key=is_enough)


def beats_a_coin(wins: float, rounds: int, alpha: float) -> bool:
    """Whether `wins` refutes that each round's expected win is a half or less."""
    gains = [wins * math.log(2 * bet) + (rounds - wins) * math.log(2 - 2 * bet) for bet in _BETS]
    best = max(gains)
    mean_gain = best + math.log(sum(math.exp(gain - best) for gain in gains) / len(gains))
    return mean_gain >= -math.log(alpha)
