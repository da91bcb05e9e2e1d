"""The marks of erasures, and the users whom waiting imports name."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "erasure_marks",
        sa.Column("workspace", sa.Text(), primary_key=True),
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("erased_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_index("ix_erasure_marks_expires_at", "erasure_marks", ["expires_at"])
    upload = sa.ForeignKey("import_uploads.id", ondelete="CASCADE", name="fk_import_users_upload")
    users = op.create_table(
        "import_users",
        sa.Column("upload_id", sa.Text(), upload, primary_key=True),
        sa.Column("user", sa.Text(), primary_key=True),
    )
    chunks = sa.table("import_chunks", sa.column("upload_id"), sa.column("records", sa.JSON()))
    with op.get_bind().execute(sa.select(chunks), execution_options={"yield_per": 1}) as rows:
        named = {(row.upload_id, its.get("user")) for row in rows for its in row.records}
    op.bulk_insert(users, [{"upload_id": id_, "user": user} for id_, user in named if user])
