"""Hippo's tools over MCP. Like the command line, the server is a client of the HTTP API."""

import inspect
import os
from collections.abc import Callable
from datetime import datetime
from functools import wraps
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import quote

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, ConfigDict, Field

from hippo import frame
from hippo.client import Client, claudes_project, current_project
from hippo.errors import HippoError, InvalidError, NotFoundError
from hippo.text import shorten

INSTRUCTIONS = (
    "Hippo is your memory across sessions. Unless this session began with its briefing, call "
    "elle_get_wake_payload first. When the user says /hibernate or is leaving, call elle_hibernate."
)
L1_ENTRY = "Core facts"
RECALLED_CHARACTERS = 1500

Project = Annotated[str | None, Field(description="Only to reach another project. elle_stats lists them.")]
Everywhere = Annotated[bool, Field(description="True if it holds in every project, not only this one.")]
Kind = Annotated[
    Literal["fact", "rule", "fix"] | None,
    Field(description="A rule is what the user always wants, and opens every session. A fix cures an error."),
]
MemoryId = Annotated[int | str, Field(description="12 or m12, as in the mark [m12].")]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Triggers(Part):
    """When the memory should come back."""

    cues: list[str] = Field([], description="Things that the user might say, in other words than the text's.")
    commands: list[str] = Field([], description="How commands begin, as in `make test`.")
    paths: list[str] = Field([], description="Globs from the repository's root.")
    errors: list[str] = Field([], description="Exact parts of error text.")
    before: list[str] = Field([], description="Commands to pause before. Only where after is too late.")


class Entry(Part):
    highlights: str = ""
    builds: str = ""
    decisions: str = Field("", description="One a line: what, because of what, over which alternative.")
    openThreads: str = Field("", description="One a line.")
    momentum: str = ""
    personal: str = ""
    vibe: str = ""
    tags: list[str] = []


class Vibe(Part):
    state: str = ""
    directive: str = Field("", description="How the next session should behave.")


class Tension(Part):
    primary: str = Field("", description="The one unfinished thing that pulls hardest.")
    secondary: str = ""


class Decision(Part):
    decision: str
    rationale: str = ""
    alternatives: list[str] = []
    reversibility: str = Field("", description="easy, hard or irreversible")
    confidence: str = Field("", description="high, medium or low")
    date: str = ""
    workstream: str = ""


class Truth(Part):
    knownTrue: str = ""
    inferred: str = ""
    unknown: str = ""


class WakeLines(Part):
    primary: str = Field("", description="The sentence that the next session opens with.")
    fallback: str = Field("", description="The opening after more than 72 hours.")


class Metrics(Part):
    tokenEstimate: int | None = None
    workstreamCount: int | None = None
    shockScore: int | float | None = Field(None, description="0 to 10: how jarring this session's start was.")
    priorShockScore: int | float | None = None
    delta: int | float | None = None


class SaveState(Part):
    vibe: Vibe | str = ""
    hotCache: str = Field("", description="Lines marked 🔴 urgent, 🟡 active or 🟢 background.")
    zeigarnikTension: Tension | str = ""
    decisions: list[Decision] = []
    guardrails: str = ""
    antiGoals: str = Field("", description="Particular temptations that the next session must refuse.")
    truthStatus: Truth | str = ""
    wakeUpInjection: WakeLines | str = ""
    metrics: Metrics | None = None
    tags: list[str] = []


