"""Operations for outcomes."""

from collections.abc import Sequence

from memory_ops.models.memories import MemoryKind, Workspace
from memory_ops.models.outcomes import Impact, Outcome
from memory_ops.models.overview import Overview
from remq._client.exchange import Steps, exchange
from remq._client.paths import in_workspace


def report_outcome(
    workspace: str,
    score: float,
    *,
    run_id: str | None = None,
    retrieval_id: str | None = None,
    user: str | None = None,
    feedback: str | None = None,
) -> Steps[Outcome]:
    """Say how a run went, from 0 to 1. A second score for it replaces the first.

    Give `user` if several users have a run with this `run_id`. `feedback` says what came of the
    run, such as a failing test's output, for the LLM to learn from.
    """
    body = {"score": score, "run_id": run_id, "retrieval_id": retrieval_id, "user": user}
    body["feedback"] = feedback
    return exchange(Outcome, "POST", in_workspace(workspace, "outcomes"), body=body)


def get_impact(workspace: str, *, experiment: int | None = None) -> Steps[Impact]:
    """Whether memory helps, by the latest experiment or the one with that number."""
    return exchange(Impact, "GET", in_workspace(workspace, "impact"), experiment=experiment)


def get_overview(workspace: str, *, days: int | None = None) -> Steps[Overview]:
    """What it has learned in the last 7 `days`, and which lessons were found to do harm."""
    return exchange(Overview, "GET", in_workspace(workspace, "overview"), days=days)


def edit_workspace(
    workspace: str,
    *,
    single_user: bool | None = None,
    review: bool | None = None,
    holdout: float | None = None,
    holdout_kinds: Sequence[MemoryKind] | None = None,
) -> Steps[Workspace]:
    """Set `single_user`, `review` or the holdout. A new holdout starts a new experiment."""
    body = {"single_user": single_user, "holdout": holdout, "holdout_kinds": holdout_kinds}
    body["review"] = review
    return exchange(Workspace, "PATCH", in_workspace(workspace), body=body)
