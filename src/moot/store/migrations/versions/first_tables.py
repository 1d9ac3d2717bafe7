"""Format 1."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, String, Text, inspect

revision = "1"
down_revision = None

_COLUMNS = {
    "keys": {"id", "digest", "name", "daily_limit", "created", "revoked"},
    "usage": {"key_id", "day", "calls"},
    "signing_keys": {"number", "seed"},
    "retained": {"request_id", "key_id", "expires", "content"},
    "seatings": {"request_id", "key_id", "panel", "created", "seating", "outcome"},
    "profiles": {"key_id", "panel", "profile"},
}


def _is_in_place() -> bool:
    """Whether 0.1.0 made these tables. It noted so in alembic_version, where a row does not say whose it is."""
    database = inspect(op.get_bind())
    return all(
        database.has_table(table) and columns <= {column["name"] for column in database.get_columns(table)}
        for table, columns in _COLUMNS.items()
    )


def upgrade() -> None:
    if _is_in_place():
        return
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