class Tools:
    """Each public method is a tool, and its docstring is what the model reads."""

    def __init__(self, client: Client, project: str | Callable[[], str] | None, source: str) -> None:
        self._client = client
        self._where = project
        self._source = source

    @property
    def _project(self) -> str | None:
        return self._where() if callable(self._where) else self._where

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
        saved = self._client.call("POST", "/api/captures", body, project=project or self._project)
        strays = [f"Kept, though it fits no field: {it}" for it in saved["unplaced"]]
        return "\n".join([f"Saved under {saved['date']}, {saved['source']}.{_redaction(saved)}", *strays])

    def elle_get_wake_payload(
        self,
        mode: Literal["structured", "hot", "full"] = "full",
        sources: list[str] | None = None,
        project: Project = None,
    ) -> str:
        """The briefing: structured is the journal, hot resumes from the save-state, full is both."""
        query = {"mode": mode, "sources": ",".join(sources or ()), "project": project or self._project}
        return str(self._client.get("/api/briefing", chat=False, **query)["text"])

    def elle_get_l1(self, project: Project = None) -> str:
        """Read L1: the pinned facts that open every session."""
        pinned = [
            _entry_line(it)
            for it in self._listed("/api/entries", project, limit=1000)
            if it["pinned"] and not it.get("quiet")
        ]
        return frame.recollections(pinned) if pinned else "Nothing is pinned."

    def elle_update_l1(self, text: str, name: str = L1_ENTRY, everywhere: Everywhere = True) -> str:
        """Add a stable fact (who we are, how we work) to the pinned entry `name`."""
        return self._write_entry(name, text, everywhere, append=True, pinned=True)

    def elle_replace_l1(self, text: str, name: str = L1_ENTRY, everywhere: Everywhere = True) -> str:
        """Rewrite the pinned entry `name`. Its old text stays recoverable."""
        return self._write_entry(name, text, everywhere, append=False, pinned=True)

    def elle_get_anti_goals(self, project: Project = None) -> str:
        """What the last save-state ruled out. Check before you propose a new approach."""
        found = self._client.get("/api/anti-goals", project=project or self._project)["items"]
        lines = [frame.line(f"Anti-goals ({it['source']}, {it['date']}):\n{it['text']}") for it in found]
        return frame.directive("\n".join(lines)) if lines else "No anti-goals are in force."

    def elle_append_thread(self, text: str, project: Project = None) -> str:
        """Add a loose end to today's open threads."""
        body = {"text": text, "source": self._source}
        entry = self._client.call("POST", "/api/threads", body, project=project or self._project)
        return f"Added to the open threads of {entry['date']}.{_redaction(entry)}"

    def elle_stats(self) -> dict[str, Any]:
        """How much Hippo holds, its projects and sources, and the state of its backups."""
        return {
            **self._client.get("/api/stats"),
            "this_project": self._project,
            "projects": [it["name"] for it in self._client.get("/api/projects")["items"] if it["records"]],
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
    ) -> str:
        """Store one memory, in words that will make sense alone. Related older ones come back."""
        where = None if everywhere else project or self._project
        body = {"text": text, "tags": tags, "project": where, "speaker": "claude", "source": "mcp"}
        stored = self._client.call("POST", "/api/memories", body | _stated(kind, when))
        related = [_memory_line(it) for it in stored["related"]]
        advice = ["If one of these is now wrong, revise it.", frame.recollections(related)] if related else []
        return "\n".join([f"Stored as m{stored['id']}.{_redaction(stored)}", *advice])

    def recall(
        self, query: str, limit: Annotated[int, Field(ge=1, le=50)] = 8, project: Project = None
    ) -> str:
        """Search memories, diaries, decisions and Alphapedia."""
        entries = (
            self._listed("/api/entries", project, q=query, limit=limit, by_meaning=True)
            if query.strip()
            else []
        )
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
    ) -> str:
        """Correct a memory's text, kind or triggers, forget it, or keep it quiet unless it is asked for."""
        if not (number := str(id).strip(" []mM")).isdecimal():
            raise InvalidError(f"{id!r} is not a memory's id. Give the number in its mark, as in [m12].")
        path = f"/api/memories/{number}"
        if self._client.get(path)["project"] not in (None, *self._names_of(project or self._project)):
            raise NotFoundError(f"There is no memory m{number} in this project.")
        if action == "forget":
            return f"Forgot m{self._client.call('DELETE', path)['id']}."
        if action == "quiet":
            return f"m{self._client.call('PATCH', path, {'quiet': True})['id']} will not come up unasked."
        if not (changes := ({"text": text} if text else {}) | _stated(kind, when)):
            raise InvalidError("A correction needs `text`, `kind` or `when`.")
        corrected = self._client.call("PATCH", path, changes)
        return f"Corrected: it is now m{corrected['id']}.{_redaction(corrected)}"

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
        diary: Annotated[
            str, Field(description="What happened, what changed and what mattered, as a story.")
        ],
        tasks_completed: list[str] | None = None,
        decisions: list[str] | None = None,
        open_items: list[str] | None = None,
        notes_to_future_claude: str = "",
        project: Project = None,
    ) -> str:
        """Write a diary of this session. The next sessions here begin with it."""
        lists = {"tasks_completed": tasks_completed, "decisions": decisions, "open_items": open_items}
        body = {"diary": diary, **lists, "notes_to_future_claude": notes_to_future_claude}
        saved = self._client.call(
            "POST", "/api/diaries", body | {"source": self._source}, project=project or self._project
        )
        return f"Diary saved.{_redaction(saved)}"

    def finish_todo(
        self,
        id: Annotated[int | None, Field(description="Leave it out to list the open todos.")] = None,
        project: Project = None,
    ) -> str:
        """Mark a todo as done."""
        todos = self._listed("/api/todos", project, done=False, limit=1000)
        if id is None:
            lines = [frame.line(f"Todo {it['id']}: {it['text']}") for it in todos]
            return frame.recollections(lines) if lines else "No todo is open."
        if all(it["id"] != id for it in todos):
            raise NotFoundError(f"No todo {id} is open in this project. Leave `id` out to list them.")
        todo = self._client.call("PATCH", f"/api/todos/{id}", {"done": True})
        return f"Todo {id} is done." + ("" if todo["done"] else f" It comes back {todo['repeat']}.")

    def _write_entry(self, name: str, text: str, everywhere: bool, **fields: Any) -> str:
        if not name.strip() or not text.strip():
            raise InvalidError("An entry needs a name and some text.")
        path, project = f"/api/entries/{quote(name, safe='')}", None if everywhere else self._project
        entry = self._client.call("PUT", path, {"body": text, **fields}, project=project)
        return f"Saved the entry {entry['name']}.{_redaction(entry)}"

    def _listed(self, path: str, project: str | None, **query: Any) -> Any:
        return self._client.get(path, project=project or self._project or "", to_say=True, **query)["items"]

    def _names_of(self, project: str | None) -> list[str | None]:
        known = self._client.get("/api/projects")["items"]
        return [project, *(it["merged_into"] for it in known if it["name"] == project)]


