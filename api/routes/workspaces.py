from memory_ops.ledger import workspaces
from memory_ops.lifecycle import workspace_settings
from memory_ops.models.base import Page
from memory_ops.models.caller import current_caller
from memory_ops.models.memories import Workspace
from memory_ops.models.outcomes import WorkspaceEdit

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
    """Mark it as one user's, or set its holdout. A new holdout starts a new experiment."""
    return workspace_settings.edit_workspace(engine, workspace, edit)
