"""The calls that checks stopped."""

import sqlalchemy as sa
from alembic import op

from memory_ops.ledger.schema import Instant, Json, required, seq

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.create_table(
        "stopped_calls",
        seq(),
        *(required(name, sa.Text) for name in ("workspace", "run", "tool")),
        required("input", Json),
        required("rules", sa.Text),
        required("time", Instant),
        sqlite_autoincrement=True,
    )
    for indexed in (["workspace", "run"], ["workspace", "tool", "seq"], ["workspace", "time"]):
        op.create_index(f"ix_stopped_calls_{'_'.join(indexed)}", "stopped_calls", indexed)
