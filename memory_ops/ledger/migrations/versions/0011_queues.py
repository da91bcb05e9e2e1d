"""A part waits in a queue."""

from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.drop_index("ix_parts_status_lane_workspace_seq")
    op.drop_index("ix_turns_lane_served_at")
    for table in ("parts", "turns", "outages"):
        op.alter_column(table, "lane", new_column_name="queue")
    op.create_index(
        "ix_parts_status_queue_workspace_seq", "parts", ["status", "queue", "workspace", "seq"]
    )
    op.create_index("ix_turns_queue_served_at", "turns", ["queue", "served_at"])
