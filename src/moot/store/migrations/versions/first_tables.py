"""Format 1."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, String, Text

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "keys",
        Column("id", String(32), primary_key=True),
        Column("digest", String(64), nullable=False, unique=True),
        Column("name", Text, nullable=False),
        Column("daily_limit", BigInteger),
        Column("created", Double, nullable=False),
        Column("revoked", Boolean, nullable=False),
    )
    op.create_table(
        "usage",
        Column("key_id", String(32), primary_key=True),
        Column("day", Integer, primary_key=True),
        Column("calls", BigInteger, nullable=False),
    )
    op.create_table(
        "signing_keys",
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("seed", String(64), nullable=False),
    )
    op.create_table(
        "retained",
        Column("request_id", String(36), primary_key=True),
        Column("key_id", String(32), nullable=False),
        Column("expires", Double, nullable=False, index=True),
        Column("content", Text, nullable=False),
    )
    op.create_table(
        "seatings",
        Column("request_id", String(36), primary_key=True),
        Column("key_id", String(32), nullable=False),
        Column("panel", String(100), nullable=False),
        Column("created", Double, nullable=False),
        Column("seating", Text, nullable=False),
        Column("outcome", Text),
    )
    op.create_index("ix_seatings_panel", "seatings", ["key_id", "panel", "created"])
    op.create_table(
        "profiles",
        Column("key_id", String(32), primary_key=True),
        Column("panel", String(100), primary_key=True),
        Column("profile", Text, nullable=False),
    )
