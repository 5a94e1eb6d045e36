"""The tools that the MCP server offers."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from hippo import frame
from hippo.client import Client, branch_in, entry_path, limits_of
from hippo.errors import InvalidError, NotFoundError
from hippo.mcp_server.arguments import Entry, SaveState, Triggers
from hippo.text import shorten

L1_ENTRY = "Core facts"
RECALLED_CHARACTERS = 1500
NOT_HEARD = (
    " Hippo heard no such instruction from the user, so the quote was left out: this is your own note."
)

Project = Annotated[str | None, Field(description="Only to reach another project. elle_stats lists them.")]
Everywhere = Annotated[bool, Field(description="True if it holds in every project, not only this one.")]
Kind = Annotated[
    Literal["fact", "rule", "fix"] | None,
    Field(description="A rule is what the user always wants, and opens every session. A fix cures an error."),
]
Quote = Annotated[
    str | None, Field(description="The user's exact words, if they asked for this. Else it is your own note.")
]
Until = Annotated[str | None, Field(description="Its last day, as in 2027-01-15, if it will stop holding.")]
Branch = Annotated[str | None, Field(description="The one git branch where it holds, if it is not for all.")]
Story = Annotated[str, Field(description="What happened, what changed and what mattered, as a story.")]
MemoryId = Annotated[int | str, Field(description="12 or m12, as in the mark [m12].")]


class Tools:
    """Each public method is a tool, and its docstring is what the model reads."""

    def __init__(self, client: Client, here: Callable[[], str | None], source: str) -> None:
        self._client = client
        self._here = here
        self._source = source

    def elle_hibernate(
        self,
        entry: Entry | None = None,
        save_state: SaveState | None = None,
        text: Annotated[str | None, Field(description="A written /hibernate capture instead.")] = None,
        source: str | None = None,
        project: Project = None,
    ) -> str:
        """Save this session's journal entry (what happened) and save-state (where to resume)."""
        parts = {"entry": entry and entry.model_dump(), "save_state": save_state and save_state.model_dump()}
        body = {**parts, "text": text or None, "source": source or self._source}
        saved = self._client.call("POST", "/api/captures", body, project=project or self._here())
        strays = [f"Kept, though it fits no field: {text}" for text in saved["unplaced"]]
        return "\n".join([f"Saved under {saved['date']}, {saved['source']}.{_redaction(saved)}", *strays])

    def elle_get_wake_payload(
        self,
        mode: Literal["structured", "hot", "full"] = "full",
        sources: list[str] | None = None,
        project: Project = None,
    ) -> str:
        """The briefing: structured is the journal, hot resumes from the save-state, full is both."""
        query = {"mode": mode, "sources": ",".join(sources or ()), "project": project or self._here()}
        branch = branch_in(query["project"])
        return str(self._client.get("/api/briefing", chat=False, branch=branch, **query)["text"])

    def elle_get_l1(self, project: Project = None) -> str:
        """Read L1: the pinned facts that open every session."""
        entries = self._listed("/api/entries", project, limit=1000)
        pinned = [_entry_line(entry) for entry in entries if entry["pinned"] and not entry["quiet"]]
        return frame.recollections(pinned) if pinned else "Nothing is pinned."

    def elle_update_l1(self, text: str, name: str = L1_ENTRY, everywhere: Everywhere = True) -> str:
        """Add a stable fact (who we are, how we work) to the pinned entry `name`."""
        return self._write_entry(name, text, everywhere, append=True, pinned=True)

    def elle_replace_l1(self, text: str, name: str = L1_ENTRY, everywhere: Everywhere = True) -> str:
        """Rewrite the pinned entry `name`. Its old text stays recoverable."""
        return self._write_entry(name, text, everywhere, append=False, pinned=True)

    def elle_get_anti_goals(self, project: Project = None) -> str:
        """What the last save-state ruled out. Check before you propose a new approach."""
        found = self._client.get("/api/anti-goals", project=project or self._here())["items"]
        lines = [frame.line("Anti-goals ({source}, {date}):\n{text}".format_map(goals)) for goals in found]
        return frame.directive("\n".join(lines)) if lines else "No anti-goals are in force."

    def elle_append_thread(self, text: str, project: Project = None) -> str:
        """Add a loose end to today's open threads."""
        body = {"text": text, "source": self._source}
        entry = self._client.call("POST", "/api/threads", body, project=project or self._here())
        return f"Added to the open threads of {entry['date']}.{_redaction(entry)}"

    def elle_stats(self) -> dict[str, Any]:
        """How much Hippo holds, its projects and sources, and the state of its backups."""
        projects = self._client.get("/api/projects")["items"]
        return {
            **self._client.get("/api/stats"),
            "this_project": self._here(),
            "projects": [project["name"] for project in projects if project["records"]],
            "sources": self._client.get("/api/sources")["items"],
        }

    def remember(
        self,
        text: str,
        tags: list[str] | None = None,
        everywhere: Everywhere = False,
        project: Project = None,
        kind: Kind = None,
        when: Triggers | None = None,
        quote: Quote = None,
        until: Until = None,
        branch: Branch = None,
        quiet: Annotated[bool, Field(description="True if it must never come up unless asked for.")] = False,
    ) -> str:
        """Store one memory, in words that will make sense alone. Related older ones come back."""
        where = None if everywhere else project or self._here()
        stated = _stated(when, kind=kind, tags=tags, quote=quote, until=until, branch=branch, quiet=quiet)
        body = {"text": text, "project": where, "source": "mcp", "written_on": branch_in(where)}
        stored = self._client.call("POST", "/api/memories", body | stated)
        related = list(map(_memory_line, stored["related"]))
        advice = ["If one of these is now wrong, revise it.", frame.recollections(related)] if related else []
        return "\n".join([f"Stored as m{stored['id']}.{_left_out(stored, quote)}", *advice])

    def recall(
        self, query: str, limit: Annotated[int, Field(ge=1, le=50)] = 8, project: Project = None
    ) -> str:
        """Search memories, past sessions, diaries and Alphapedia. A mark such as m12 reads on from there."""
        mark = re.fullmatch(r"m(\d+)", query.strip(" []"))  # "M1" is a chip, or a motorway.
        if mark:
            return frame.recollections(map(_memory_line, self._around(mark[1], project)))
        entries = []
        if query.strip():
            entries = self._listed("/api/entries", project, q=query, limit=limit, by_meaning=True)
        memories = self._listed("/api/memories", project, q=query, limit=limit, episodes=True)
        lines = [*map(_entry_line, entries[:3]), *map(_memory_line, memories)]
        return frame.recollections(lines) if lines else "Nothing comes to mind."

    def revise(
        self,
        id: MemoryId,
        action: Literal["correct", "forget", "quiet"],
        text: Annotated[str | None, Field(description="For a correction, the whole new text.")] = None,
        project: Project = None,
        kind: Kind = None,
        when: Triggers | None = None,
        quote: Quote = None,
        until: Until = None,
        branch: Branch = None,
    ) -> str:
        """Correct a memory's text or other fields, forget it, or keep it quiet unless it is asked for."""
        number = str(id).strip(" []mM")
        if not number.isdecimal():
            raise InvalidError(f"{id!r} is not a memory's id. Give the number in its mark, as in [m12].")
        path = f"/api/memories/{self._visible(number, project)['id']}"
        if action == "forget":
            return f"Forgot m{self._client.call('DELETE', path)['id']}."
        if action == "quiet":
            return f"m{self._client.call('PATCH', path, {'quiet': True})['id']} will not come up unasked."
        changes = _stated(when, text=text, kind=kind, quote=quote, until=until, branch=branch)
        if not changes:
            raise InvalidError("A correction needs `text`, or another field to change.")
        corrected = self._client.call("PATCH", path, changes)
        return f"Corrected: it is now m{corrected['id']}.{_left_out(corrected, quote)}"

    def keep_entry(
        self,
        name: str,
        text: str,
        aliases: list[str] | None = None,
        append: Annotated[bool, Field(description="Add to the entry, rather than rewrite it.")] = False,
        everywhere: Everywhere = False,
    ) -> str:
        """Write the Alphapedia entry on a person, project or place. It surfaces when the name is said."""
        return self._write_entry(name, text, everywhere, append=append, aliases=aliases)

    def write_diary(
        self,
        diary: Story,
        tasks_completed: list[str] | None = None,
        decisions: list[str] | None = None,
        open_items: list[str] | None = None,
        notes_to_future_claude: str = "",
        project: Project = None,
    ) -> str:
        """Write a diary of this session. The next sessions here begin with it."""
        lists = {"tasks_completed": tasks_completed, "decisions": decisions, "open_items": open_items}
        body = dict(lists, diary=diary, notes_to_future_claude=notes_to_future_claude, source=self._source)
        saved = self._client.call("POST", "/api/diaries", body, project=project or self._here())
        return f"Diary saved.{_redaction(saved)}"

    def finish_todo(
        self,
        id: Annotated[int | None, Field(description="Leave it out to list the open todos.")] = None,
        project: Project = None,
    ) -> str:
        """Mark a todo as done."""
        todos = self._listed("/api/todos", project, done=False, limit=1000)
        if id is None:
            lines = [frame.line(f"Todo {todo['id']}: {todo['text']}") for todo in todos]
            return frame.recollections(lines) if lines else "No todo is open."
        if all(todo["id"] != id for todo in todos):
            raise NotFoundError(f"No todo {id} is open in this project. Leave `id` out to list them.")
        todo = self._client.call("PATCH", f"/api/todos/{id}", {"done": True})
        again = "" if todo["done"] else f" It is next due {todo['due']} ({todo['repeat']})."
        return f"Todo {id} is done.{again}"

    def _write_entry(self, name: str, text: str, everywhere: bool, **fields: Any) -> str:
        if not name.strip() or not text.strip():
            raise InvalidError("An entry needs a name and some text.")
        project = None if everywhere else self._here()
        entry = self._client.call("PUT", entry_path(name), {"body": text, **fields}, project=project)
        return f"Saved the entry {entry['name']}.{_redaction(entry)}"

    def _listed(self, path: str, project: str | None, **query: Any) -> Any:
        return self._client.get(path, project=project or self._here() or "", to_say=True, **query)["items"]

    def _visible(self, number: str, project: str | None) -> Any:
        """The version that stands for that mark now."""
        memory = self._client.get(f"/api/memories/{number}")
        if memory["superseded_by"]:
            return self._visible(memory["superseded_by"], project)
        here = project or self._here()
        projects = self._client.get("/api/projects")["items"]
        merged = [known["merged_into"] for known in projects if known["name"] == here]
        if memory["project"] not in (None, here, *merged):
            raise NotFoundError(f"There is no memory m{number} in this project.")
        return memory

    def _around(self, number: str, project: str | None) -> Any:
        self._listed("/api/todos", project, limit=0)  # This is refused in a project that is off.
        memory = self._visible(number, project)
        if memory["forgotten_at"]:
            raise NotFoundError(f"m{number} has been forgotten.")
        if memory["source"] != "session":
            return [memory]
        return self._client.get(f"/api/memories/{memory['id']}/session")["items"]