READ_ONLY = ("elle_get_wake_payload", "elle_get_l1", "elle_get_anti_goals", "elle_stats", "recall")


def serve(project: str | None, *, everywhere: bool) -> None:
    in_claude_code = not os.environ.keys().isdisjoint(("CLAUDECODE", "CLAUDE_PROJECT_DIR"))
    # Claude Desktop starts a server in the root or the home folder, which says nothing about the work.
    has_project = in_claude_code or Path.cwd() not in (Path("/"), Path.home().resolve())
    here = claudes_project if in_claude_code else current_project() if has_project else None
    where = None if everywhere else project or here
    tools = Tools(Client(timeout=60), where, "claude-code" if in_claude_code else "claude-chat")
    server = MCPServer("hippo", instructions=INSTRUCTIONS, version=version("hippo"), log_level="WARNING")
    for name, tool in inspect.getmembers(tools, inspect.ismethod):
        if not name.startswith("_"):
            hints = ToolAnnotations(
                read_only_hint=name in READ_ONLY, destructive_hint=False, open_world_hint=False
            )
            server.add_tool(_explaining(tool), annotations=hints, structured_output=False)
    server.run()


def _explaining(tool: Callable[..., Any]) -> Callable[..., Any]:
    """The SDK shows the model a ToolError's message, and hides any other."""

    @wraps(tool)
    def explained(**arguments: Any) -> Any:
        try:
            return tool(**arguments)
        except HippoError as error:
            raise ToolError(str(error)) from None

    return explained


def _redaction(saved: dict[str, Any]) -> str:
    return " Something in it looked like a secret, and was redacted." if saved.get("redacted") else ""


def _stated(kind: str | None, when: Triggers | None) -> dict[str, Any]:
    return ({"kind": kind} if kind else {}) | ({"when": when.model_dump()} if when else {})


def _entry_line(entry: dict[str, Any]) -> str:
    body = entry["body"] if entry["pinned"] else shorten(entry["body"], RECALLED_CHARACTERS)
    return frame.line(f"{entry['name']}{'' if entry['project'] else ' (everywhere)'}: {body}")


def _memory_line(memory: dict[str, Any]) -> str:
    is_long = len(memory["text"]) > RECALLED_CHARACTERS
    text = shorten((is_long and memory["passage"]) or memory["text"], RECALLED_CHARACTERS)
    text += f" (corrected {at[:10]})" if (at := memory.get("corrected_at")) else ""
    return frame.marked(memory["id"], datetime.fromisoformat(memory["created_at"]), text, None)
