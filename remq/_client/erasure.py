"""Erasing. Each job's `result.removed` says how much went.

The clients bind `erase_user` and `erase_workspace` themselves, since those purge the spool too.
"""

from memory_ops.models.ids import new_id
from memory_ops.models.jobs import Job
from remq._client.exchange import Steps, exchange
from remq._client.jobs import wait_for_job
from remq._client.paths import in_workspace


def erase_memory(workspace: str, memory_id: str, *, wait: bool = False) -> Steps[Job]:
    """Erase a memory, its history, and the note or message that it came from. A run stays."""
    return _erase(in_workspace(workspace, "memories", memory_id), wait)


def erase_source(workspace: str, source_id: str, *, wait: bool = False) -> Steps[Job]:
    """Erase a source, its tool calls and all that it taught."""
    return _erase(in_workspace(workspace, "sources", source_id), wait)


def erase_user(workspace: str, user: str, *, wait: bool = False) -> Steps[Job]:
    return _erase(in_workspace(workspace, "users", user), wait)


def erase_workspace(workspace: str, *, wait: bool = False) -> Steps[Job]:
    return _erase(in_workspace(workspace), wait)


def _erase(path: str, wait: bool) -> Steps[Job]:
    job = yield from exchange(Job, "DELETE", path, idempotency_key=new_id())
    return (yield from wait_for_job(job.id)) if wait else job
