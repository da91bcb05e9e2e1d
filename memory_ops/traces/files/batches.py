"""Submitting any number of runs, in batches that keep to a request's limits."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from memory_ops.models.errors import CallerError, QueueFull
from memory_ops.models.jobs import Job
from memory_ops.models.plain_json import plain_text
from memory_ops.models.sources import Trajectory
from memory_ops.traces.files.runs import BadRecord, Record

_MOST_ITEMS = 500
_MOST_BYTES = 8 * 1024 * 1024
_ABOUT_THE_BATCH = ("body_too_large", "too_many_items", "json_too_deep", "queue_full")


@dataclass
class Batches:
    submit: Callable[[list[Trajectory]], Job]
    refuse: Callable[[BadRecord], None]
    sent: int = 0
    jobs: list[Job] = field(default_factory=list)

    def send(self, records: Iterable[Record | BadRecord]) -> None:
        for batch in self._batches(records):
            self._send(batch)

    def _batches(self, records: Iterable[Record | BadRecord]) -> Iterator[list[Record]]:
        batch: list[Record] = []
        size = 0
        for record in records:
            if isinstance(record, BadRecord):
                self.refuse(record)
                continue
            batch.append(record)
            size += len(record.trajectory.model_dump_json())
            if len(batch) == _MOST_ITEMS or size >= _MOST_BYTES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _send(self, batch: Sequence[Record]) -> None:
        """A request is refused whole, so halve it until the record at fault is alone."""
        try:
            job = self.submit([record.trajectory for record in batch])
        except CallerError as error:
            in_an_item = (error.field or "").startswith("trajectories[")
            if not (in_an_item or error.code in _ABOUT_THE_BATCH):
                raise
            if len(batch) > 1:
                self._send(batch[: len(batch) // 2])
                self._send(batch[len(batch) // 2 :])
            elif isinstance(error, QueueFull):
                raise
            else:
                problem = str(error).removeprefix("trajectories[0].")
                self.refuse(BadRecord(batch[0].place, problem))
        else:
            self.jobs.append(job)
            self.sent += len(batch)


def with_places(records: Iterable[Record | BadRecord]) -> Iterator[Record | BadRecord]:
    """Each run says where it stands in its file, so that a person can find it there."""
    for record in records:
        if isinstance(record, Record):
            run = record.trajectory
            run.metadata = {"read_from": plain_text(record.place), **run.metadata}
        yield record
