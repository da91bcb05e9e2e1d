"""Reading, cancelling and retrying jobs."""

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.ledger import audit, jobs, parts
from memory_ops.ledger.wipe import ERASURE
from memory_ops.models.errors import Conflict
from memory_ops.models.jobs import Job


def get_job(engine: Engine, job_id: str) -> Job:
    with engine.ledger.read() as db:
        return jobs.get(db, job_id)


def cancel_job(engine: Engine, job_id: str) -> Job:
    """Stop what hasn't been committed. What the job has learned already stands."""
    workspace = workspace_of(engine, job_id)
    with engine.ledger.write(workspace) as db:
        job = jobs.get(db, job_id)
        if job.kind == ERASURE:
            raise Conflict("an erasure takes effect as it is accepted", code="not_cancellable")
        if job.kind == "revert":
            raise Conflict("a revert takes effect as it is accepted", code="not_cancellable")
        if stop(db, job_id):
            audit.record(db, workspace, "job.cancelled", job_id)
        job = jobs.get(db, job_id)
        if job.status != "cancelled":
            raise Conflict(f"the job has {job.status} already", code="job_finished")
        return job


def stop(db: Connection, job_id: str) -> bool:
    """Cancel a job if it is unfinished, and say whether it was."""
    if jobs.workspace_and_status(db, job_id, lock=True)[1] not in jobs.UNFINISHED:
        return False
    parts.cancel(db, job_id)
    jobs.finish(db, job_id, "cancelled")
    return True


def retry_job(engine: Engine, job_id: str) -> Job:
    """Run the failed and cancelled parts again. Any other job is returned as it is."""
    workspace = workspace_of(engine, job_id)
    queues = []
    with engine.ledger.write(workspace) as db:
        job = jobs.get(db, job_id)
        if job.reverted_by:
            raise Conflict("the job was reverted: send its input again", code="job_reverted")
        if job.status in ("failed", "cancelled"):
            queues = parts.queue_again(db, job_id, has_llm=engine.llm is not None)
            jobs.reopen(db, job_id)
            audit.record(db, workspace, "job.retried", job_id)
            job = jobs.get(db, job_id)
    for queue in set(queues):
        engine.notify_workers(queue, workspace)
    return job


def workspace_of(engine: Engine, job_id: str) -> str:
    with engine.ledger.read() as db:
        return jobs.workspace_and_status(db, job_id)[0]
