"""The tables as they are now. A change here needs a migration."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, MetaData, String, Table, Text

METADATA = MetaData()

keys = Table(
    "keys",
    METADATA,
    Column("id", String(32), primary_key=True),
    Column("digest", String(64), nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("daily_limit", BigInteger),
    Column("created", Double, nullable=False),
    Column("revoked", Boolean, nullable=False),
    Column("panels", Text),
)
usage = Table(
    "usage",
    METADATA,
    Column("key_id", String(32), primary_key=True),
    Column("day", Integer, primary_key=True),
    Column("calls", BigInteger, nullable=False),
)
signing_keys = Table(
    "signing_keys",
    METADATA,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("seed", String(64), nullable=False),
)
retained = Table(
    "retained",
    METADATA,
    Column("request_id", String(36), primary_key=True),
    Column("key_id", String(32), nullable=False),
    Column("expires", Double, nullable=False, index=True),
    Column("content", Text, nullable=False),
)
seatings = Table(
    "seatings",
    METADATA,
    Column("request_id", String(36), primary_key=True),
    Column("key_id", String(32), nullable=False),
    Column("panel", String(100), nullable=False),
    Column("created", Double, nullable=False),
    Column("seating", Text, nullable=False),
    Column("outcome", Text),
    # The rest is null in rows from before format 3.
    Column("decision", String(16)),
    Column("calls_saved", Integer),
    Column("seats", Integer),
    Column("certificate", String(32)),
    Column("max_error", Double),
    Column("drawn", Boolean),
    Column("reviewed", Boolean),
    Column("wrong", Boolean),
    Index("ix_seatings_panel", "key_id", "panel", "created"),
    Index("ix_seatings_accepts", "key_id", "panel", "certificate", "created"),
    Index("ix_seatings_checks", "key_id", "panel", "certificate", "drawn", "created"),
)
profiles = Table(
    "profiles",
    METADATA,
    Column("key_id", String(32), primary_key=True),
    Column("panel", String(100), primary_key=True),
    Column("profile", Text, nullable=False),
)
panels = Table(
    "moot_panels",
    METADATA,
    Column("key_id", String(32), primary_key=True),
    Column("panel", String(100), primary_key=True),
    Column("check_share", Double),
    Column("keep_days", Integer),
    Column("draft", Text),
    Column("previous", Text),
)
suspensions = Table(
    "moot_suspensions",
    METADATA,
    Column("key_id", String(32), primary_key=True),
    Column("panel", String(100), primary_key=True),
    Column("certificate", String(32), primary_key=True),
    Column("reason", Text, nullable=False),
    Column("shifted", Double, nullable=False),
)
reviews = Table(
    "moot_reviews",
    METADATA,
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
