"""A recurring todo keeps its time zone."""

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    pass
