"""Each capture is a record of its own, so a day may hold several for one source."""

from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.get_bind().exec_driver_sql("DROP INDEX hippo.episodes_one_a_day")
