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
    op.execute(
        "INSERT INTO unproved (version, reason)"
        " SELECT DISTINCT version, 'it was imported by a release that did not check it' FROM events"
        " WHERE action = 'activate' AND reason = 'imported'"
    )
