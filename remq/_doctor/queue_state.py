"""Whether work is stuck, by the ledger's counts or a gateway's gauges."""

from collections.abc import Mapping
from typing import NamedTuple

from remq._doctor.findings import Finding

_STALLED_SECONDS = 60


class QueueState(NamedTuple):
    ready: int
    delayed: int
    running: int
    oldest_seconds: float
    outage: str | None
    """What pauses it, if anything does."""


def trouble_in(queues: Mapping[str, QueueState]) -> Finding | None:
    for queue, each in queues.items():
        if each.outage and each.ready + each.delayed + each.running:
            remedy = "Mend what is down; the queue then resumes by itself."
            return Finding("fault", f"the {queue} queue is paused: {each.outage}", remedy)
        if each.ready and not each.running and each.oldest_seconds > _STALLED_SECONDS:
            return Finding(
                "fault",
                f"{each.ready:,} part(s) in the {queue} queue have waited for up to "
                f"{each.oldest_seconds:,.0f} s, and none is running",
                "Start or restart `remq worker` (`remq serve`, if embedded), and read its log.",
            )
    return None
