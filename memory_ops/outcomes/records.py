"""The record of a retrieval, and adding it to its run."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.erased import of_open_runs
from memory_ops.ledger import (
    memories,
    outcome_counts,
    outcome_experiments,
    outcome_runs,
    stopped_calls,
)
from memory_ops.ledger.outcome_experiments import Standing
from memory_ops.ledger.outcome_runs import RunRow, Serving
from memory_ops.ledger.stopped_calls import Stop
from memory_ops.models.ids import now
from memory_ops.outcomes.credit import amend
from memory_ops.outcomes.identity import RunRef, user_key
from memory_ops.outcomes.owners import Owners
from memory_ops.outcomes.trials import review

LONGEST_WAIT = timedelta(minutes=5)
"""A record that couldn't be written for so long is dropped."""


@dataclass(frozen=True)
class Record:
    run: RunRef
    seed: str
    user: str | None
    standing: Standing
    """As read before the search."""
    withheld: bool | None
    """The run's arm, or None if the retrieval asked for nothing that is under test."""
    servings: dict[str, Serving]
    time: datetime = field(default_factory=now)
    stop: Stop | None = None
    """For a check, the call that it stopped. Its servings are then the rules that did."""


def write_records(engine: Engine, workspace: str, records: Sequence[Record]) -> None:
    """Writing one twice does no harm to its run."""
    with engine.ledger.write(workspace) as db:
        by_run = defaultdict(list)
        owners = Owners(db, workspace, (record.run.name for record in records))
        # Those with a user first, so that one without finds its run whichever came first.
        kept = _not_erased(db, workspace, records)
        refs = sorted({record.run for record in kept}, key=lambda ref: (not ref.has_user, ref))
        resolved = {ref: owners.resolve(ref) for ref in refs}
        for record in kept:
            by_run[resolved[record.run]].append(record)
        named = {memory_id for record in records for memory_id in record.servings}
        existing = set(memories.versions(db, workspace, list(named)))

        def add(ref: RunRef, run: RunRow) -> None:
            for record in by_run[ref]:
                _add(record, run, existing)

        counts = amend(db, workspace, list(by_run), add)
        review(db, workspace, counts, engine.settings.outcomes)
        stops = {ref.key: [r.stop for r in its if r.stop] for ref, its in by_run.items()}
        stopped_calls.add(db, workspace, stops)
        by_rule = Counter(id_ for its in kept if its.stop for id_ in existing & {*its.stop.rules})
        outcome_counts.add_stops(db, workspace, by_rule)


def _not_erased(db: Connection, workspace: str, records: Sequence[Record]) -> list[Record]:
    standing = outcome_experiments.standing(db, workspace)
    if standing is None:
        return []
    fences = outcome_runs.fences_after(db, workspace, min(r.standing.last_fence for r in records))
    were_open = of_open_runs(db, workspace, {(r.run.name, r.user) for r in records})
    oldest = now() - LONGEST_WAIT
    return [
        record
        for record in records
        if record.standing.created_at == standing.created_at
        and record.time > oldest
        and (record.run.name, record.user) not in were_open
        and fences.get(record.run.key, 0) <= record.standing.last_fence
        and not (record.user and fences.get(user_key(record.user), 0) > record.standing.last_fence)
    ]


def _add(record: Record, run: RunRow, existing: set[str]) -> None:
    run.user, run.seed = run.user or record.user, run.seed or record.seed
    # A run that spans a change of the holdout may have been in both arms, so it counts in neither.
    experiment = record.standing.experiment
    run.experiment = experiment if run.experiment in (None, experiment) else 0
    if run.withheld is None:
        run.withheld = record.withheld
    elif record.withheld not in (None, run.withheld):
        run.experiment = 0  # two gateways drew at once, and only one of them knew the user
    for memory_id in existing.intersection(record.servings):
        serving = record.servings[memory_id]
        # Its first meeting with a lesson decides whether a run is in that lesson's trial.
        first = run.servings.get(memory_id, serving)
        run.servings[memory_id] = first._replace(shown=first.shown or serving.shown)
