"""A workspace's playbooks can be listed without reading its other memories."""

from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_index(
        "ix_memories_workspace_kind_author", "memories", ["workspace", "kind", "author"]
    )
