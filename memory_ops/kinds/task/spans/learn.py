"""Making runs of the traces that have ended or gone quiet, and dropping their spans later."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from pydantic import ValidationError

from memory_ops.engine import Engine
from memory_ops.jobs.intake import Plan, accept
from memory_ops.kinds.task.rescore import report_outcome
from memory_ops.kinds.task.spans.ledger import waiting
from memory_ops.kinds.task.spans.ledger.waiting import WaitingTrace
from memory_ops.kinds.task.spans.receive import age_of
from memory_ops.kinds.task.submit import submit_trajectories
from memory_ops.ledger import run_forms, sources
from memory_ops.memories.kind import Erasing
from memory_ops.models.errors import QueueFull
from memory_ops.models.histories import History
from memory_ops.models.ids import now
from memory_ops.models.jobs import Job, Skip
from memory_ops.models.outcomes import NewOutcome
from memory_ops.models.sources import Trajectory, TrajectoryBatch
from memory_ops.traces import otel
from memory_ops.traces.files.batches import Batches
from memory_ops.traces.files.problems import invalid
from memory_ops.traces.files.runs import BadRecord, Record
from memory_ops.traces.otel_content import Told
from memory_ops.traces.read import reading_of

_MOST_AT_ONCE = 100
_ERASED = Skip(reason="spans_dropped", detail="Spans that held this data were dropped.")


def learn_traces(engine: Engine) -> None:
    """With none due, this is one indexed read."""
    while True:
        with engine.ledger.read() as db:
            due = waiting.due(db, now(), _MOST_AT_ONCE)
        for workspace, ids in due.items():
            _learn(engine, workspace, ids)
        if sum(map(len, due.values())) < _MOST_AT_ONCE:
            return


def drop_old_spans(engine: Engine) -> None:
    days = engine.settings.retention.source_days
    learned_before = now() - timedelta(seconds=engine.settings.otlp.keep_seconds)
    any_before = now() - timedelta(days=days) if days else None
    while True:
        with engine.ledger.read() as db:
            old = waiting.old(db, learned_before, any_before, _MOST_AT_ONCE)
        if not old:
            return
        for workspace, ids in old.items():
            with engine.ledger.write(workspace) as db:
                waiting.delete_old(db, workspace, ids, learned_before, any_before)


def erase_spans(erasure: Erasing, source_ids: Sequence[str], user: str | None) -> None:
    db, workspace = erasure.db, erasure.workspace
    names = {run.run_name for run in sources.states(db, workspace, source_ids) if run.run_name}
    if ids := waiting.to_erase(db, workspace, names, user):
        waiting.erase(db, workspace, ids)
        erasure.skipped.append(_ERASED)


def _learn(engine: Engine, workspace: str, ids: Sequence[str]) -> None:
    """A claim only puts the traces off. So after a crash or a full queue, they fall due again."""
    claim = now() + timedelta(seconds=engine.settings.jobs.lease_seconds)
    with engine.ledger.write(workspace) as db:
        found = waiting.load(db, workspace, ids).values()
        traces = [trace for trace in found if trace.due_at and trace.due_at <= now()]
        for trace in traces:
            trace.due_at = claim
        waiting.save(db, traces)

    by_id = {trace.trace: trace for trace in traces}

    def submit(runs: list[Trajectory]) -> Job:
        for run in runs:  # at the last moment, since an erasure's time is compared with it
            trace = by_id[str(run.run_id)]
            run.age_seconds = age_of(trace)
            run.score_age_seconds = max((now() - trace.last_at).total_seconds(), 0)
        return submit_trajectories(engine, workspace, TrajectoryBatch(trajectories=runs))

    refused: list[BadRecord] = []
    try:
        Batches(submit, refused.append).send(_records(engine, traces))
    except QueueFull:
        return
    if refused:
        skips = [Skip(reason="unreadable", detail=f"{r.place}: {r.problem}") for r in refused]
        accept(engine, workspace, "trajectories", lambda *_: Plan([], skips), None)
    with engine.ledger.write(workspace) as db:
        waiting.mark_learned(db, workspace, [trace.trace for trace in traces], claim)


def _records(engine: Engine, traces: Sequence[WaitingTrace]) -> Iterator[Record | BadRecord]:
    # The turns of a chat go in order, so that each continues the one before.
    for trace in sorted(traces, key=lambda trace: trace.began_at):
        place = f"trace {trace.trace}"
        try:
            if run := _run(engine, trace):
                yield Record(place, "", run, None)
        except ValidationError as error:
            yield invalid(place, error)


def _run(engine: Engine, trace: WaitingTrace) -> Trajectory | None:
    with engine.ledger.read() as db:
        kept = waiting.spans_of(db, trace.workspace, trace.trace)
        spans = list(map(Told.model_validate, kept.values()))
        stored = run_forms.named(db, trace.workspace, [trace.run_name])[trace.run_name]
    found = otel.assemble(spans)
    run = found and reading_of(found, {"user": trace.user}).trajectory
    if run and all(_length(run) >= (form.length or 0) for form in stored):
        return run
    # What came after the other spans were dropped is only a piece, and mustn't replace the run.
    if stored and (score := otel.score_in(spans)) is not None:
        outcome = NewOutcome(run_id=trace.trace, score=score, user=stored[0].user)
        report_outcome(engine, trace.workspace, outcome)
    return None


def _length(run: Trajectory) -> int:
    return History([message.model_dump(exclude_defaults=True) for message in run.messages]).length
