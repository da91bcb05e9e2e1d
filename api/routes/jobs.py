from typing import Annotated

from fastapi import Query
from fastapi.concurrency import run_in_threadpool

from memory_ops.engine import Engine
from memory_ops.jobs import control
from memory_ops.ledger import jobs
from memory_ops.lifecycle.job_subjects import with_subject
from memory_ops.models.base import Page
from memory_ops.models.caller import current_caller
from memory_ops.models.jobs import Job, JobStatus

from ..job_answers import Answers
from ..parameters import Paged, TheEngine, make_router
from ..permissions import needs

router = make_router("jobs", "/v1/jobs")

WithSubject = Annotated[bool, Query(description="Add the tasks, users and tools it worked on.")]


@router.get("", openapi_extra=needs("read", checks_workspaces=True))
def list_jobs(
    engine: TheEngine,
    paging: Paged,
    workspace: str | None = None,
    status: JobStatus | None = None,
    reverted: Annotated[
        bool | None, Query(description="Only those that were, or were not.")
    ] = None,
    subject: WithSubject = False,
) -> Page[Job]:
    """Newest first."""
    caller = current_caller.get()
    if workspace is not None:
        caller.require_workspace(workspace)
    workspaces = caller.workspaces if workspace is None else [workspace]
    with engine.ledger.read() as db:
        page = jobs.list_page(db, workspaces, status, paging, reverted=reverted)
        if subject:
            page.items = [with_subject(db, job) for job in page.items]
        return page


@router.get("/{job_id}")
async def get_job(job_id: str, answers: Answers, subject: WithSubject = False) -> Job:
    """A job reads `succeeded` only once its memories can be retrieved."""
    job = await answers.polled(job_id)
    return await run_in_threadpool(_with_subject, answers.engine, job) if subject else job


@router.post("/{job_id}/cancel")
def cancel_job(engine: TheEngine, job_id: str) -> Job:
    """Stop the parts that haven't finished. What the others learned stands."""
    return control.cancel_job(engine, job_id)


@router.post("/{job_id}/retry")
async def retry_job(engine: TheEngine, job_id: str, answers: Answers) -> Job:
    """Run the failed and cancelled parts again."""
    return await answers.submitted(lambda: control.retry_job(engine, job_id))


def _with_subject(engine: Engine, job: Job) -> Job:
    with engine.ledger.read() as db:
        return with_subject(db, job)
