from typing import Annotated

from fastapi import Query

from memory_ops.ledger import workspaces
from memory_ops.lifecycle import retry, workspace_settings
from memory_ops.lifecycle.overview import overview
from memory_ops.models.base import Page
from memory_ops.models.caller import current_caller
from memory_ops.models.jobs import Retried
from memory_ops.models.memories import Workspace
from memory_ops.models.outcomes import WorkspaceEdit
from memory_ops.models.overview import Overview

from ..parameters import WORKSPACE, Paged, TheEngine, WorkspaceName, make_router
from ..permissions import needs

router = make_router("workspaces")


@router.get("/v1/workspaces", openapi_extra=needs("read", checks_workspaces=True))
def list_workspaces(engine: TheEngine, paging: Paged) -> Page[Workspace]:
    with engine.ledger.read() as db:
        return workspaces.list_page(db, paging, current_caller.get().workspaces)


@router.get(WORKSPACE)
def get_workspace(engine: TheEngine, workspace: WorkspaceName) -> Workspace:
    with engine.ledger.read() as db:
        return workspaces.get(db, workspace)


@router.patch(WORKSPACE, openapi_extra=needs("admin"))
def edit_workspace(engine: TheEngine, workspace: WorkspaceName, edit: WorkspaceEdit) -> Workspace:
    """Set `single_user`, `review` or the holdout. A new holdout starts a new experiment."""
    return workspace_settings.edit_workspace(engine, workspace, edit)


@router.get(f"{WORKSPACE}/overview")
def get_overview(
    engine: TheEngine, workspace: WorkspaceName, days: Annotated[int, Query(ge=1, le=3_650)] = 7
) -> Overview:
    """What it has learned in the last `days`, and which lessons were found to do harm."""
    return overview(engine, workspace, days)


@router.post(f"{WORKSPACE}/retry")
def retry_failed(engine: TheEngine, workspace: WorkspaceName) -> Retried:
    """Retry every failed job, but for imports, erasures and reverts."""
    return retry.retry_failed(engine, workspace)
