"""Read an instruction file, which may limit itself to `paths:`, and write a note as one."""

import json
import re
from dataclasses import replace
from functools import lru_cache

from hippo import limits
from hippo.errors import ConflictError
from hippo.frame import without_injections
from hippo.hook_shims.claude_code.own_files import RULES_FOLDER
from hippo.hook_shims.common.redaction import warily
from hippo.hook_shims.common.speakers import without_private
from hippo.phrases.triggers import Trigger, When
from hippo.recall.triggers import states_triggers, with_inferred_triggers
from hippo.store.followed import INSTRUCTIONS
from hippo.store.records import Memory, NewMemory
from hippo.text import storable
from hippo.transfer.files import File
from hippo.transfer.instructions import APPLIES_WHEN, page_of_instructions

SLUG_WORDS = 6
_WORDING: dict[Trigger, str] = {
    "commands": "running `{}`",
    "before": "running `{}`",
    "paths": "editing `{}`",
    "errors": 'seeing "{}"',
    "cues": "{}",
}


@lru_cache(maxsize=64)
def notes_in(name: str, content: bytes) -> tuple[NewMemory, ...]:
    """Every instruction, whether or not it names anything."""
    with File(name, content).text() as opened:
        text = warily(without_private(without_injections(storable(opened.read()))))
    folder, _, base_name = name.rpartition("/")
    file = NewMemory("", speaker="file", source=INSTRUCTIONS, origin=name, kind="fact")
    # A file that another imports holds everywhere, wherever it lies.
    if folder and not folder.startswith(".") and base_name.startswith(("CLAUDE.", "AGENTS.")):
        file = replace(file, folder=folder)
    lines = page_of_instructions(text)
    return tuple(replace(file, text=text[: limits.MEMORY_CHARACTERS], when=when) for text, when in lines)


def rule_file(memory: Memory) -> tuple[str, str]:
    """Its name in the repository, and its content."""
    if not memory.live or memory.episode_id or memory.source in (INSTRUCTIONS, "session"):
        raise ConflictError(f"m{memory.id} is no note of your own that is in force, so it cannot be shared.")
    if memory.quiet or memory.until or memory.branch or memory.for_session:
        raise ConflictError(f"m{memory.id} is quiet or holds only for a time or a branch. A file would not.")
    slug = "-".join(re.findall(r"[^\W_]{1,20}", memory.text.lower())[:SLUG_WORDS]) or "note"
    name = memory.checkout.get("shared_as") or f"{RULES_FOLDER}/{slug}-{memory.uid.hex[:4]}.md"
    # A teammate's Hippo takes only the triggers in the file, so it also gets those that this one infers.
    when, paths = with_inferred_triggers(memory), _globs(memory.when, memory.folder)
    if memory.folder and not states_triggers(when):
        when["paths"] = paths
    front = [f"when: {json.dumps(when, ensure_ascii=False)}"]
    if paths:
        front += ["paths:", *(f"  - {json.dumps(path, ensure_ascii=False)}" for path in paths)]
    moments = [form.format(item) for kind, form in _WORDING.items() for item in memory.when.get(kind, ())]
    body = f"{memory.text}\n\n{APPLIES_WHEN}{'; '.join(moments)}" if moments else memory.text
    return name, "\n".join(["---", *front, "---", body, ""])


def _globs(when: When, folder: str | None) -> list[str]:
    """With these, Claude Code reads the file only at a matching path. That would hide it at a command."""
    if folder:
        return [f"{folder.strip('/')}/**"]
    if when.keys() - {"paths", "cues"}:
        return []
    globs = []
    for path in when.get("paths", ()):
        glob = path.removeprefix("./").removeprefix("**/").strip("/")
        is_folder = path.endswith("/") or not re.search(r"[.*]", glob.rpartition("/")[2])
        globs += [f"**/{glob}", f"**/{glob}/**"] if is_folder else [f"**/{glob}"]
    return globs
