"""Limits on agents, and marks on imported versions."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "allowances",
        sa.Column("project", sa.Text(), sa.ForeignKey("projects.id"), primary_key=True),
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("owner", sa.Text(), sa.ForeignKey("projects.id"), primary_key=True),
        sa.Column("access", sa.Text(), primary_key=True),
    )
    op.create_table(
        "probes",
        sa.Column("project", sa.Text(), sa.ForeignKey("projects.id"), primary_key=True),
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("used", sa.Integer(), nullable=False),
        sa.Column("allowed", sa.Integer(), nullable=False),
    )
    op.create_table(
        "unproved", sa.Column("version", sa.Text(), primary_key=True), sa.Column("reason", sa.Text(), nullable=False)
    )
    # An import that did not activate a version left no trace. So any version may have been imported, unless an event
    # shows that it was compiled here.
    op.execute(
        "INSERT INTO unproved (version, reason) SELECT id, 'not checked' FROM versions EXCEPT"
        " SELECT version, 'not checked' FROM events"
        " WHERE action = 'stage' OR (action = 'activate' AND actor IN ('release', 'improvement'))"
    )
