"""Accepting uploaded files of traces, a batch at a time as they arrive."""

from collections import Counter
from collections.abc import Iterable

from memory_ops.engine import Engine
from memory_ops.kinds.task.submit import submit_trajectories
from memory_ops.models.errors import CallerError, RemqError, TooLarge
from memory_ops.models.ids import digest
from memory_ops.models.jobs import Job, JobError
from memory_ops.models.plain_json import plain_text
from memory_ops.models.sources import Ingested, Refusal, Trajectory, TrajectoryBatch
from memory_ops.text.redaction import redact
from memory_ops.traces.files.batches import Batches, with_places
from memory_ops.traces.files.budget import Budget
from memory_ops.traces.files.json_records import BadRecord, File
from memory_ops.traces.files.runs import OtherFile, read_trajectories

_REFUSALS_LISTED = 1_000


class NothingIngested(CallerError):
    code = "invalid_traces"

    def __init__(self, refused: list[Refusal], total: int) -> None:
        first = f"{refused[0].place}: {refused[0].problem}" if refused else "no file was given"
        super().__init__(first + (f" (and {total - 1:,} more)" if total > 1 else ""))
        self.refused = refused


def ingest(
    engine: Engine, workspace: str, files: Iterable[File], score: float | None, key: str | None
) -> Ingested:
    """Raises if no run went in. After the first has, the answer must say which jobs there are."""
    told = Ingested(sent=0, refused=[], refused_total=0, jobs=[])

    def submit(runs: list[Trajectory]) -> Job:
        batch = TrajectoryBatch(trajectories=runs)
        body, most = batch.model_dump_json(exclude_defaults=True), engine.settings.limits.body_bytes
        if len(body.encode()) > most:
            raise TooLarge(f"a request body holds at most {most:,} bytes (limits.body_bytes)")
        return submit_trajectories(engine, workspace, batch, key and digest([key, body]))

    def refuse(bad: BadRecord) -> None:
        told.refused_total += 1
        if len(told.refused) < _REFUSALS_LISTED:
            place, problem = (redact(plain_text(text[:500])) for text in (bad.place, bad.problem))
            told.refused.append(Refusal(place=place, problem=problem))

    batches = Batches(submit, refuse)
    budget = Budget(engine.settings.limits, engine.settings.transfer.import_bytes)
    unread: Counter[str] = Counter()
    records = read_trajectories(files, budget=budget, score=score, unread=unread)
    try:
        batches.send(with_places(its for its in records if not isinstance(its, OtherFile)))
    except RemqError as error:
        if not batches.jobs:
            raise
        told.stopped = JobError(code=error.code, message=str(error))
    if not batches.jobs:
        raise NothingIngested(told.refused, told.refused_total)
    told.sent, told.jobs, told.unread = batches.sent, batches.jobs, dict(unread)
    return told
