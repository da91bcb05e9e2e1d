"""An outcome's feedback waits for its run's trajectory."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("runs", sa.Column("feedback", sa.Text))
