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

CREATE INDEX memories_broad ON hippo.memories (id) WHERE broad <> '{}';
CREATE INDEX memories_in_doubt ON hippo.memories (id)
  WHERE until IS NOT NULL OR concern IS NOT NULL OR checkout ?| '{missing,abandoned}';
DROP INDEX hippo.memories_that_pause;
CREATE INDEX memories_that_pause ON hippo.memories (id)
  WHERE "when" ? 'before' OR "when" ? 'commands' OR kind = 'rule' OR quote IS NOT NULL;

-- The folder is indexed as a trigger.
CREATE OR REPLACE FUNCTION hippo.revise_memory() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.revision = OLD.revision + 1;
  IF NEW.text <> OLD.text OR NEW."when" <> OLD."when" OR NEW.folder IS DISTINCT FROM OLD.folder THEN
    DELETE FROM hippo.vectors WHERE memory_id = OLD.id;
  END IF;
  RETURN NEW;
END $$;

CREATE TABLE hippo.notices (
  id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  project TEXT,
  text TEXT NOT NULL,
  about TEXT[] NOT NULL DEFAULT '{}',
  created_at TIMESTAMPTZ NOT NULL DEFAULT NOW());
CREATE TRIGGER announce AFTER INSERT ON hippo.notices
  FOR EACH STATEMENT EXECUTE FUNCTION hippo.announce_table();

-- No text is kept, only which records must stay out of every backup.
CREATE TABLE hippo.purged (uid UUID PRIMARY KEY, purged_at TIMESTAMPTZ NOT NULL DEFAULT NOW());
CREATE TRIGGER announce AFTER INSERT ON hippo.purged
  FOR EACH STATEMENT EXECUTE FUNCTION hippo.announce_table();
INSERT INTO hippo.purged (uid)
  SELECT key::uuid FROM hippo.import_changes WHERE type = 'memory' EXCEPT SELECT uid FROM hippo.memories;

ALTER TABLE hippo.trace ADD context TEXT NOT NULL DEFAULT '';
UPDATE hippo.trace SET event = CASE event
  WHEN 'SessionStart' THEN 'session_start' WHEN 'SessionEnd' THEN 'session_end'
  WHEN 'UserPromptSubmit' THEN 'prompt' WHEN 'Stop' THEN 'reply'
  WHEN 'PreToolUse' THEN 'before_tool' WHEN 'PostToolBatch' THEN 'tool_step'
  WHEN 'SubagentStart' THEN 'subagent_start' WHEN 'SubagentStop' THEN 'subagent_stop'
  WHEN 'PreCompact' THEN 'before_compaction' WHEN 'PostCompact' THEN 'after_compaction'
  ELSE event END;

-- The first release's rows do not say what they are about, which is how a purge finds them.
UPDATE hippo.trace SET about = ARRAY(
  SELECT DISTINCT split_part(key, '@', 1) FROM jsonb_to_recordset(verdicts) AS verdict(key text, outcome text)
  WHERE outcome <> 'silent' AND key ~ '^(memory|entry|todo|episode):')
  WHERE about = '{}';
"""

SPEAKERS = """
UPDATE hippo.memories SET speaker = 'file', origin = regexp_replace(imports.source, '^.*/', '')
  FROM hippo.import_changes JOIN hippo.imports ON imports.id = import_id
  WHERE type = 'memory' AND key = uid::text AND before IS NULL AND COALESCE(speaker, 'user') = 'user'
    AND format IN ('memories', 'pond', 'claude-mem');
UPDATE hippo.memories SET speaker = 'file', origin = 'an import'
  WHERE source IN ('import', 'pond', 'claude-mem') AND COALESCE(speaker, 'user') = 'user';

-- Only the command line, the page and the API stored a note with neither a speaker nor a session.
UPDATE hippo.memories SET speaker = CASE
    WHEN episode_id IS NULL AND COALESCE(source, '') NOT IN ('transcript', 'turn')
         AND (session_id IS NULL OR source = 'api') THEN 'user'
    ELSE 'claude' END
  WHERE speaker IS NULL AND source IS DISTINCT FROM 'correction';

-- Who made a correction was not kept, so it goes by the note that it corrected.
WITH RECURSIVE later AS (
  SELECT superseded_by AS id, speaker, origin FROM hippo.memories
  WHERE superseded_by IS NOT NULL AND source IS DISTINCT FROM 'correction'
  UNION SELECT superseded_by, later.speaker, later.origin FROM later JOIN hippo.memories USING (id)
  WHERE source = 'correction')
UPDATE hippo.memories SET speaker = later.speaker, origin = later.origin
  FROM later WHERE later.id = memories.id AND source = 'correction';
UPDATE hippo.memories SET speaker = COALESCE(speaker, 'user'), edited = TRUE WHERE source = 'correction';
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(SCHEMA + SPEAKERS)
