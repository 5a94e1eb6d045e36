"""An agent's file of rules, as notes that come at the paths which it names."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hippo.errors import InvalidError
from hippo.transfer.files import File, Options
from hippo.transfer.formats.front_matter import split_front_matter
from hippo.transfer.formats.read_memories import without_pauses
from hippo.transfer.instructions import page_of_instructions
from hippo.transfer.report import Parsed, Record, Remark

AGENTS_FOLDERS = (".claude", ".cursor")
OTHER_RULE_KEYS = {"", "description", "alwaysapply", "when"}


def is_rule_file(file: File) -> bool:
    if file.name.lower().endswith(".mdc") or _owner_of(file):
        return True
    with suppress(InvalidError):
        # A vault's note may list paths too, but has a title, tags or other properties beside them.
        keys = split_front_matter(file.head())[0].keys() - OTHER_RULE_KEYS
        return bool(keys) and keys <= {"paths", "globs"}
    return False


def read_rules(file: File, options: Options) -> Iterator[Parsed]:
    project, owner = options.project, _owner_of(file)
    if not project and owner and owner != Path.home().resolve():
        project = options.project_of(str(owner))
    shared = {"type": "memory", "project": project, "source": "import", "speaker": "file"}
    shared["origin"] = Path(file.name).name
    rules = page_of_instructions(file.read())
    for text, when in rules:
        yield Record(file.at(1), shared | {"text": text, "when": without_pauses(when)})
    if not rules:
        yield Remark(f"{file.name} holds no instruction, and was left out.")


def _owner_of(file: File) -> Path | None:
    """The folder whose .claude/rules or .cursor/rules it lies in."""
    folders = file.content.absolute().parents if isinstance(file.content, Path) else ()
    rules = (folder for folder in folders if folder.name == "rules" and folder.parent.name in AGENTS_FOLDERS)
    return next((folder.parent.parent.resolve() for folder in rules), None)
