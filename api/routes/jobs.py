from memory_ops.jobs import control
from memory_ops.ledger import jobs
from memory_ops.models.base import Page
from memory_ops.models.caller import current_caller
from memory_ops.models.jobs import Job, JobStatus

from ..job_answers import Answers
from ..parameters import Paged, TheEngine, make_router
from ..permissions import needs

router = make_router("jobs", "/v1/jobs")


@router.get("", openapi_extra=needs("read", checks_workspaces=True))
def list_jobs(
    engine: TheEngine, paging: Paged, workspace: str | None = None, status: JobStatus | None = None
) -> Page[Job]:
    """Newest first."""
    caller = current_caller.get()
    if workspace is not None:
        caller.require_workspace(workspace)
    workspaces = caller.workspaces if workspace is None else [workspace]
    with engine.ledger.read() as db:
        return jobs.list_page(db, workspaces, status, paging)


@router.get("/{job_id}")
async def get_job(job_id: str, answers: Answers) -> Job:
    """A job reads `succeeded` only once its memories can be retrieved."""
    return await answers.polled(job_id)


@router.post("/{job_id}/cancel")
def cancel_job(engine: TheEngine, job_id: str) -> Job:
    """Stop the parts that haven't finished. What the others learned stands."""
    return control.cancel_job(engine, job_id)


@router.post("/{job_id}/retry")
async def retry_job(engine: TheEngine, job_id: str, answers: Answers) -> Job:
    """Run the failed and cancelled parts again."""
    return await answers.submitted(lambda: control.retry_job(engine, job_id))
