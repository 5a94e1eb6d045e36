"""Whose words a memory is, until when and where it holds, and lines that wait for the user."""

from alembic import op

revision = "0005"
down_revision = "0004"

SCHEMA = """
ALTER TABLE hippo.memories
  ADD quote TEXT,
  ADD until DATE,
  ADD branch TEXT,
  ADD folder TEXT,
  ADD for_session TEXT,
  ADD written_on TEXT,
  ADD origin TEXT,
  ADD broad TEXT[] NOT NULL DEFAULT '{}',
  ADD checkout JSONB NOT NULL DEFAULT '{}',
  ADD repeats INTEGER NOT NULL DEFAULT 0,
  ADD edited BOOLEAN NOT NULL DEFAULT FALSE,
  ADD concern TEXT;

CREATE TABLE hippo.notices (
  id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  project TEXT,
  text TEXT NOT NULL,
  about TEXT[] NOT NULL DEFAULT '{}',
  created_at TIMESTAMPTZ NOT NULL DEFAULT NOW());
CREATE TRIGGER announce AFTER INSERT ON hippo.notices
  FOR EACH STATEMENT EXECUTE FUNCTION hippo.announce_table();
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(SCHEMA)
