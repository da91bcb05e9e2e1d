"""Shared text can wait for review."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.add_column("workspaces", sa.Column("review", sa.Boolean))
    op.add_column("memories", sa.Column("review", sa.JSON))
    op.add_column(
        "memories",
        sa.Column("awaits_review", sa.Boolean, nullable=False, server_default=sa.false()),
    )
    op.create_index(
        "ix_memories_workspace_awaits_review_seq", "memories", ["workspace", "awaits_review", "seq"]
    )
    op.add_column("tool_rules", sa.Column("approved", sa.JSON))
