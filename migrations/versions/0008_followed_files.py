"""The ledger of followed files, and the checkouts in which each project was seen."""

from alembic import op

revision = "0008"
down_revision = "0007"

SCHEMA = """
CREATE TABLE hippo.followed (
  place TEXT NOT NULL,
  name TEXT NOT NULL,
  project TEXT,
  digest TEXT NOT NULL,
  parts TEXT[] NOT NULL DEFAULT '{}',
  memory UUID,
  state TEXT NOT NULL,
  PRIMARY KEY (place, name));
CREATE INDEX ON hippo.followed (project);

ALTER TABLE hippo.projects ADD checkouts TEXT[] NOT NULL DEFAULT '{}';
"""

# Each folder had a ledger in the preferences, under a digest of the folder and the project together.
# So its place is unknown ("?") until it is next listed, and its project is that of its memories.
# A file that gave way to a note on mere likeness loses its digest, so that it is read again.
# An old backup goes through this too.
LEDGERS = """
WITH ledgers AS (DELETE FROM hippo.preferences WHERE starts_with(key, 'claude-memory:') RETURNING *),
lines AS (
  SELECT '?' || split_part(ledgers.key, ':', 2) AS place, file.key AS name, file.value AS line,
         memories.project, file.value ? 'twin' AND note.id IS NOT NULL AS may_say_more
  FROM ledgers CROSS JOIN jsonb_each(ledgers.value -> 'files') AS file
  LEFT JOIN hippo.memories ON memories.uid::text = file.value ->> 'memory'
  LEFT JOIN hippo.memories AS note ON note.id = memories.superseded_by AND note.superseded_by IS NULL),
pauses_by_the_user AS (
  UPDATE hippo.memories SET edited = TRUE
  WHERE uid::text IN (SELECT line ->> 'memory' FROM lines) AND "when" ? 'before' AND text !~* 'before\\W*:')
INSERT INTO hippo.followed (place, name, project, digest, memory, state)
SELECT place, name, max(project) OVER (PARTITION BY place),
       CASE WHEN may_say_more THEN '' ELSE COALESCE(line ->> 'digest', '') END,
       (line ->> 'memory')::uuid,
       CASE WHEN line ->> 'gone' = 'forgotten' THEN 'forgotten' WHEN line ? 'gone' THEN 'gone'
            WHEN line ? 'twin' THEN 'twin' ELSE 'held' END
FROM lines ON CONFLICT DO NOTHING
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(SCHEMA)
    op.get_bind().exec_driver_sql(LEDGERS)
