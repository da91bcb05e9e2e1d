"""The built-in experiment: setting the holdout, and comparing its two arms."""

from itertools import accumulate

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.ledger import audit, outbox, outcome_experiments
from memory_ops.ledger.outcome_experiments import Arms, Tally
from memory_ops.models.errors import NotFound
from memory_ops.models.memories import Workspace
from memory_ops.models.outcomes import Arm, Impact, ImpactPoint, Outlook, Verdict, WorkspaceEdit
from memory_ops.outcomes.backlog import record_now
from memory_ops.outcomes.evidence import margin, runs_until

_SERIES_POINTS = 30
_LEAST_LIFT = 0.05  # no number of runs would tell a lift of 0 from none


def set_holdout(db: Connection, old: Workspace, edit: WorkspaceEdit) -> None:
    """Sending the settings that it already has leaves the experiment running."""
    holdout = old.holdout if edit.holdout is None else edit.holdout
    kinds = sorted(set(edit.holdout_kinds or old.holdout_kinds))
    if (holdout, kinds) != (old.holdout, old.holdout_kinds):
        number = outcome_experiments.set_holdout(db, old.name, holdout, kinds)
        change = f"The holdout is {holdout:g}, of {' and '.join(kinds)} memory."
        started = f" Experiment {number} starts." if number else ""
        audit.record(db, old.name, "workspace.edited", reason=change + started)
        outbox.verdict_may_have_changed(db, old.name)


def impact(engine: Engine, workspace: str, number: int | None = None) -> Impact:
    """Of one experiment, by default the latest. Experiments are never pooled."""
    record_now(engine, workspace)
    with engine.ledger.read() as db:
        if outcome_experiments.standing(db, workspace) is None:
            raise NotFound("there is no such workspace; one is made by its first write")
        return measure(db, workspace, number)


def measure(db: Connection, workspace: str, number: int | None = None) -> Impact:
    experiment = outcome_experiments.get(db, workspace, number)
    stretches = [Arms()]
    if experiment:
        stretches = [
            outcome_experiments.expired(db, workspace, experiment.number),
            *outcome_experiments.stretches(db, workspace, experiment.number, _SERIES_POINTS),
        ]
    elif number is not None:
        raise NotFound("this workspace has had no such experiment", field="experiment")

    *_, arms = so_far = list(accumulate(stretches))
    series = list({point.runs: point for point in map(_point, so_far) if point}.values())
    interval = series[-1].interval if series else (-1, 1)
    uneven = _reports_unevenly(arms)
    found = Impact(
        experiment=experiment,
        served=_arm(arms.served),
        withheld=_arm(arms.withheld),
        lift=series[-1].lift if series else None,
        interval=interval,
        verdict="undecided" if uneven else _verdict(*interval),
        uneven_reporting=uneven,
        series=series,
    )
    found.outlook = _outlook(found)
    return found


def _outlook(found: Impact) -> Outlook | None:
    experiment = found.experiment
    if not experiment or experiment.ended_at or experiment.holdout == 1:
        return None
    if found.lift is None or found.verdict != "undecided" or found.uneven_reporting:
        return None
    size = max(abs(found.lift), _LEAST_LIFT)
    more = runs_until(size, experiment.holdout, found.served.runs, found.withheld.runs)
    return Outlook(lift=size, more_runs=more, runs_at_half=runs_until(size, 0.5))


def _point(arms: Arms) -> ImpactPoint | None:
    served, withheld = arms.served, arms.withheld
    if not (served.scored and withheld.scored):
        return None
    lift = served.score_sum / served.scored - withheld.score_sum / withheld.scored
    reach = margin(served.scored, withheld.scored)
    return ImpactPoint(
        runs=served.scored + withheld.scored,
        lift=round(lift, 4),
        interval=(round(max(-1, lift - reach), 4), round(min(1, lift + reach), 4)),
    )


def _reports_unevenly(arms: Arms) -> bool:
    """If memory changes which runs report, say by crashing some, the means don't compare."""
    served, withheld = arms.served, arms.withheld
    if not (served.runs and withheld.runs):
        return False
    gap = served.scored / served.runs - withheld.scored / withheld.runs
    return abs(gap) > margin(served.runs, withheld.runs)


def _verdict(low: float, high: float) -> Verdict:
    if low > 0:
        return "helps"
    return "hurts" if high < 0 else "undecided"


def _arm(tally: Tally) -> Arm:
    mean = round(tally.score_sum / tally.scored, 4) if tally.scored else None
    return Arm(runs=tally.scored, mean=mean, unreported=tally.runs - tally.scored)
