"""Queries on what users asked to have forgotten. A memory's history is the record of that."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, select

from memory_ops.ledger.database import batches
from memory_ops.ledger.tables import memories
from memory_ops.ledger.tables import memory_versions as versions

REASON = "The user asked to forget it"


def forgotten_by(db: Connection, workspace: str, job_id: str) -> list[str]:
    found = _forgotten(db, workspace, memories.c.user.is_not(None))
    return [id_ for id_, by in found.items() if by == job_id]


def forgetters(db: Connection, workspace: str, ids: Collection[str]) -> dict[str, str]:
    """For each of these that is still forgotten, the job that forgot it."""
    return {
        id_: job_id
        for batch in batches(sorted(ids))
        for id_, job_id in _forgotten(db, workspace, memories.c.id.in_(batch)).items()
    }


def _forgotten(db: Connection, workspace: str, among: ColumnElement[bool]) -> dict[str, str]:
    its = (versions.c.workspace == memories.c.workspace) & (versions.c.memory_id == memories.c.id)
    query = select(*versions.c["memory_id", "job_id", "reason"]).join_from(memories, versions, its)
    query = query.where(memories.c.workspace == workspace, memories.c.status == "retired", among)
    query = query.where(versions.c.cause == "retired").order_by(versions.c.version)
    latest = {row.memory_id: row for row in db.execute(query)}
    return {id_: row.job_id for id_, row in latest.items() if row.reason == REASON}
