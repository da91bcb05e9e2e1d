"""Queueing stored sources to be learned again."""

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.intake import Plan, accept
from memory_ops.ledger import workspaces
from memory_ops.memories.kind import kinds_of
from memory_ops.models.jobs import Job


def submit_relearn(engine: Engine, workspace: str, idempotency_key: str | None = None) -> Job:
    """Each part's memories replace the old ones as it commits, so reads never find a gap."""

    def plan(db: Connection, job_id: str) -> Plan:
        workspaces.require(db, workspace)
        return Plan([p for kind in kinds_of(engine) for p in kind.relearn(engine, db, workspace)])

    return accept(engine, workspace, "relearn", plan, idempotency_key)
