"""Where an import stands among its workspace's other jobs."""

from datetime import datetime

from sqlalchemy import Connection, exists, func, select

from memory_ops.ledger.audit import SUBMITTED, audit
from memory_ops.ledger.jobs import UNFINISHED
from memory_ops.ledger.tables import jobs
from memory_ops.ledger.wipe import ERASURE

IMPORT = "import"
REPLACED = "workspace.replaced"

_ASKED = (SUBMITTED, "job.retried")
_EDITS = ("memory.edited", "memory.restored", "memory.rolled_back")


def follows_another(db: Connection, workspace: str, job_id: str) -> bool:
    """Whether an import that was accepted earlier has yet to end."""
    own = select(jobs.c.seq).where(jobs.c.id == job_id).correlate(None).scalar_subquery()
    earlier = exists().where(
        jobs.c.workspace == workspace,
        jobs.c.kind == IMPORT,
        jobs.c.status.in_(UNFINISHED),
        jobs.c.seq < own,
    )
    return bool(db.scalar(select(earlier)))


def writes_since(db: Connection, workspace: str, job_id: str) -> int:
    """How many writes callers have made since this import was accepted or last retried.

    The audit log has them in order, and leaves out Remq's own jobs. Other imports wait their turn.
    """
    here = audit.c.workspace == workspace
    asked = audit.c.action.in_(_ASKED)
    since = db.scalar(select(func.max(audit.c.seq)).where(here, asked, audit.c.target == job_id))
    is_import = exists().where(jobs.c.id == audit.c.target, jobs.c.kind == IMPORT)
    wrote = (asked & ~is_import) | audit.c.action.in_(_EDITS)
    later = select(func.count()).select_from(audit).where(here, audit.c.seq > (since or 0), wrote)
    return db.execute(later).scalar_one()


def unfinished_work(db: Connection, workspace: str) -> list[str]:
    """The jobs that work on what the workspace holds now."""
    query = select(jobs.c.id).where(
        jobs.c.workspace == workspace,
        jobs.c.status.in_(UNFINISHED),
        jobs.c.kind.not_in((IMPORT, ERASURE)),
    )
    return list(db.scalars(query))


def drop_quotes(db: Connection, workspace: str) -> None:
    """Jobs and the audit log stay, without what may quote or confirm the workspace's data."""
    digested = jobs.update().where(jobs.c.workspace == workspace, jobs.c.kind != IMPORT)
    db.execute(digested.values(request_digest=None))
    given = audit.update().where(audit.c.workspace == workspace, audit.c.target.is_not(None))
    db.execute(given.where(audit.c.reason.is_not(None)).values(reason=None))


def replaced_at(db: Connection, workspace: str, job_id: str) -> datetime | None:
    query = select(audit.c.time).filter_by(workspace=workspace, action=REPLACED, target=job_id)
    time: datetime | None = db.scalar(query)
    return time
