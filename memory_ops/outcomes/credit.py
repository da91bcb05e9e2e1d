"""Keeping memories' counts in step with runs.

Every change takes out what the run added before and puts in what it adds now. So a score and its
retrievals may arrive in any order and any number of times, and the run still counts once.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from memory_ops.ledger import outbox, outcome_counts, outcome_runs
from memory_ops.ledger.outcome_counts import Counts
from memory_ops.ledger.outcome_runs import RunRow
from memory_ops.outcomes.identity import RunRef


def amend(
    db: Connection, workspace: str, refs: Sequence[RunRef], change: Callable[[RunRef, RunRow], None]
) -> dict[str, Counts]:
    """Let `change` edit each run, new or known. Returns the counts that scored runs bore on."""
    before = outcome_runs.load(db, workspace, [ref.key for ref in refs])
    after = {}
    for ref in dict.fromkeys(refs):
        old = before.get(ref.key, RunRow(ref.name))
        run = replace(old, servings=dict(old.servings))
        change(ref, run)
        if run != old:
            after[ref.key] = run
    outcome_runs.save(db, workspace, after, before)
    counts = recount(db, workspace, [before[key] for key in after if key in before], after.values())
    scored = (run for run in after.values() if run.score is not None)
    return {memory_id: counts[memory_id] for run in scored for memory_id in run.servings}


def recount(
    db: Connection, workspace: str, removed: Iterable[RunRow], added: Iterable[RunRow]
) -> dict[str, Counts]:
    signed = [*((run, -1) for run in removed), *((run, 1) for run in added)]
    memory_ids = {memory_id for run, _ in signed for memory_id in run.servings}
    counts = outcome_counts.load(db, workspace, list(memory_ids))
    for run, sign in signed:
        _add(counts, run, sign)
    outcome_counts.save(db, workspace, counts)
    if any(run.experiment for run, _ in signed):
        outbox.verdict_may_have_changed(db, workspace)
    return counts


def _add(counts: dict[str, Counts], run: RunRow, sign: int) -> None:
    scored, score = (0, 0.0) if run.score is None else (sign, sign * run.score)
    for memory_id, serving in run.servings.items():
        its = counts[memory_id]
        if serving.shown:
            its.served += sign
            its.scored += scored
            its.score_sum += score
        if its.trial is None or serving.trial != its.trials:
            continue
        if serving.withheld:
            its.trial.withheld_runs += scored
            its.trial.withheld_sum += score
        else:
            its.trial.served_runs += scored
            its.trial.served_sum += score
