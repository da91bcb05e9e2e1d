"""A lesson's whole wording beside the shared one, and workspaces that one person uses."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("memories", sa.Column("private", sa.JSON()))
    op.add_column("workspaces", sa.Column("single_user", sa.Boolean()))
    op.add_column("workspaces", sa.Column("rewording", sa.Boolean()))
    # The gateway derives their lessons and guides again before it answers anyone.
    workspaces = sa.table("workspaces", sa.column("rewording", sa.Boolean()))
    op.execute(workspaces.update().values(rewording=True))
