"""Rules for tools, and what they are learned from."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("tool_calls", sa.Column("facts", sa.JSON))
    op.add_column("memories", sa.Column("rule_for", sa.Text))
    op.create_index("ix_memories_workspace_rule_for", "memories", ["workspace", "rule_for"])
    op.add_column(
        "memory_outcomes", sa.Column("stopped", sa.BigInteger, nullable=False, server_default="0")
    )
    op.create_table(
        "tool_rules",
        sa.Column("workspace", sa.Text, primary_key=True),
        sa.Column("memory_id", sa.Text, primary_key=True),
        sa.Column("rule", sa.JSON),
        sa.Column("failed", sa.BigInteger, nullable=False),
        sa.Column("of", sa.BigInteger, nullable=False),
        sa.Column("calls", sa.JSON, nullable=False),
        sa.Column("other_calls", sa.JSON, nullable=False),
    )
    op.create_table(
        "rule_schedule",
        sa.Column("workspace", sa.Text, primary_key=True),
        sa.Column("tool", sa.Text, primary_key=True),
        sa.Column("changes", sa.BigInteger, nullable=False),
        sa.Column("looked", sa.BigInteger, nullable=False),
        sa.Column("seen", sa.BigInteger, nullable=False),
        sa.Column("examined", sa.BigInteger, nullable=False),
        sa.Column("repeats", sa.JSON),
        sa.Column("overdue", sa.Boolean),
    )
    op.create_index("ix_rule_schedule_overdue", "rule_schedule", ["overdue"])
    # The calls that are stored already teach rules as soon as a worker runs.
    op.execute(
        "INSERT INTO rule_schedule (workspace, tool, changes, looked, seen, examined, overdue)"
        " SELECT workspace, tool, calls, calls, 0, 0, true FROM tool_tallies WHERE facet = 'all'"
    )
