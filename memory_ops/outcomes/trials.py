"""Finding out whether a lesson that precedes failure causes it.

A poor record only makes a lesson a suspect, since it may just go to hard tasks. A suspect is
withheld by the toss of a coin from the runs that it would have gone to, and only that comparison
can retire it.
"""

from collections.abc import Mapping
from contextvars import Context
from dataclasses import replace

from sqlalchemy import Connection

from memory_ops.ledger import audit, memories, outcome_counts, outcome_runs
from memory_ops.ledger.memories import Stored
from memory_ops.ledger.outcome_counts import Counts, Trial
from memory_ops.memories.composers import wording_on_trial
from memory_ops.memories.derive import derive_again
from memory_ops.models.ids import digest
from memory_ops.outcomes.evidence import ALPHA, beats_a_coin
from memory_ops.settings.outcomes import OutcomeSettings

DID_HARM = "Runs went worse with it"
"""How the reason begins for which a trial retires a lesson."""

_LEAST_SCORED = 10
_POOR_MEAN = 0.5
_BELOW_USUAL = 0.15
_LONGEST_TRIAL = 400
_CLEARING_ALPHA = 0.2  # clearing a lesson by mistake only puts off its next trial
_RESPITE = 4  # a cleared lesson is left alone until it has this many times the scored runs


def review(
    db: Connection, workspace: str, counts: Mapping[str, Counts], settings: OutcomeSettings
) -> None:
    """Open and close trials for the memories that have just been credited with a run's score.

    Only such a score opens one, since without them it would never end.
    """
    if not settings.trials:
        ended = {id_: replace(its, trial=None) for id_, its in counts.items() if its.trial}
        outcome_counts.save(db, workspace, ended)
        return
    due = {id_: its for id_, its in counts.items() if its.trial or _may_be_tried(its)}
    if not due:
        return
    poor = max(_POOR_MEAN, (outcome_runs.recent_mean(db, workspace) or 0) - _BELOW_USUAL)
    due = {id_: its for id_, its in due.items() if its.trial or its.score_sum < poor * its.scored}
    for stored in memories.load(db, workspace, list(due)):
        its, memory = due[stored.memory.id], stored.memory
        wording = digest(wording_on_trial(memory, stored.edits))
        # A status among its edits is someone's decision to retire it or to restore it.
        if memory.kind != "task" or memory.status != "active" or "status" in stored.edits:
            its.trial = None
        elif its.trial is None or its.trial.wording != wording:
            its.trials, its.trial = its.trials + 1, Trial(wording)
        elif _does_harm(its.trial, its.trials):
            # An empty context, so that the audit log names Remq and not whoever sent the score.
            Context().run(retire, db, stored, _evidence(its.trial))
            its.trial = None
        elif _is_cleared(its.trial):
            its.trial, its.spared_until = None, _RESPITE * its.scored
    outcome_counts.save(db, workspace, due)


def retire(db: Connection, lesson: Stored, reason: str) -> None:
    """Reads trust the ledger, so it is gone at once. The sweeper mends the index."""
    derive_again(db, lesson, edits={"status": "retired"}, reason=reason)
    audit.record(db, lesson.memory.workspace, "memory.retired", lesson.memory.id, reason)


def _may_be_tried(counts: Counts) -> bool:
    return counts.scored >= max(_LEAST_SCORED, counts.spared_until)


def _against(trial: Trial) -> tuple[float, int]:
    """Successes without the lesson and failures with it, and the runs in all.

    The coin is fair, so unless the lesson does harm at most half of the runs are expected to
    speak against it, however hard its tasks are or become.
    """
    against = trial.withheld_sum + trial.served_runs - trial.served_sum
    return against, trial.served_runs + trial.withheld_runs


def _does_harm(trial: Trial, number: int) -> bool:
    # These shares of ALPHA add up to ALPHA over any number of trials.
    alpha = ALPHA / (number * (number + 1))
    # If one arm reports more often the coin isn't fair, so the means must agree too.
    is_worse = trial.served_sum * trial.withheld_runs < trial.withheld_sum * trial.served_runs
    return is_worse and beats_a_coin(*_against(trial), alpha)


def _is_cleared(trial: Trial) -> bool:
    against, runs = _against(trial)
    return runs >= _LONGEST_TRIAL or beats_a_coin(runs - against, runs, _CLEARING_ALPHA)


def _evidence(trial: Trial) -> str:
    return (
        f"{DID_HARM}: {trial.served_runs:,} that got it averaged "
        f"{trial.served_sum / trial.served_runs:.2f}, and {trial.withheld_runs:,} that it was "
        f"withheld from at random averaged {trial.withheld_sum / trial.withheld_runs:.2f}."
    )
