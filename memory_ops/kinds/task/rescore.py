"""Keeping lessons in step with feedback, and with a score that is late, corrected or taken back."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.erased import Arrival, plan_without_late
from memory_ops.jobs.intake import Plan, backlog_of, notify_workers, store_job
from memory_ops.jobs.sources import skip, sources_part
from memory_ops.kinds.tool.ledger import rule_schedule, tool_calls
from memory_ops.ledger import contributions, memories, run_forms, sources, workspaces
from memory_ops.ledger.parts import NewPart, QueueName, is_running
from memory_ops.ledger.sources import SourceState
from memory_ops.memories.derive import derive_again
from memory_ops.models.ids import new_id, now
from memory_ops.models.jobs import JobResult, Skip
from memory_ops.models.outcomes import NewOutcome, Outcome
from memory_ops.outcomes.backlog import record_now
from memory_ops.outcomes.identity import run_name, run_of
from memory_ops.outcomes.scores import credit_outcome
from memory_ops.text.redaction import redact_name
from memory_ops.traces.transcripts import redacted_feedback

KIND = "outcome"

_MOST_COMPARED_AGAIN = 12
_SEALED = Skip(
    reason="erased",
    detail="The run's text has expired or taught an erased memory, so it isn't learned again.",
)


def report_outcome(engine: Engine, workspace: str, outcome: NewOutcome) -> Outcome:
    arrival = _arrival(workspace, outcome)
    record_now(engine, workspace)
    job_id, plan, backlog = new_id(), Plan([]), backlog_of(engine, workspace)
    with engine.ledger.write(workspace) as db:
        screened = plan_without_late(db, workspace, [(outcome, arrival)], lambda _: plan)
        if screened.skipped:
            store_job(engine, db, workspace, KIND, job_id, screened, backlog)
            return Outcome(score=outcome.score, replaced=None, job_id=job_id)
        workspaces.ensure(db, workspace)
        replaced, run, form = credit_outcome(engine, db, workspace, outcome)
        if form:
            run_forms.update(db, workspace, form.id, reported=run.score, reported_at=now())
            plan = _rescore(engine, db, workspace, form, run.score, job_id)
            if feedback := redacted_feedback(outcome.feedback):
                plan = _with_feedback(engine, db, workspace, form, feedback, plan)
        if has_job := bool(plan.parts or plan.skipped):
            store_job(engine, db, workspace, KIND, job_id, plan, backlog)
    notify_workers(engine, workspace, plan)
    score = outcome.score if run.score is None else run.score
    return Outcome(score=score, replaced=replaced, job_id=job_id if has_job else None)


def settle_after_revert(
    engine: Engine, db: Connection, workspace: str, aside: Sequence[SourceState], job_id: str
) -> Plan:
    """Give the runs that lost these forms the messages and the score of the forms that are left."""
    by_run = defaultdict(list)
    identities = sorted({form.identity for form in aside if form.kind == "trajectory"})
    for form in sources.with_identities(db, workspace, identities):
        by_run[form.identity].append(form)
    grown = {form.id for form in aside if form.grew_into}
    parts, skipped = [], []
    for forms in by_run.values():
        current = next((form for form in reversed(forms) if form.replaced_by is None), None)
        if current is None:
            continue
        if current.grew_into:
            content = sources.contents(db, workspace, [current.id])[current.id]
            run_forms.update(db, workspace, current.id, content=content, grew_into=None)
        detail = f"Job {current.job_id} sent these messages too, so they stay."
        skipped += [
            Skip(reason="sent_again", detail=detail, source_id=form.id)
            for form in forms
            if form.id in grown and _grew_into(form, current, forms)
        ]
        parts += _rescore(engine, db, workspace, current, _latest_score(forms), job_id).parts
    return Plan(parts, skipped)


def learning_parts(
    engine: Engine, runs: Sequence[SourceState], *, again: bool = False
) -> list[NewPart]:
    """Attempts that were learned together stay together, and so teach what they would have."""
    together = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.seq):
        together[run.part_id or run.id].append(run)
    queue = learning_queue(engine)
    return [
        sources_part("attempts", queue, its, again=again and any(run.learned_at for run in its))
        for its in together.values()
    ]


def learning_queue(engine: Engine) -> QueueName:
    return engine.queue_for(engine.settings.flows.trajectories.write_lessons)


def note_feedback(db: Connection, workspace: str, source_id: str, feedback: str) -> bool:
    """Whether it is news to the stored run."""
    content = sources.contents(db, workspace, [source_id]).get(source_id)
    if content is None or content.get("feedback") == feedback:
        return False
    sources.set_content(db, workspace, source_id, {**content, "feedback": feedback})
    return True


def _with_feedback(
    engine: Engine, db: Connection, workspace: str, run: SourceState, feedback: str, rescoring: Plan
) -> Plan:
    if run.sealed:
        return replace(rescoring, skipped=[skip(_SEALED, run.id)])
    if not note_feedback(db, workspace, run.id, feedback) or rescoring.parts:
        return rescoring
    # A part that is running has read the run without it.
    again = run.learned_at is not None or is_running(db, run.part_id)
    runs = sources.learned_with(db, workspace, run)
    return Plan(
        [sources_part("attempts", learning_queue(engine), runs, again=again)] if runs else []
    )


def _arrival(workspace: str, outcome: NewOutcome) -> Arrival:
    by_id, user = outcome.retrieval_id, outcome.user and redact_name(outcome.user)
    name = run_of(workspace, by_id).name if by_id else run_name(outcome.run_id)
    return Arrival("The run", user, outcome.age_seconds, now(), run_name=name)


def _rescore(
    engine: Engine,
    db: Connection,
    workspace: str,
    run: SourceState,
    score: float | None,
    job_id: str,
) -> Plan:
    if score == run.score:
        return Plan([])
    run_forms.update(db, workspace, run.id, score=score)
    rescored = replace(run, score=score)
    affected = sources.learned_with(db, workspace, run)
    if learning_queue(engine) == "llm":
        affected += _compared_with(db, workspace, run, rescored, affected)
    parts = learning_parts(engine, affected, again=True)
    if _succeeded(engine, run) not in (None, _succeeded(engine, rescored)):
        # At once, since learning may have to wait for an LLM, or be impossible.
        result = JobResult(updated=_withdraw(db, workspace, run, job_id))
        parts.insert(0, NewPart(KIND, "direct", {}, result=result))
    if not run.sealed:
        return Plan(parts)
    # No part will learn it again, but its calls still count for rules.
    tools = tool_calls.tools_by_run(db, workspace, [run.id]).get(run.id, [])
    rule_schedule.note_changes(db, workspace, Counter(tools))
    return Plan(parts, [skip(_SEALED, run.id)])


def _succeeded(engine: Engine, run: SourceState) -> bool | None:
    score = run.known_score
    return None if score is None else score >= engine.settings.task.success_threshold


def _compared_with(
    db: Connection,
    workspace: str,
    before: SourceState,
    after: SourceState,
    besides: Sequence[SourceState],
) -> list[SourceState]:
    """The later attempts that an LLM compares the run with, and those learned with them."""
    scores = {before.known_score, after.known_score} - {None}
    later = sources.attempts_after(
        db, workspace, [before.task_id] if before.task_id else [], before.seq
    )
    rivals = [
        run
        for run in later
        if run not in besides and run.known_score is not None and scores - {run.known_score}
    ]
    found: list[SourceState] = []
    for rival in rivals[:_MOST_COMPARED_AGAIN]:
        if rival not in found:
            found += sources.learned_with(db, workspace, rival)
    return found


def _withdraw(db: Connection, workspace: str, run: SourceState, job_id: str) -> list[str]:
    """Take back what rests on the run's result. How it got past an error doesn't."""
    forms = {form.id for form in sources.with_identities(db, workspace, [run.identity])}
    resting = [
        stored
        for stored in contributions.drawing_on(db, forms)
        if not stored.withdrawn_by
        and stored.cited & forms
        and stored.draft.metadata.get("type") != "recovery"
    ]
    contributions.set_withdrawn_by(db, [stored.seq for stored in resting], job_id)
    touched = memories.load(db, workspace, sorted({stored.memory_id for stored in resting}))
    return [stored.memory.id for stored in touched if derive_again(db, stored, job_id=job_id)]


def _latest_score(forms: Sequence[SourceState]) -> float | None:
    """A reported score outlasts the form that it was noted on."""
    ids = {None, *(form.id for form in forms)}
    given = [(f.created_at, f.seq, f.sent_score) for f in forms if f.replaced_by in ids]
    given += [(f.reported_at or f.created_at, f.seq, f.reported) for f in forms]
    scored = [each for each in given if each[2] is not None]
    return max(scored)[2] if scored else None


def _grew_into(form: SourceState, current: SourceState, forms: Sequence[SourceState]) -> bool:
    longer = {each.id: each.grew_into for each in forms}
    at: str | None = form.id
    while at and at != current.id:
        at = longer.pop(at, None)
    return at is not None
