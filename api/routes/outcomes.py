from typing import Annotated

from fastapi import Query

from memory_ops.kinds.task import rescore
from memory_ops.models.outcomes import Impact, NewOutcome, Outcome
from memory_ops.outcomes.experiment import impact

from ..parameters import WORKSPACE, TheEngine, WorkspaceName, make_router

router = make_router("outcomes", WORKSPACE)


@router.post("/outcomes")
def report_outcome(engine: TheEngine, workspace: WorkspaceName, outcome: NewOutcome) -> Outcome:
    """Say how a run went. A second score replaces the first, and its lessons follow."""
    return rescore.report_outcome(engine, workspace, outcome)


@router.get("/impact")
def get_impact(
    engine: TheEngine,
    workspace: WorkspaceName,
    experiment: Annotated[
        int | None, Query(ge=1, lt=2**31, description="Its number. Default: the latest.")
    ] = None,
) -> Impact:
    """Whether the runs that got memory went better than those that were held out."""
    return impact(engine, workspace, experiment)
