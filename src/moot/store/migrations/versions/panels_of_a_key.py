"""Format 2: a key may be limited to some of the panels that the server offers."""

from alembic import op
from sqlalchemy import Column, Text

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("keys", Column("panels", Text))
