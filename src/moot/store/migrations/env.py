"""Alembic runs this, on the connection and in the transaction that `Database` hands it."""

from alembic import context

# In a shared database, the default table, alembic_version, may be another application's.
context.configure(connection=context.config.attributes["connection"], version_table="moot_version")
context.run_migrations()
