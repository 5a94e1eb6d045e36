"""Studies of past sessions, what each changed, and what no study may learn again."""

from alembic import op

revision = "0006"
down_revision = "0005"

SCHEMA = """
CREATE TABLE hippo.studies (
  id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  project TEXT NOT NULL,
  created_at TIMESTAMPTZ NOT NULL DEFAULT NOW(),
  sessions TEXT[] NOT NULL DEFAULT '{}',
  turns TEXT[] NOT NULL DEFAULT '{}',
  hunches TEXT[] NOT NULL DEFAULT '{}',
  tokens BIGINT NOT NULL DEFAULT 0,
  dollars DOUBLE PRECISION,
  undone_at TIMESTAMPTZ);

CREATE TABLE hippo.study_changes (
  id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  study_id BIGINT NOT NULL REFERENCES hippo.studies ON DELETE CASCADE,
  memory_id BIGINT NOT NULL REFERENCES hippo.memories ON DELETE CASCADE,
  action TEXT NOT NULL,
  why TEXT);
CREATE INDEX ON hippo.study_changes (study_id);
CREATE INDEX ON hippo.study_changes (memory_id);

CREATE TABLE hippo.purge_marks (
  project TEXT,
  session_id TEXT,
  buckets SMALLINT[] NOT NULL);
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(SCHEMA)
