"""Operations on jobs."""

import time
from collections.abc import Mapping
from typing import Any

from memory_ops.models.base import Page
from memory_ops.models.errors import RemqError
from memory_ops.models.ids import new_id
from memory_ops.models.jobs import Job, JobStatus, Retried
from remq._client.exchange import Steps, exchange
from remq._client.paths import in_workspace, segment

_POLL_SECONDS = 20


class JobFailed(RemqError):
    """A job that was waited for has failed or was cancelled. `job` says what it did get done."""

    def __init__(self, job: Job) -> None:
        if job.error:
            super().__init__(f"job {job.id} failed: {job.error.message}", code=job.error.code)
        else:
            super().__init__(f"job {job.id} was cancelled", code="cancelled")
        self.job = job


def get_job(job_id: str, *, wait: float = 0, subject: bool = False) -> Steps[Job]:
    """The job as it stands, after waiting up to `wait` seconds for it to finish."""
    path = f"/v1/jobs/{segment(job_id)}"
    return exchange(Job, "GET", path, wait=wait or None, subject=subject or None)


def wait_for_job(job_id: str, *, timeout: float | None = None) -> Steps[Job]:
    """The job once it has succeeded. Raises `JobFailed`, or `TimeoutError` while it goes on."""
    give_up_at = time.monotonic() + (float("inf") if timeout is None else timeout)
    while True:
        left = max(give_up_at - time.monotonic(), 0)
        job = yield from get_job(job_id, wait=min(left, _POLL_SECONDS))
        if job.status == "succeeded":
            return job
        if job.finished:
            raise JobFailed(job)
        if time.monotonic() >= give_up_at:
            raise TimeoutError(f"job {job.id} is still {job.status}")


def list_jobs(
    *,
    workspace: str | None = None,
    status: JobStatus | None = None,
    reverted: bool | None = None,
    subject: bool = False,
    limit: int | None = None,
    cursor: str | None = None,
) -> Steps[Page[Job]]:
    """A page of jobs, newest first. `subject` adds the tasks, users and tools of each."""
    return exchange(
        Page[Job],
        "GET",
        "/v1/jobs",
        workspace=workspace,
        status=status,
        reverted=reverted,
        subject=subject or None,
        limit=limit,
        cursor=cursor,
    )


def cancel_job(job_id: str) -> Steps[Job]:
    """Stop the parts that haven't finished. What the others learned stands."""
    return exchange(Job, "POST", f"/v1/jobs/{segment(job_id)}/cancel")


def retry_job(job_id: str, *, wait: bool = False) -> Steps[Job]:
    """Run a job's failed and cancelled parts again."""
    return submit(f"/v1/jobs/{segment(job_id)}/retry", None, wait)


def retry_failed(workspace: str) -> Steps[Retried]:
    """Retry every failed job of a workspace, but for imports, erasures and reverts."""
    return exchange(Retried, "POST", in_workspace(workspace, "retry"))


def reindex(*, wait: bool = False) -> Steps[Job]:
    """Rebuild the index from the ledger, for every workspace."""
    return submit("/v1/reindex", None, wait)


def compact(*, wait: bool = False) -> Steps[Job]:
    """Give the embedded index an HNSW graph, and clear deleted points from its files."""
    return submit("/v1/compact", None, wait)


def check(*, repair: bool = False, wait: bool = False) -> Steps[Job]:
    """Test that the index agrees with the ledger. The job's `result.checked` says what it found."""
    job = yield from exchange(Job, "POST", "/v1/check", idempotency_key=new_id(), repair=repair)
    return (yield from wait_for_job(job.id)) if wait else job


def submit(
    path: str, body: Mapping[str, Any] | None, wait: bool, idempotency_key: str | None = None
) -> Steps[Job]:
    key = idempotency_key or new_id()
    job = yield from exchange(Job, "POST", path, body=body, idempotency_key=key)
    if wait and job.status != "succeeded":
        job = yield from wait_for_job(job.id)
    return job
