"""Turns are the broker's alone, memories may be composed after a commit, and rules may rest."""

import sqlalchemy as sa
from alembic import op

from memory_ops.ledger.schema import Instant

revision = "0022"
down_revision = "0021"


def upgrade() -> None:
    op.drop_table("turns")
    op.create_table(
        "compose_pending",
        sa.Column("workspace", sa.Text, primary_key=True),
        sa.Column("memory_id", sa.Text, primary_key=True),
        sa.Column("first", sa.BigInteger, nullable=False),
        sa.Column("since", Instant, nullable=False),
        sa.ForeignKeyConstraint(
            ["workspace", "memory_id"],
            ["memories.workspace", "memories.id"],
            ondelete="CASCADE",
            name="fk_compose_pending_memory",
        ),
    )
    op.add_column(
        "rule_schedule", sa.Column("doubted", sa.BigInteger, nullable=False, server_default="0")
    )
    op.execute("UPDATE rule_schedule SET doubted = changes")
