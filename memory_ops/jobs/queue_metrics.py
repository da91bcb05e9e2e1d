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
    "outage": "1 while an outage pauses the queue.",
}


@dataclass(frozen=True, eq=False)
class QueueMetrics:
    ledger: Ledger

    def collect(self) -> Iterator[GaugeMetricFamily]:
        queues = {queue: self._measure(queue) for queue in parts.QUEUES}
        for name, meaning in _GAUGES.items():
            gauge = GaugeMetricFamily(f"remq_queue_{name}", meaning, labels=["lane"])
            for queue, values in queues.items():
                gauge.add_metric([queue], values[name])
            yield gauge

    def _measure(self, queue: parts.QueueName) -> dict[str, float]:
        with self.ledger.read() as db:
            depth, in_outage = parts.depth(db, queue), outages.began(db, queue) is not None
        return {
            "ready": depth.ready,
            "delayed": depth.delayed,
            "running": depth.running,
            "oldest_seconds": (now() - (depth.oldest_ready or now())).total_seconds(),
            "outage": in_outage,
        }
