"""Kept turns, imported exchanges and automatic diaries become the turns of past sessions."""

from alembic import op

revision = "0007"
down_revision = "0006"

SCHEMA = """
CREATE INDEX memories_of_sessions ON hippo.memories (project, created_at, id) WHERE source = 'session';
CREATE INDEX memories_of_branches ON hippo.memories (project, written_on, created_at, id)
  WHERE source = 'session';
-- A digest of each turn that was heard live, so that an import neither doubles it nor undoes its purge.
CREATE TABLE hippo.heard_turns (digest UUID PRIMARY KEY);
"""
ROWS = r"""
UPDATE hippo.memories SET source = 'session', kind = 'fact', "when" = '{}' WHERE source = 'turn';

UPDATE hippo.memories SET source = 'session',
  text = regexp_replace(regexp_replace(text, '^Asked: ', 'User: '), '\nConcluded: ', E'\nClaude: ')
WHERE source = 'transcript';

-- A diary that holds a compaction's summary, or was given decisions, stays a diary.
CREATE TEMPORARY TABLE automatic ON COMMIT DROP AS
  SELECT id FROM hippo.episodes
  WHERE kind = 'diary' AND body -> 'auto_generated' = 'true' AND session_id IS NOT NULL
    AND body ->> 'diary' ~ '^(Asked: “|Found: |Ended: |The user began with: )'
    AND (SELECT count(*) FROM hippo.memories WHERE episode_id = episodes.id) = 1;

-- Its requests and its findings came from any of the session's turns, so they are not made a pair.
UPDATE hippo.memories SET source = 'session', episode_id = NULL,
  text = replace(regexp_replace(regexp_replace(regexp_replace(text, '^Diary \(automatic\): ', ''),
    '^(Asked|The user began with): ', 'User: (at some point in the session) '),
    '(^|\n)(Found|Ended|Claude ended with): ', '\1Claude: '), ' Ended: ', ' … ')
WHERE episode_id IN (TABLE automatic);
DELETE FROM hippo.episodes WHERE id IN (TABLE automatic);

UPDATE hippo.memories SET text = 'Diary (automatic): ' || text
WHERE NOT starts_with(text, 'Diary (automatic): ') AND NOT starts_with(text, 'Decided: ') AND episode_id IN (
  SELECT id FROM hippo.episodes WHERE kind = 'diary' AND body -> 'auto_generated' = 'true');

-- A session's turn is now indexed whole.
DELETE FROM hippo.vectors WHERE memory_id IN (SELECT id FROM hippo.memories WHERE source = 'session');
DELETE FROM hippo.session_state WHERE key IN ('listener:harvester', 'listener:diarist');
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(SCHEMA + ROWS)
