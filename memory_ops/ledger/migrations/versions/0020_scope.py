"""Runs and memories have tags, and a memory has its dates of learning and of expiry."""

import sqlalchemy as sa
from alembic import op

from memory_ops.ledger.schema import Instant

revision = "0020"
down_revision = "0019"

_LEARNED_AT = """
UPDATE memories SET learned_at = coalesce((
    SELECT max(coalesce(s.time, s.created_at, c.created_at))
    FROM contributions c LEFT JOIN sources s ON s.workspace = c.workspace AND s.id = c.origin_id
    WHERE c.workspace = memories.workspace AND c.memory_id = memories.id AND c.withdrawn_by IS NULL
), created_at)
"""
_WHEN_IT_WAS_SAID = "UPDATE memories SET learned_at = valid_from WHERE valid_from > learned_at"
# The index has no dates yet. Workers write these points again, from the stored vectors.
_MARK_FOR_THE_INDEX = """
INSERT INTO index_pending (workspace, memory_id, version, since)
SELECT workspace, id, version, updated_at FROM memories WHERE status = 'active'
ON CONFLICT DO NOTHING
"""


def upgrade() -> None:
    for table in ("sources", "memories"):
        op.add_column(table, sa.Column("tags", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("memories", sa.Column("learned_at", Instant))
    op.add_column("memories", sa.Column("expires_at", Instant))
    op.create_index("ix_memories_expires_at_status", "memories", ["expires_at", "status"])
    for statement in (_LEARNED_AT, _WHEN_IT_WAS_SAID, _MARK_FOR_THE_INDEX):
        op.execute(statement)
