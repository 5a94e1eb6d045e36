"""Cut a Markdown page of instructions into lines that each make sense alone."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from pydantic import TypeAdapter, ValidationError

from hippo.errors import InvalidError
from hippo.phrases.trigger_lines import split_triggers, within_limits
from hippo.phrases.triggers import When, tidied, triggers_in
from hippo.text import shorten
from hippo.transfer.formats.read_markdown import _split, _value

LINE_CHARACTERS = 360
CONTEXT_CHARACTERS = 140
# With fewer, what stands above a block of commands is a label, and they are no sequence of steps.
SENTENCE_WORDS = 4
APPLIES_WHEN = "Applies when: "
"""Opens a last paragraph that says in words what `when:` does."""

_WHEN: TypeAdapter[When] = TypeAdapter(When)
_GLOB = re.compile(r"""(?:\{[^{}]*\}|[^\s,"'\[\]]|(?<=/)\[\w+\])+""")
_SHELLS = ("", "sh", "bash", "zsh", "shell", "console", "fish")
_LISTS = ("bullet_list", "ordered_list")
_SENTENCE_END = re.compile(r"(?<!e\.g\.)(?<!i\.e\.)(?<=[.!?])\s+(?=[A-Z`])")
_EMPHASIS = re.compile(r"(`[^`]*`)|(?<![/*])\*\*(?![/*])|(?<=\s)\(`[^`]*/`\)$")
_COMMAND_LINE = re.compile(
    r"\s*(?:\$ )?((?:\w+=\S+ )*(?:\./)?[a-z][\w./-]*(?<!/)(?: .*?)??)(?:\s+#+\s*(.*))?"
)


@dataclass(frozen=True, slots=True)
class Instruction:
    context: str
    """The heading or the lead-in above it, which may turn its meaning: "Do not:"."""
    words: str

    @property
    def text(self) -> str:
        context = shorten(self.context.rstrip(":. "), CONTEXT_CHARACTERS)
        return f"{context}: {self.words}" if context else self.words


def page_of_instructions(page: str) -> list[tuple[str, When]]:
    """Each with the triggers that the page states for it. A page with `when:` in its front matter is one."""
    front, body = _split(page)
    with suppress(KeyError, ValidationError, InvalidError):
        when = tidied(_WHEN.validate_json(front["when"].partition(":")[2]))
        text = body.partition(f"\n\n{APPLIES_WHEN}")[0].strip()
        return [(text, when)] if text else []
    listed = _value(front.get("paths") or front.get("globs") or "paths:") or []
    globs = _GLOB.findall(listed) if isinstance(listed, str) else listed
    blocks = SyntaxTreeNode(MarkdownIt().enable("table").parse(body)).children
    has_title = bool(blocks) and blocks[0].tag == "h1" and not triggers_in(_words(blocks[0]))
    lines = []
    for instruction in _in_blocks(blocks[1:] if has_title else blocks, ""):
        stated = split_triggers(["", instruction.words])[1]
        found = [trigger for some in stated.values() for trigger in some]
        if globs:
            found += [("paths", glob) for glob in globs]
            found += [(name, item) for name, items in triggers_in(instruction.text).items() for item in items]
        lines.append((instruction.text, within_limits(found)[0]))
    return lines


def _in_blocks(blocks: Sequence[SyntaxTreeNode], heading: str) -> Iterator[Instruction]:
    lead = ""
    for block in blocks:
        context = f"{heading.rstrip(':')}: {lead}" if heading and lead else heading or lead
        if len(context) > CONTEXT_CHARACTERS:
            context = _SENTENCE_END.split(lead or heading)[-1]
        if block.type == "heading":
            heading = _words(block)
        elif block.type == "paragraph":
            yield from _in_paragraph(block, heading)
        elif block.type in _LISTS:
            for item in block.children:
                yield from _in_blocks(item.children, context)
        elif block.type == "blockquote":
            yield from _in_blocks(block.children, context)
        elif block.type == "table":
            yield from _in_table(block, context)
        elif block.type in ("fence", "code_block") and block.info.strip().lower() in _SHELLS:
            yield from _in_commands(block.content, context, is_sequence=len(lead.split()) >= SENTENCE_WORDS)
        lead = _words(block) if _leads_on(block) else ""


def _leads_on(block: SyntaxTreeNode) -> bool:
    if (
        block.type != "paragraph"
        or not block.next_sibling
        or block.next_sibling.type in ("paragraph", "heading")
    ):
        return False
    is_in_list = bool(block.parent and block.parent.type == "list_item")
    is_bold = block.children[0].content.startswith("**") and block.children[0].content.endswith("**")
    return is_in_list or is_bold or _words(block).endswith(":")


def _in_paragraph(block: SyntaxTreeNode, context: str) -> Iterator[Instruction]:
    sentences = _SENTENCE_END.split(_words(block))
    if sentences[-1].endswith(":") and _leads_on(block):
        # It comes with each line below, unless that is code which is not read.
        below = block.next_sibling
        if below and (below.type != "fence" or below.info.strip().lower() in _SHELLS):
            sentences.pop()
    run = ""
    for sentence in sentences:
        if run and len(run) + len(sentence) > LINE_CHARACTERS:
            yield Instruction(context, run)
            run = ""
        run = f"{run} {sentence}".lstrip()
    if run:
        yield Instruction(context, run)


def _in_table(table: SyntaxTreeNode, context: str) -> Iterator[Instruction]:
    headings, *rows = (
        [_words(cell) for cell in row.children] for part in table.children for row in part.children
    )
    for row in rows:
        cells = (
            f"{heading}: {cell}".lstrip(": ") for heading, cell in zip(headings, row, strict=False) if cell
        )
        yield Instruction(context, "; ".join(cells))


def _in_commands(code: str, context: str, *, is_sequence: bool) -> Iterator[Instruction]:
    """A command with no word about it tells nothing to someone who is already running it."""
    steps, comment = [], ""
    for line in code.replace("\\\n", " ").splitlines():
        command = _COMMAND_LINE.fullmatch(line.rstrip())
        if command:
            steps.append((" ".join(command[1].split()), command[2] or comment))
        is_comment = line.lstrip().startswith("#") and not line.startswith("#!")
        comment = line.strip("# ") if is_comment else ""
    shown = [f"`{command}` ({comment})" if comment else f"`{command}`" for command, comment in steps]
    if shown and (is_sequence or triggers_in(context)):
        yield Instruction(context, ", ".join(shown))
    else:
        yield from (Instruction(context, line) for line, step in zip(shown, steps, strict=True) if step[1])


def _words(block: SyntaxTreeNode) -> str:
    written = " ".join(block.children[0].content.split()) if block.children else ""
    return _EMPHASIS.sub(r"\1", written).strip()
