"""Cut a Markdown page of instructions into lines that each make sense alone."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from pydantic import TypeAdapter, ValidationError

from hippo.core.followed import SECTION
from hippo.errors import InvalidError
from hippo.phrases.trigger_lines import Found, split_triggers, within_limits
from hippo.phrases.triggers import Trigger, When, tidied, triggers_in
from hippo.recall.triggers import Watch
from hippo.recall.words import terms
from hippo.text import shorten
from hippo.transfer.formats.front_matter import property_value, split_front_matter

LINE_CHARACTERS = 360
CONTEXT_CHARACTERS = 140
# With fewer, what stands above a block of commands is a label, and they are no sequence of steps.
SENTENCE_WORDS = 4
GLOSS_TERMS = 3
APPLIES_WHEN = "Applies when: "
"""Opens a last paragraph that says in words what `when:` does."""

_WHEN: TypeAdapter[When] = TypeAdapter(When)
_GLOB = re.compile(r"""(?:\{[^{}]*\}|[^\s,"'\[\]]|(?<=/)\[\w+\])+""")
_DIRECTIVE = re.compile(
    r"\b(?:never|always|must|should|do not|don['’]t|only|avoid|need|needs|requires?|generated|careful)\b"
    r"|(?:^|[:.;,] )(?:use|run|keep|add|update|put|prefer|follow|write|ask|check|edit"
    r"|(?:when|after|before|if) (?:you|\w+ing))\b|^(?:when|after|before|if)\b",
    re.IGNORECASE,
)
_FORBIDS = re.compile(r"\b(?:never|not|don['’]?ts?|avoid|forbidden|banned|anti-?patterns?)\b", re.I)
_OCCASION = re.compile(r"(?:when|if|before|after) ", re.IGNORECASE)
_MAP_ENTRY = re.compile(r"(?:\w+: )?\S+(?: [-–—]+ |[:;] )|See |[\w -]+ \(`[^`]+`\)\W*$")
_SAYS_WHEN_TO_RUN = re.compile(r"(?:[\w ]+: )?run `[^`]+` (?:when|if|to) [\w ]+\.?", re.IGNORECASE)
_CODE = re.compile(r"`[^`]*`")
_FILE = re.compile(r"[^*]*\.\w+|\w+")
_REMEDY = re.compile(
    r"(?<!never )(?<!not )(?<!n't )\b(?:run|use) (`[^`]+`)(?! (?:only|with|without|from|in|on)\b)",
    re.IGNORECASE,
)
_SHELLS = ("", "sh", "bash", "zsh", "shell", "console", "fish")
_CONTAINERS = ("bullet_list", "ordered_list", "list_item", "blockquote")
_SENTENCE_END = re.compile(r"(?<!e\.g\.)(?<!i\.e\.)(?<=[.!?])\s+(?=[A-Z`])")
_EMPHASIS = re.compile(r"(`[^`]*`)|(?<![/*])\*\*(?![/*])|(?<=\s)\(`[^`]*/`\)$")
# A comment, an import, a closing tag and a tick box.
_MARKUP = re.compile(r"(?ms)(?<!`)<!--.*?(?:-->|\Z)|^(?:@\S+|</[\w-]+>) *$|(?<=[-*] )\[[ xX]\] ")
_OWN_NAME = re.compile(r"\b[A-Z]+(?:\.\w+)?\.md\b")
_COMMAND_LINE = re.compile(r"(?:\$ )?((?:\w+=\S+ )*(?:\./)?[a-z][\w./-]*(?<!/)(?: .*?)??)(?: #+ ?(.*))?")


@dataclass(frozen=True, slots=True)
class Instruction:
    heading: str = ""
    lead: str = ""
    """What introduces its list, and may turn its meaning: "Do not:"."""
    words: str = ""
    is_steps: bool = False
    """Its words are the commands that it says to run."""

    @property
    def text(self) -> str:
        heading = shorten(self.heading.rstrip(":. "), CONTEXT_CHARACTERS)
        lead = shorten(self.lead.rstrip(":. "), CONTEXT_CHARACTERS)
        line = f"{lead}: {self.words}" if lead else self.words
        if not heading:
            return line
        if _DIRECTIVE.match(heading) or not line[:1].isupper():
            return f"{heading}: {line}"
        return f"{line.rstrip('.')}.{SECTION}{heading})"


def page_of_instructions(page: str) -> list[tuple[str, When]]:
    """Each with the triggers that the page states for it. A page with `when:` in its front matter is one."""
    front, body = split_front_matter(page)
    with suppress(KeyError, ValidationError, InvalidError):
        when = tidied(_WHEN.validate_json(front["when"].partition(":")[2]))
        text = body.partition(f"\n\n{APPLIES_WHEN}")[0].strip()
        return [(text, when)] if text else []
    listed = property_value(front.get("paths") or front.get("globs") or "paths:") or []
    globs = _GLOB.findall(listed) if isinstance(listed, str) else listed
    paths: Found = [("paths", glob) for glob in globs]
    body = _MARKUP.sub("", body.replace("\xa0", " "))
    # People wrap their rules in tags, which would make HTML of all that stands between.
    blocks = SyntaxTreeNode(MarkdownIt().enable("table").disable("html_block").parse(body)).children
    title = _words(blocks[0]) if blocks and blocks[0].tag == "h1" else ""
    if title and not (triggers_in(_OWN_NAME.sub("", title)) or _FORBIDS.search(title)):
        blocks = blocks[1:]
    instructions = _in_blocks(blocks, Instruction())
    return [(line.text, within_limits([*_triggers_of(line), *paths])[0]) for line in instructions]


def _triggers_of(instruction: Instruction) -> Found:
    """Those that it states, or else those that it names and has something to say about."""
    stated = [trigger for found in split_triggers(["", instruction.words])[1].values() for trigger in found]
    if stated:
        return stated
    if _is_for_another_occasion(instruction):
        return []
    named = triggers_in(instruction.text)
    found: Found = [(name, item) for name in named for item in named[name] if _tells(instruction, name, item)]
    # "Before committing, run `make lint`" is needed at the commit, and no longer when the linter runs.
    remedies = instruction.words if instruction.is_steps else " ".join(_REMEDY.findall(instruction.words))
    others = [(name, item) for name, item in found if f"`{item}" not in remedies]
    if others or _SAYS_WHEN_TO_RUN.fullmatch(instruction.words):
        return others
    return found


def _is_for_another_occasion(instruction: Instruction) -> bool:
    """Beneath "When a build is slow", the commands and files are what to turn to, and not the moment."""
    above = f"{instruction.heading} {instruction.lead}".strip()
    has_more_to_tell = _FORBIDS.search(instruction.words) or "errors" in triggers_in(instruction.words)
    is_conditional = _OCCASION.match(instruction.heading) or _OCCASION.match(instruction.lead)
    return bool(is_conditional) and not (triggers_in(above) or has_more_to_tell)


def _tells(instruction: Instruction, name: Trigger, item: str) -> bool:
    # `builds/<id>` and `0/` are patterns of names, and no folders of the project.
    is_pattern = f"{item}<" in instruction.text or item.rstrip("/").isdecimal()
    if is_pattern or not Watch({name: [item]}, False, "fact", (), None).can_bring_it:
        return False
    # A heading such as "Before committing" directs a command. It makes no rule of a file named below.
    words = instruction.text if name == "commands" else f"{instruction.lead}: {instruction.words}"
    if name == "errors" or _DIRECTIVE.search(words) or _FORBIDS.search(instruction.heading):
        return True
    # Much of such a page is a glossary or a map of the code, which tells nothing to someone already there.
    if name == "commands":
        return f"`{item}" in instruction.text and not _is_a_gloss(instruction.words, item)
    return bool(_FILE.fullmatch(item)) and not _MAP_ENTRY.match(instruction.words)


def _is_a_gloss(words: str, command: str) -> bool:
    """As "`make build` (build all packages)" is. It says little but the command's own name."""
    prose = _CODE.sub("", words).replace("-", "")
    said = terms(prose)
    return len(said) <= GLOSS_TERMS and not set(said).isdisjoint(terms(command.split()[-1]))


def _in_blocks(blocks: Sequence[SyntaxTreeNode], outer: Instruction) -> Iterator[Instruction]:
    above = outer
    headings: list[SyntaxTreeNode] = []
    for block in blocks:
        lead = ""
        if block.type == "heading":
            # Beneath "Never", a lower heading alone would turn the meaning of its lines.
            headings = [higher for higher in headings if higher.tag < block.tag] + [block]
            forbidding = filter(_FORBIDS.search, map(_words, headings[:-1]))
            outer = replace(outer, heading=": ".join([*forbidding, _words(block)]))
        elif block.type == "paragraph":
            sentences = _SENTENCE_END.split(_words(block))
            if _leads_on(block):
                lead = sentences[-1]
                if lead.endswith(":"):
                    sentences.pop()  # It comes with each line below.
            yield from (replace(outer, words=run) for run in _runs_of(sentences))
        elif block.type in _CONTAINERS:
            yield from _in_blocks(block.children, above)
        elif block.type == "table":
            yield from (replace(above, words=row) for row in _rows_of(block))
        elif _is_shell(block):
            yield from _in_commands(block.content, above)
        above = replace(outer, lead=f"{outer.lead} {lead}".strip())


def _leads_on(paragraph: SyntaxTreeNode) -> bool:
    below, written = paragraph.next_sibling, paragraph.children[0].content
    if not below or not (below.type in (*_CONTAINERS, "table") or _is_shell(below)):
        return False
    is_in_list = paragraph.level > 0
    return is_in_list or written.endswith((":", "**", ">"))


def _is_shell(block: SyntaxTreeNode) -> bool:
    return block.type in ("fence", "code_block") and block.info.strip().lower() in _SHELLS


def _runs_of(sentences: list[str]) -> list[str]:
    runs: list[str] = []
    for sentence in sentences:
        if runs and len(runs[-1]) + len(sentence) <= LINE_CHARACTERS:
            runs[-1] += f" {sentence}"
        else:
            runs.append(sentence)
    return runs


def _rows_of(table: SyntaxTreeNode) -> Iterator[str]:
    headings, *rows = (list(map(_words, row.children)) for part in table.children for row in part.children)
    for row in rows:
        cells = zip(headings, row, strict=False)
        yield "; ".join(f"{heading}: {cell}".lstrip(": ") for heading, cell in cells if cell)


def _in_commands(code: str, above: Instruction) -> Iterator[Instruction]:
    """A command with no word about it tells nothing to someone who is already running it."""
    steps, comment = [], ""
    for line in code.replace("\\\n", " ").splitlines():
        command = _COMMAND_LINE.fullmatch(" ".join(line.split()))
        if command:
            comment = command[2] or comment
            steps.append(f"`{command[1]}` ({comment})" if comment else f"`{command[1]}`")
        is_comment = line.lstrip().startswith("#") and not line.startswith("#!")
        comment = line.strip("# ") if is_comment else ""
    if steps and (len(above.lead.split()) >= SENTENCE_WORDS or triggers_in(above.text)):
        yield replace(above, words=", ".join(steps), is_steps=True)
    else:
        yield from (replace(above, words=step) for step in steps if step.endswith(")"))


def _words(block: SyntaxTreeNode) -> str:
    written = " ".join(block.children[0].content.split()) if block.children else ""
    return _EMPHASIS.sub(r"\1", written).strip()
