"""Running totals of calls. They hold whole numbers only, so taking a call out is exact."""

import math
from dataclasses import dataclass, field
from datetime import UTC, datetime

from memory_ops.kinds.tool.ledger.tool_calls import Call

Histogram = dict[str, list[int]]
"""The count and the sum of the values in each bucket. JSON wants its keys as text."""

MICROSECONDS = 1_000_000
# Stored histograms depend on it. A bucket's values are within 4% of each other.
_BUCKET_GROWTH = 1.04
_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass
class Tally:
    calls: int = 0
    successes: int = 0
    last_at: datetime = _NEVER
    """The one field that taking a call out cannot restore: the ledger looks it up again."""
    microseconds: Histogram = field(default_factory=dict)
    tokens: Histogram = field(default_factory=dict)

    def count(self, call: Call, sign: int = 1) -> None:
        self.calls += sign
        self.successes += sign * call.success
        self.last_at = max(self.last_at, call.time)
        if call.seconds is not None:
            _count(self.microseconds, round(call.seconds * MICROSECONDS), sign)
        if call.tokens is not None:
            _count(self.tokens, call.tokens, sign)


def percentile(histogram: Histogram, percent: int) -> float:
    """The mean of the bucket that holds that rank, which is exact where values are all alike."""
    rank = math.ceil(percent * sum(count for count, _ in histogram.values()) / 100)
    for bucket in sorted(histogram, key=int):
        count, total = histogram[bucket]
        rank -= count
        if rank <= 0:
            return total / count
    raise ValueError("the histogram is empty")


def _count(histogram: Histogram, value: int, sign: int) -> None:
    bucket = str(math.floor(math.log(value, _BUCKET_GROWTH)) if value else -1)
    count, total = histogram.pop(bucket, (0, 0))
    if count + sign:
        histogram[bucket] = [count + sign, total + sign * value]
