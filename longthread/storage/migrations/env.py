"""Alembic's entry point. It runs inside the transaction of `Database`, so an upgrade is all or nothing."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"],
    version_table=context.config.attributes["version_table"],
    transactional_ddl=True,
)
context.run_migrations()
