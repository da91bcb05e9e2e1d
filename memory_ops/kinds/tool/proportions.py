"""How sure a success rate is."""

import math

from memory_ops.models.tools import Interval, Trend

_Z_95 = 1.96
# A trend is looked at again and again, so it has to pass a stricter test.
_Z_TREND = 3.0


def wilson(rate: float, calls: float, z: float = _Z_95) -> Interval:
    if not calls:
        return 0.0, 1.0
    centre = rate + z * z / (2 * calls)
    reach = z * math.sqrt(rate * (1 - rate) / calls + (z / (2 * calls)) ** 2)
    scale = 1 + z * z / calls
    # Rounding must not put a rate of 0 or 1 outside its own interval.
    low, high = (centre - reach) / scale, (centre + reach) / scale
    return min(max(low, 0.0), rate), max(min(high, 1.0), rate)


def trend(successes: int, calls: int, earlier_successes: int, earlier_calls: int) -> Trend:
    """By Newcombe's interval for a difference of rates, which holds near 0 and 1 too."""
    if calls <= 0 or earlier_calls <= 0:
        return "steady"
    new, old = successes / calls, min(max(earlier_successes / earlier_calls, 0), 1)
    new_low, new_high = wilson(new, calls, _Z_TREND)
    old_low, old_high = wilson(old, earlier_calls, _Z_TREND)
    if new - old > math.hypot(new - new_low, old_high - old):
        return "better"
    return "worse" if old - new > math.hypot(new_high - new, old - old_low) else "steady"
