"""What each personal memory is about, for the profile and for finding later words on it."""

import sqlalchemy as sa
from alembic import op

from memory_ops.ledger.schema import Instant, Json
from memory_ops.ledger.subjects import rows_for

revision = "0016"
down_revision = "0015"

_BATCH = 1_000
_KEY = ("workspace", "memory_id", "subject")
_MEMORIES = sa.table(
    "memories",
    *map(sa.column, ("seq", "workspace", "id", "user", "status", "content")),
    sa.column("metadata", Json),
    sa.column("valid_from", Instant),
    sa.column("created_at", Instant),
)


def upgrade() -> None:
    subjects = op.create_table(
        "memory_subjects",
        *(sa.Column(name, sa.Text, primary_key=True) for name in _KEY),
        sa.Column("user", sa.Text, nullable=False),
        sa.Column("time", Instant, nullable=False),
        sa.Column("words", sa.Text),
        sa.Column("gist", sa.Text),
        sa.ForeignKeyConstraint(
            ["workspace", "memory_id"],
            ["memories.workspace", "memories.id"],
            ondelete="CASCADE",
            name="fk_memory_subjects_memory",
        ),
    )
    indexed = ["workspace", "user", "subject", "time", "memory_id"]
    op.create_index(f"ix_memory_subjects_{'_'.join(indexed)}", "memory_subjects", indexed)

    db, seq = op.get_bind(), _MEMORIES.c.seq
    personal = sa.select(_MEMORIES).where(_MEMORIES.c.user.is_not(None)).order_by(seq).limit(_BATCH)
    done = 0
    while batch := db.execute(personal.where(seq > done)).mappings().all():
        if rows := [row for its in batch for row in rows_for(its["workspace"], dict(its))]:
            db.execute(subjects.insert(), rows)
        done = batch[-1]["seq"]
