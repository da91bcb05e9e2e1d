"""OpenTelemetry spans wait for the rest of their trace."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"

_TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "span_traces",
        sa.Column("workspace", sa.Text(), primary_key=True),
        sa.Column("trace", sa.Text(), primary_key=True),
        sa.Column("run_name", sa.Text(), nullable=False),
        sa.Column("began_at", _TIME, nullable=False),
        sa.Column("last_at", _TIME, nullable=False),
        sa.Column("due_at", _TIME),
        sa.Column("user", sa.Text()),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("ended", sa.Boolean(), nullable=False),
        sa.Column("told_a_secret", sa.Boolean(), nullable=False),
        sa.Column("erased", sa.Boolean(), nullable=False),
    )
    op.create_index("ix_span_traces_due_at", "span_traces", ["due_at"])
    op.create_index("ix_span_traces_last_at", "span_traces", ["last_at"])
    op.create_table(
        "spans",
        sa.Column("seq", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("trace", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("told", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["workspace", "trace"],
            ["span_traces.workspace", "span_traces.trace"],
            ondelete="CASCADE",
            name="fk_spans_trace",
        ),
    )
    op.create_index(
        "ix_spans_workspace_trace_key", "spans", ["workspace", "trace", "key"], unique=True
    )
