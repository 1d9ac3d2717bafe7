"""Format 3: decisions are recorded, certificates can be suspended, and a panel can keep a queue for review."""

from alembic import op
from sqlalchemy import Boolean, Column, Double, Index, Integer, String, Text

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.add_column("seatings", Column("decision", String(16)))
    op.add_column("seatings", Column("calls_saved", Integer))
    op.add_column("seatings", Column("seats", Integer))
    op.add_column("seatings", Column("certificate", String(32)))
    op.add_column("seatings", Column("max_error", Double))
    op.add_column("seatings", Column("drawn", Boolean))
    op.add_column("seatings", Column("reviewed", Boolean))
    op.add_column("seatings", Column("wrong", Boolean))
    op.create_index("ix_seatings_accepts", "seatings", ["key_id", "panel", "certificate", "created"])
    op.create_index("ix_seatings_checks", "seatings", ["key_id", "panel", "certificate", "drawn", "created"])
    op.create_table(
        "moot_panels",
        Column("key_id", String(32), primary_key=True),
        Column("panel", String(100), primary_key=True),
        Column("check_share", Double),
        Column("keep_days", Integer),
        Column("draft", Text),
        Column("previous", Text),
    )
    op.create_table(
        "moot_suspensions",
        Column("key_id", String(32), primary_key=True),
        Column("panel", String(100), primary_key=True),
        Column("certificate", String(32), primary_key=True),
        Column("reason", Text, nullable=False),
        Column("shifted", Double, nullable=False),
    )
    op.create_table(
        "moot_reviews",
        Column("request_id", String(36), primary_key=True),
        Column("key_id", String(32), nullable=False),
        Column("panel", String(100), nullable=False),
        Column("created", Double, nullable=False),
        Column("expires", Double, nullable=False, index=True),
        Column("drawn", Boolean, nullable=False),
        Column("done", Boolean, nullable=False),
        Column("skipped", Double),
        Column("item", Text, nullable=False),
        Index("ix_moot_reviews_queue", "key_id", "panel", "done", "drawn", "created"),
    )
