"""A part knows the trace of the request that brought it."""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    op.add_column("parts", sa.Column("traceparent", sa.Text))
