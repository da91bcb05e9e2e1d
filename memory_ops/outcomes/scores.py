"""Taking a run's score, sent by itself or with its trajectory. The latest one stands."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.ledger.outcome_runs import RunRow
from memory_ops.ledger.sources import NewSource, SourceState
from memory_ops.models.errors import Conflict
from memory_ops.models.ids import now
from memory_ops.models.outcomes import NewOutcome
from memory_ops.models.sources import Trajectory
from memory_ops.outcomes.credit import amend
from memory_ops.outcomes.identity import RunRef, run_name, run_of
from memory_ops.outcomes.owners import Owners
from memory_ops.outcomes.trials import review
from memory_ops.text.redaction import redact_name
from memory_ops.traces.transcripts import redacted_feedback


class Reported(NamedTuple):
    replaced: float | None
    run: RunRow
    trajectory: SourceState | None


class Credited(NamedTuple):
    """What outcomes have said of some new forms, by the form's id."""

    standing: dict[str, RunRow]
    """The runs whose reported score stands over the form's own."""
    feedback: dict[str, str]


def credit_outcome(engine: Engine, db: Connection, workspace: str, outcome: NewOutcome) -> Reported:
    """A run that isn't known is no error: another gateway may still hold its record."""
    ref, trajectory = _meant(db, workspace, outcome)
    scored_at, reported = time_of_score(outcome), []
    feedback = redacted_feedback(outcome.feedback)

    def give_score(_: RunRef, run: RunRow) -> None:
        replaced = trajectory.score if trajectory and run.score is None else run.score
        if _is_overtaken(run, scored_at):
            reported.append(Reported(None, run, None))
            return
        run.score = run.reported = outcome.score
        run.reported_at = scored_at or now()
        if feedback and not trajectory:
            run.feedback = feedback
            run.user = run.user or (outcome.user and redact_name(outcome.user))  # for an erasure
        reported.append(Reported(replaced, run, trajectory))

    review(db, workspace, amend(db, workspace, [ref], give_score), engine.settings.outcomes)
    return reported[0]


def credit_trajectories(
    engine: Engine,
    db: Connection,
    workspace: str,
    forms: Sequence[NewSource],
    scored_at: Mapping[str, datetime | None],
) -> Credited:
    """Give runs the scores of their new forms, and take the feedback that waited for those."""
    named = {form.id: RunRef.of(form.run_name, form.user) for form in forms if form.run_name}
    owners = Owners(db, workspace, (ref.name for ref in named.values()))
    by_run = defaultdict(list)
    for form in forms:
        if form.id in named:
            by_run[owners.resolve(named[form.id])].append(form)
    credited = Credited({}, {})

    def give_score(ref: RunRef, run: RunRow) -> None:
        for form in by_run[ref]:
            if form.sent_score is not None and not _is_overtaken(run, scored_at[form.id]):
                run.score, run.source_id = form.sent_score, form.id
                run.user = run.user or form.user
            elif run.reported is not None and run.score == run.reported:
                credited.standing[form.id] = run
        if run.feedback:
            credited.feedback[by_run[ref][-1].id], run.feedback = run.feedback, None

    review(db, workspace, amend(db, workspace, list(by_run), give_score), engine.settings.outcomes)
    return credited


def time_before(age_seconds: float | None) -> datetime | None:
    return None if age_seconds is None else now() - timedelta(seconds=age_seconds)


def time_of_score(sent: NewOutcome | Trajectory) -> datetime | None:
    """Known if it was held back."""
    return time_before(sent.score_age_seconds) or time_before(sent.age_seconds)


def _is_overtaken(run: RunRow, scored_at: datetime | None) -> bool:
    """Whether a score was reported while this one was held back."""
    return bool(scored_at and run.reported_at and run.reported_at > scored_at)


def _meant(
    db: Connection, workspace: str, outcome: NewOutcome
) -> tuple[RunRef, SourceState | None]:
    by_id, user = outcome.retrieval_id, outcome.user and redact_name(outcome.user)
    run = run_of(workspace, by_id) if by_id else RunRef.of(run_name(outcome.run_id), None)
    if not run.has_user:
        run = RunRef.of(run.name, user)
    owners = Owners(db, workspace, [run.name])
    is_exact = run.has_user or (by_id and owners.has_run_without_user(run.name))
    if not is_exact and owners.is_shared(run.name):
        raise Conflict(
            "several users have a run with this `run_id`: say whose it is in `user`",
            code="ambiguous_run",
            field="user",
        )
    run = owners.resolve(run)
    return run, owners.trajectory(run)
