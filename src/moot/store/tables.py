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
    Index("ix_seatings_panel", "key_id", "panel", "created"),
)
profiles = Table(
    "profiles",
    METADATA,
    Column("key_id", String(32), primary_key=True),
    Column("panel", String(100), primary_key=True),
    Column("profile", Text, nullable=False),
)
