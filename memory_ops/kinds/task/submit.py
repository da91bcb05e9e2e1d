"""Accepting trajectories, and queueing stored ones to be learned again."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.erased import Arrival, plan_without_late
from memory_ops.jobs.intake import Plan, accept, check_items
from memory_ops.jobs.scheduled import AlreadySubmitted, accept_due
from memory_ops.jobs.sources import part_ids, sources_part
from memory_ops.kinds.task.forms import Forms, Sending, digest_of
from memory_ops.kinds.task.rescore import learning_parts, learning_queue, note_feedback
from memory_ops.ledger import run_forms, sources
from memory_ops.ledger.database import batches
from memory_ops.ledger.parts import NewPart, QueueName
from memory_ops.ledger.sources import NewSource, SourceState
from memory_ops.models.histories import History
from memory_ops.models.ids import now
from memory_ops.models.jobs import Job, Skip
from memory_ops.models.sources import Trajectory, TrajectoryBatch
from memory_ops.outcomes.backlog import record_now
from memory_ops.outcomes.identity import RunRef, run_name
from memory_ops.outcomes.scores import credit_trajectories, time_before, time_of_score
from memory_ops.text.recalled import without_recalled_in
from memory_ops.text.redaction import redact_json, redact_name, redact_tags
from memory_ops.traces.transcripts import check_length, redacted_extras, redacted_messages

ATTEMPTS_IN_A_PART = 4
_MOST_IN_A_SWEEP = 100


def submit_trajectories(
    engine: Engine,
    workspace: str,
    batch: TrajectoryBatch,
    idempotency_key: str | None = None,
    skipped: Sequence[Skip] = (),
) -> Job:
    """`skipped` is what reading the batch left out."""
    check_items(engine, batch.trajectories, "trajectories")
    for position, trajectory in enumerate(batch.trajectories):
        check_length(engine.settings, trajectory.messages, f"trajectories[{position}].messages")
    arrived_at = now()
    sendings = [_sending(trajectory) for trajectory in batch.trajectories]
    arrivals = [
        (sending, _arrival(at, sending, batch.trajectories[at].age_seconds, arrived_at))
        for at, sending in enumerate(sendings)
    ]

    def plan(db: Connection, job_id: str) -> Plan:
        store = partial(_store, engine, db, workspace, job_id=job_id)
        planned = plan_without_late(db, workspace, arrivals, store)
        return replace(planned, skipped=[*skipped, *planned.skipped])

    if any(each.source.run_name and each.source.score is not None for each in sendings):
        record_now(engine, workspace)
    request = [(its.source.run_name or its.source.digest, its.source.digest) for its in sendings]
    return accept(engine, workspace, "trajectories", plan, idempotency_key, request)


def learn_quiet_runs(engine: Engine) -> None:
    """Queue the runs whose learning was put off. With none this is one indexed read."""
    with engine.ledger.read() as db:
        due = run_forms.due(db, now(), _MOST_IN_A_SWEEP)
    for workspace, ids in due.items():
        accept_due(engine, workspace, "relearn", partial(_plan_quiet, engine, workspace, ids))


def relearn_parts(engine: Engine, db: Connection, workspace: str) -> list[NewPart]:
    runs = sources.current(db, workspace, "trajectory")
    return _split(runs, learning_queue(engine), again=True)


def _plan_quiet(engine: Engine, workspace: str, ids: list[str], db: Connection, _: str) -> Plan:
    runs = [run for run in sources.states(db, workspace, ids) if run.due_at]
    if not runs:
        raise AlreadySubmitted
    for run in runs:
        run_forms.update(db, workspace, run.id, due_at=None)
    together = {its.id: its for run in runs for its in sources.learned_with(db, workspace, run)}
    return Plan(learning_parts(engine, list(together.values()), again=True))


def _store(
    engine: Engine, db: Connection, workspace: str, sendings: Sequence[Sending], job_id: str
) -> Plan:
    forms, queue = Forms(db, workspace, sendings), learning_queue(engine)
    waits = [run for run in forms.to_learn.values() if isinstance(run, NewSource) and run.due_at]
    parts = _split([run for run in forms.to_learn.values() if run not in waits], queue)
    parts += [replace(part, input={**part.input, "put_off": True}) for part in _split(waits, queue)]
    forms.store(job_id, part_ids(parts))

    scored_at = {each.source.id: each.scored_at for each in sendings}
    reported, feedback = credit_trajectories(engine, db, workspace, forms.credited, scored_at)
    for source_id, run in reported.items():
        scores = {"score": run.score, "sent_score": None, "reported": run.score}
        run_forms.update(db, workspace, source_id, **scores, reported_at=run.reported_at)
    for source_id, text in feedback.items():
        note_feedback(db, workspace, source_id, text)

    # Attempts that were learned together share lessons, which go with the one that was replaced.
    learned = [run for run in forms.replaced if run.learned_at and run.task_id]
    others = {its.id: its for run in learned for its in sources.learned_with(db, workspace, run)}
    parts += learning_parts(engine, list(others.values()), again=True)
    return Plan(parts, forms.skipped)


def _sending(trajectory: Trajectory) -> Sending:
    task_id, run_id, user = (
        name and redact_name(name)
        for name in (trajectory.task_id, trajectory.run_id, trajectory.user)
    )
    messages = redacted_messages(trajectory.messages)
    history, name = History(messages), run_name(run_id) if run_id else None
    extras = redacted_extras(trajectory.tools, trajectory.feedback)
    tags, feedback = redact_tags(trajectory.tags), extras.get("feedback")
    taught_from = digest_of(messages, trajectory.score, task_id, user, feedback, tags)
    source = NewSource(
        kind="trajectory",
        identity=RunRef.of(name, user).key if name else taught_from,
        digest=taught_from,
        content={
            "messages": messages,
            "metadata": redact_json(without_recalled_in(trajectory.metadata)),
            **extras,
        },
        task_id=task_id,
        run_id=run_id,
        run_name=name,
        user=user,
        score=trajectory.score,
        sent_score=trajectory.score,
        time=trajectory.time,
        tags=tags,
        **history.columns(user, task_id, named=bool(run_id) and not trajectory.generated_run_id),
    )
    return Sending(source, history, time_before(trajectory.age_seconds), time_of_score(trajectory))


def _arrival(position: int, sending: Sending, age: float | None, arrived_at: datetime) -> Arrival:
    run, place = sending.source, f"trajectories[{position}]"
    prefixes = sending.history.prefixes
    return Arrival(place, run.user, age, arrived_at, run.time, run.run_name, run, prefixes)


def _split(
    runs: Sequence[NewSource | SourceState], queue: QueueName, *, again: bool = False
) -> list[NewPart]:
    by_task: dict[tuple[str, str], list[NewSource | SourceState]] = {}
    for run in runs:
        task = ("task", run.task_id) if run.task_id else ("run", run.id)
        by_task.setdefault(task, []).append(run)
    return [
        sources_part("attempts", queue, batch, again=again)
        for attempts in by_task.values()
        for batch in batches(attempts, ATTEMPTS_IN_A_PART)
    ]
