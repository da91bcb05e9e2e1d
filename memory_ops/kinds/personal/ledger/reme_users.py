"""Which users ReMe's flows have stored or loaded something for."""

from sqlalchemy import Connection, exists, func, select

from memory_ops.kinds.personal.ledger.personal_tables import personal_messages
from memory_ops.ledger.tables import sources

MESSAGE_PREFIX = "reme-"
"""Starts the id of every message that those flows store."""


def latest(db: Connection, workspace: str, limit: int) -> list[str]:
    is_marked = exists().where(
        personal_messages.c.workspace == workspace,
        personal_messages.c.source_id == sources.c.id,
        personal_messages.c.message_id.startswith(MESSAGE_PREFIX),
    )
    # A note that was written directly has the part that learned it.
    is_loaded = (sources.c.kind == "note") & sources.c.part_id.is_(None)
    users = (
        select(sources.c.user)
        .where(sources.c.workspace == workspace, sources.c.user.is_not(None))
        .where(is_loaded | is_marked)
        .group_by(sources.c.user)
    )
    return list(db.scalars(users.order_by(func.max(sources.c.seq).desc()).limit(limit)))
