"""A recurring todo keeps its time zone, and its time of day there."""

from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    # Nothing recorded the zone of an older todo. It takes the user's when it is next changed.
    op.execute("ALTER TABLE hippo.todos ADD zone TEXT, ADD clock TEXT")
