from memory_ops.ledger import audit
from memory_ops.lifecycle.undo import revert
from memory_ops.lifecycle.undo.rollback import roll_back
from memory_ops.models.audit import AuditEntry, Revert, Rollback
from memory_ops.models.base import Page
from memory_ops.models.jobs import Job
from memory_ops.models.memories import Memory
from memory_ops.models.workspaces import WHOLE_STORE

from ..job_answers import Answers
from ..parameters import WORKSPACE, Paged, TheEngine, WorkspaceName, make_router
from ..permissions import needs

router = make_router("undo")


@router.post("/v1/jobs/{job_id}/revert", status_code=202, openapi_extra=needs("admin"))
async def revert_job(
    engine: TheEngine, job_id: str, answers: Answers, body: Revert | None = None
) -> Job:
    """Take back all that a job taught. The answer is a new job, which does that."""
    reason = body.reason if body else None
    return await answers.submitted(lambda: revert.revert_job(engine, job_id, reason))


@router.post(f"{WORKSPACE}/memories/{{memory_id}}/rollback")
def rollback_memory(
    engine: TheEngine, workspace: WorkspaceName, memory_id: str, rollback: Rollback
) -> Memory:
    """Give a memory the words and status of an earlier version, as a new version."""
    return roll_back(engine, workspace, memory_id, rollback)


@router.get(f"{WORKSPACE}/audit", openapi_extra=needs("admin"))
def list_audit(
    engine: TheEngine,
    workspace: WorkspaceName,
    paging: Paged,
    action: str | None = None,
    target: str | None = None,
) -> Page[AuditEntry]:
    """Who changed what, when and why. Newest first."""
    with engine.ledger.read() as db:
        return audit.list_page(db, workspace, paging, action=action, target=target)


@router.get("/v1/audit", openapi_extra=needs("admin"))
def list_store_audit(
    engine: TheEngine, paging: Paged, action: str | None = None, target: str | None = None
) -> Page[AuditEntry]:
    """The changes that belong to no workspace: keys, and work on the index."""
    with engine.ledger.read() as db:
        return audit.list_page(db, WHOLE_STORE, paging, action=action, target=target)
