"""Fisher's exact test."""

from math import exp, lgamma


def excess_p(hits: int, size: int, all_hits: int, total: int) -> float:
    """The chance of `hits` or more in a group of `size`, were `all_hits` spread at random."""
    misses = total - all_hits
    return min(
        1.0,
        sum(
            exp(_ways(all_hits, count) + _ways(misses, size - count) - _ways(total, size))
            for count in range(hits, min(size, all_hits) + 1)
        ),
    )


def _ways(among: int, chosen: int) -> float:
    """The logarithm of the binomial coefficient."""
    return lgamma(among + 1) - lgamma(chosen + 1) - lgamma(among - chosen + 1)
