"""Retrying all of a workspace's failed jobs."""

from contextlib import suppress

from memory_ops.engine import Engine
from memory_ops.jobs.control import retry_job
from memory_ops.ledger import jobs
from memory_ops.models.errors import Conflict, NotFound
from memory_ops.models.jobs import ADMINS_JOBS, Retried


def retry_failed(engine: Engine, workspace: str) -> Retried:
    """An old import may replace the whole workspace, so no such job is retried in passing."""
    with engine.ledger.read() as db:
        failed = jobs.failed(db, workspace)
    answer = Retried(jobs=[], left=[])
    for job_id, kind in failed.items():
        if kind in ADMINS_JOBS:
            answer.left.append(job_id)
            continue
        with suppress(Conflict, NotFound):  # it has just been reverted or erased
            answer.jobs.append(retry_job(engine, job_id).id)
    return answer
