"""Alembic's entry point. The connection is already in a transaction, so a migration happens whole or not at all."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
