"""Taking changes back, and reading who made them."""

from memory_ops.models.audit import AuditEntry
from memory_ops.models.base import Page
from memory_ops.models.jobs import Job
from memory_ops.models.memories import Memory
from remq._client.exchange import Steps, exchange
from remq._client.jobs import submit
from remq._client.paths import in_workspace, segment


def revert_job(job_id: str, *, reason: str | None = None, wait: bool = False) -> Steps[Job]:
    """Take back all that a job taught. Returns a new job, which does that."""
    return submit(f"/v1/jobs/{segment(job_id)}/revert", {"reason": reason}, wait)


def rollback_memory(
    workspace: str, memory_id: str, version: int, *, reason: str | None = None
) -> Steps[Memory]:
    """Give a memory the words and status of an earlier version, as a new version."""
    path = in_workspace(workspace, "memories", memory_id, "rollback")
    return exchange(Memory, "POST", path, body={"version": version, "reason": reason})


def list_audit(
    workspace: str | None,
    *,
    action: str | None = None,
    target: str | None = None,
    limit: int | None = None,
    cursor: str | None = None,
) -> Steps[Page[AuditEntry]]:
    """A page of a workspace's audit log, newest first. None gives the log of keys and the index."""
    path = "/v1/audit" if workspace is None else in_workspace(workspace, "audit")
    return exchange(
        Page[AuditEntry], "GET", path, action=action, target=target, limit=limit, cursor=cursor
    )
