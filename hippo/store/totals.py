"""How much the store holds."""

from dataclasses import dataclass

from hippo.store.database import Database


@dataclass(frozen=True, slots=True)
class Totals:
    memories: int
    forgotten: int
    entries: int
    open_todos: int
    diaries: int
    journal_entries: int
    save_states: int


async def totals(db: Database) -> Totals:
    [counted] = await db.all(
        Totals,
        """SELECT * FROM
           (SELECT count(*) FILTER (WHERE forgotten_at IS NULL AND superseded_by IS NULL) AS memories,
                   count(forgotten_at) AS forgotten FROM hippo.memories WHERE episode_id IS NULL) AS pond,
           (SELECT count(*) AS entries FROM hippo.entries) AS alphapedia,
           (SELECT count(*) AS open_todos FROM hippo.todos WHERE NOT done) AS todos,
           (SELECT count(*) FILTER (WHERE kind = 'diary') AS diaries,
                   count(*) FILTER (WHERE kind = 'entry') AS journal_entries,
                   count(*) FILTER (WHERE kind = 'save_state') AS save_states
            FROM hippo.episodes) AS episodes""",
    )
    return counted
