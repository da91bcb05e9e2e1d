"""The queue's state as Prometheus gauges. It comes from the ledger, so every gateway has it."""

from collections.abc import Iterator
from dataclasses import dataclass

from prometheus_client.core import GaugeMetricFamily

from memory_ops.ledger import outages, parts
from memory_ops.ledger.database import Ledger
from memory_ops.models.ids import now

_GAUGES = {
    "ready": "Parts that wait only for a worker.",
    "delayed": "Parts that wait for a retry or for a token budget.",
    "running": "Parts that a worker holds.",
    "oldest_seconds": "How long the oldest ready part has waited.",
    "outage": "1 while an outage pauses the lane.",
}


@dataclass(frozen=True, eq=False)
class QueueMetrics:
    ledger: Ledger

    def collect(self) -> Iterator[GaugeMetricFamily]:
        lanes = {lane: self._measure(lane) for lane in parts.LANES}
        for name, meaning in _GAUGES.items():
            gauge = GaugeMetricFamily(f"remq_queue_{name}", meaning, labels=["lane"])
            for lane, values in lanes.items():
                gauge.add_metric([lane], values[name])
            yield gauge

    def _measure(self, lane: parts.Lane) -> dict[str, float]:
        with self.ledger.read() as db:
            depth, in_outage = parts.depth(db, lane), outages.began(db, lane) is not None
        return {
            "ready": depth.ready,
            "delayed": depth.delayed,
            "running": depth.running,
            "oldest_seconds": (now() - (depth.oldest_ready or now())).total_seconds(),
            "outage": in_outage,
        }
