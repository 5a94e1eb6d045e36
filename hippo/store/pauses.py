"""The notes that pause a command: by a `before`, or as a prohibition in the user's own words."""

from collections.abc import Collection
from dataclasses import dataclass

from hippo.phrases.prohibitions import forbidden_commands
from hippo.phrases.triggers import LONGEST_RULE, When
from hippo.store.memories import LIVE
from hippo.store.table import Queries

USERS_WORDS = "CASE speaker WHEN 'user' THEN text WHEN 'claude' THEN quote END"
# In a session, where the user saw its receipt. The `before` of a file or a study pauses nothing.
NOTED_BY_CLAUDE = """speaker = 'claude' AND origin IS NULL
                     AND COALESCE(source, '') NOT IN ('claude-memory', 'study')"""


@dataclass(frozen=True, slots=True)
class Pause:
    memory_id: int
    project: str | None
    before: list[str]


def paused_commands(when: When, users_words: str | None) -> list[str]:
    return [*when.get("before", ()), *forbidden_commands(users_words or "", when)]


class Pauses(Queries):
    async def all(self, among: Collection[int] | None = None) -> list[Pause]:
        """With `among`, only of the memories that have these ids."""
        rows = await self._db.rows(
            f"""SELECT id, project, "when", left({USERS_WORDS}, {LONGEST_RULE + 1}) FROM hippo.memories
                WHERE ($1::bigint[] IS NULL OR id = ANY($1))
                  AND ("when" ? 'before' OR "when" ? 'commands' OR kind = 'rule' OR quote IS NOT NULL)
                  AND NOT quiet AND {LIVE} AND (until IS NULL OR until >= CURRENT_DATE - 1)
                  AND ({USERS_WORDS} IS NOT NULL OR "when" ? 'before' AND (edited OR {NOTED_BY_CLAUDE}))""",
            among,
        )
        pauses = (Pause(id, project, paused_commands(when, words)) for id, project, when, words in rows)
        return [pause for pause in pauses if pause.before]
