"""A memory's kind and when it matters, what is kept quiet, and todos that recur."""

from alembic import op
from hippo.migrations.frozen_0004 import days_of, kind_of  # type: ignore[import-not-found]

revision = "0004"
down_revision = "0003"

SCHEMA = """
ALTER TABLE hippo.memories
  ADD kind TEXT NOT NULL DEFAULT 'fact' CHECK (kind IN ('fact', 'rule', 'fix')),
  ADD "when" JSONB NOT NULL DEFAULT '{}',
  ADD quiet BOOLEAN NOT NULL DEFAULT FALSE,
  ADD days TEXT[] NOT NULL DEFAULT '{}';
CREATE INDEX ON hippo.memories USING gin (days) WHERE days <> '{}';
CREATE INDEX ON hippo.memories (session_id, id) WHERE session_id IS NOT NULL;
ALTER TABLE hippo.entries ADD quiet BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE hippo.todos ADD repeat TEXT;
CREATE INDEX ON hippo.memories (project) WHERE kind = 'rule';
ALTER TABLE hippo.trace ADD about TEXT[] NOT NULL DEFAULT '{}';
-- These quote notes without naming them. They only serve a hook that is sent again.
DELETE FROM hippo.session_state WHERE starts_with(key, 'receipts:');
CREATE INDEX memories_tagged ON hippo.memories (created_at, id) WHERE tags <> '{}' AND episode_id IS NULL;
CREATE INDEX memories_forgotten ON hippo.memories (created_at, id) WHERE forgotten_at IS NOT NULL;
CREATE INDEX memories_that_pause ON hippo.memories (id) WHERE "when" ? 'before';

CREATE TABLE hippo.entry_vectors (
  entry_id BIGINT NOT NULL REFERENCES hippo.entries ON DELETE CASCADE,
  model TEXT NOT NULL,
  -- The version of the entry's row that was embedded.
  made_of INTEGER NOT NULL,
  vector BYTEA NOT NULL,
  words BYTEA NOT NULL,
  PRIMARY KEY (entry_id, model));

ALTER TABLE hippo.devices ADD limited BOOLEAN NOT NULL DEFAULT FALSE;

ALTER TABLE hippo.trace ADD agent TEXT;
CREATE INDEX trace_that_spoke ON hippo.trace (session_id) WHERE verdicts @> '[{"outcome": "said"}]';

-- Triggers are indexed with the text.
CREATE OR REPLACE FUNCTION hippo.revise_memory() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.revision = OLD.revision + 1;
  IF NEW.text <> OLD.text OR NEW."when" <> OLD."when" THEN
    DELETE FROM hippo.vectors WHERE memory_id = OLD.id;
  END IF;
  RETURN NEW;
END $$;

-- What Hippo overheard lists in `extra` the uids of the memories that it was made from, and follows them.
CREATE INDEX memories_made_from ON hippo.memories USING GIN ((extra -> 'made_from'));
CREATE FUNCTION hippo.withdraw_overheard() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  versions TEXT[] := ARRAY(
    WITH RECURSIVE chain(link) AS (
      SELECT NEW.id UNION SELECT id FROM hippo.memories JOIN chain ON superseded_by = link)
    SELECT uid::text FROM hippo.memories JOIN chain ON id = link);
BEGIN
  UPDATE hippo.memories AS made SET forgotten_at = COALESCE(NEW.forgotten_at, (
    SELECT min(forgotten_at) FROM hippo.memories
    WHERE uid IN (SELECT jsonb_array_elements_text(made.extra -> 'made_from')::uuid)))
  WHERE extra -> 'made_from' ?| versions AND forgotten_at IS NOT DISTINCT FROM OLD.forgotten_at;
  RETURN NULL;
END $$;
CREATE TRIGGER withdraw AFTER UPDATE OF forgotten_at ON hippo.memories FOR EACH ROW
  WHEN (NEW.forgotten_at IS DISTINCT FROM OLD.forgotten_at) EXECUTE FUNCTION hippo.withdraw_overheard();
-- An episode's rows also go when it is edited. A purge detaches them first.
CREATE FUNCTION hippo.erase_overheard() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  erased TEXT[] := ARRAY(SELECT uid::text FROM changed WHERE episode_id IS NULL);
BEGIN
  IF cardinality(erased) > 0 THEN
    DELETE FROM hippo.session_state WHERE value -> 'made_from' ?| erased;
    WITH made AS (DELETE FROM hippo.memories WHERE extra -> 'made_from' ?| erased RETURNING episode_id),
         diaries AS (DELETE FROM hippo.episodes WHERE id IN (TABLE made) RETURNING uid)
    DELETE FROM hippo.revisions WHERE subject IN (TABLE diaries);
  END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER erase AFTER DELETE ON hippo.memories REFERENCING OLD TABLE AS changed
  FOR EACH STATEMENT EXECUTE FUNCTION hippo.erase_overheard();
"""
NOTES = """SELECT id, text FROM hippo.memories WHERE length(text) <= 600
            AND episode_id IS NULL AND source IS DISTINCT FROM 'transcript'"""
DATED = """SELECT id, left(text, 2000), created_at FROM hippo.memories
            WHERE episode_id IS NULL AND source IS DISTINCT FROM 'transcript'
              AND created_at BETWEEN '1000-01-01' AND '9000-01-01'"""


def upgrade() -> None:
    connection = op.get_bind()
    connection.exec_driver_sql(SCHEMA)
    rules = [note_id for note_id, text in connection.exec_driver_sql(NOTES) if kind_of(text) == "rule"]
    connection.exec_driver_sql("UPDATE hippo.memories SET kind = 'rule' WHERE id = ANY(%s)", (rules,))
    for note_id, text, created_at in connection.exec_driver_sql(DATED).all():
        days = days_of(text, created_at.astimezone().date())
        if days:
            connection.exec_driver_sql("UPDATE hippo.memories SET days = %s WHERE id = %s", (days, note_id))
