"""Alembic's entry point. hippo.store.migrate hands it the connection."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table_schema="hippo")
with context.begin_transaction():
    context.run_migrations()
