"""Keep the turns of a session, which nobody asked to be kept. Each follows the notes that it retells."""

import math
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import pairwise

from hippo.core.likeness import quoted_in_any, terms_in
from hippo.core.writer import Owner
from hippo.recall.turns import KeptTurn, sentences_in, with_turn
from hippo.recall.words import WHOLE
from hippo.store import Store
from hippo.store.overheard import Line
from hippo.store.records import SESSION, Memory, NewMemory

MOST_STEMS = 12


class Overheard(Owner):
    async def stored_since(self, session_id: str, project: str | None, since: float) -> list[Memory]:
        """The notes that a session may have stored since that `time.time()`, by any path."""
        moment = datetime.fromtimestamp(since, UTC)
        return await self._store.past.stored_since(session_id, project, moment)

    async def lines_of(self, keys: Sequence[str]) -> list[Line]:
        return await self._store.past.lines_of(keys) if keys else []

    async def keep_turn(
        self, new: NewMemory, requests: int, asked_at: float, met: Sequence[str]
    ) -> Memory | None:
        """None if it is no turn to keep. It does not wait for the index, as no receipt is given."""
        session_id = new.session_id or ""
        rows = await self._store.past.turns(session_id, self._writable(new.project))
        rows = [row for row in rows if row.written_on == new.written_on and row.uid != new.uid]
        record = with_turn([KeptTurn.of(row.text) for row in rows], KeptTurn.of(new.text), requests)
        if record is None:
            return None
        known = await self.lines_of([*met, *await self._store.past.met_by(session_id)])
        made_from = [*await self.stored_since(session_id, new.project, asked_at), *_retold(new.text, known)]
        async with self._writer.change():
            await self._store.memories.purge(*(row.id for row in rows[len(record) - 1 :]))
            [turn] = await self._store.memories.add([new])
            await self._store.past.note_heard(turn)
            await self._store.past.link([turn.id], [str(source.uid) for source in made_from])
        return turn


async def link_retellings(store: Store, note: Memory) -> None:
    """Call it before a note is forgotten or purged. A turn may be older than the note, or imported."""
    words = [term for term in terms_in(note.text) if not term.startswith(WHOLE)]
    if note.source == SESSION or not words:
        return
    # A stem's last letter may not be its word's, as in "happi".
    stems = [word[: max(len(word) - 1, 3)] for word in sorted(words, key=len)[-MOST_STEMS:]]
    own = await store.past.turns(note.session_id, note.project)
    retellings = [turn.id for turn in own if turn.created_at == note.created_at]
    for turn in await store.past.holding(stems, math.ceil(len(stems) / 2), note.project):
        if _retold(turn.text, [note], strictly=turn.session_id != note.session_id):
            retellings.append(turn.id)
    await store.past.link(retellings, [str(note.uid)])


def _retold(text: str, notes: Iterable[Memory | Line], *, strictly: bool = False) -> list[Memory | Line]:
    """Two sentences are compared at a time, since a whole turn shares a few words with anything."""
    passages = [" ".join(pair) for pair in pairwise(["", *sentences_in(text)])]
    return quoted_in_any(passages, notes, strictly=strictly)
