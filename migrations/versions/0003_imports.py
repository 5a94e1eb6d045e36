"""Imports, and what each one changed, so that it can be undone."""

from alembic import op

revision = "0003"
down_revision = "0002"

SCHEMA = """
CREATE TABLE hippo.imports (
  id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  source TEXT NOT NULL,
  format TEXT NOT NULL,
  started_at TIMESTAMPTZ NOT NULL DEFAULT NOW(),
  finished_at TIMESTAMPTZ,
  undone_at TIMESTAMPTZ,
  added INTEGER NOT NULL DEFAULT 0,
  updated INTEGER NOT NULL DEFAULT 0);

CREATE TABLE hippo.import_changes (
  id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  import_id BIGINT NOT NULL REFERENCES hippo.imports ON DELETE CASCADE,
  type TEXT NOT NULL,
  key TEXT NOT NULL,
  -- The row that was replaced, or NULL for one that was added.
  before JSONB,
  digest TEXT,
  -- Set only beside `before`, so that purging a record takes its earlier text along.
  memory_id BIGINT REFERENCES hippo.memories ON DELETE CASCADE,
  episode_id BIGINT REFERENCES hippo.episodes ON DELETE CASCADE);
CREATE INDEX ON hippo.import_changes (import_id);
CREATE INDEX ON hippo.import_changes (key);
CREATE INDEX ON hippo.import_changes (memory_id) WHERE memory_id IS NOT NULL;
CREATE INDEX ON hippo.import_changes (episode_id) WHERE episode_id IS NOT NULL;
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(SCHEMA)