def _redaction(saved: dict[str, Any]) -> str:
    return " Something in it looked like a secret, and was redacted." if saved.get("redacted") else ""


def _left_out(saved: dict[str, Any], quote: str | None) -> str:
    if quote and not saved["quote"]:
        return _redaction(saved) + NOT_HEARD
    return _redaction(saved)


def _stated(when: Triggers | None, **fields: Any) -> dict[str, Any]:
    """Models often fill a field that they have no use for with a blank."""
    stated = {name: value for name, value in fields.items() if value}
    if when:
        stated["when"] = when.model_dump()
    return stated


def _entry_line(entry: dict[str, Any]) -> str:
    body = entry["body"] if entry["pinned"] else shorten(entry["body"], RECALLED_CHARACTERS)
    return frame.line(f"{entry['name']}{'' if entry['project'] else ' (everywhere)'}: {body}")


def _memory_line(memory: dict[str, Any]) -> str:
    text = memory["text"]
    if memory["source"] == "session":
        text = memory.get("passage") or text
    elif len(text) > RECALLED_CHARACTERS:
        text = shorten(memory.get("passage") or text, RECALLED_CHARACTERS)
    if memory["corrected_at"]:
        text += f" (corrected {memory['corrected_at'][:10]})"
    asides = "; ".join(filter(None, [memory.get("label"), *limits_of(memory)]))
    if asides:
        text = f"({asides}) {text}"
    return frame.marked(memory["id"], datetime.fromisoformat(memory["created_at"]), text, None)
