"""An agent's names stand in its two folders and nowhere else."""

import ast
import re
from pathlib import Path

import pytest

from hippo import loop
from hippo.agents import AGENTS
from hippo.hook_shims import folder_of

ROOT = Path(__file__).parents[1]
SOURCES = [
    file
    for folder in ("hippo", "listeners", "hook_shims")
    for file in sorted((ROOT / folder).rglob("*"))
    if file.suffix in (".py", ".js", ".sh") and not file.is_relative_to(ROOT / "hippo/hook_shims")
]


def texts_in(file):
    """Its strings, SQL among them. Of a script that is not Python, all of it."""
    code = file.read_text()
    if file.suffix != ".py":
        # A label is the page's own word, as in button("Edit").
        return [re.sub(r'(?<=[(,]) ?"[A-Z][a-z]+"(?=[,)])', "", code)]
    nodes = list(ast.walk(ast.parse(code)))
    prose = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    # So is one of two words that a command prints.
    prose |= {id(it) for node in nodes if isinstance(node, ast.IfExp) for it in (node.body, node.orelse)}
    constants = (node for node in nodes if isinstance(node, ast.Constant) and id(node) not in prose)
    return [node.value for node in constants if isinstance(node.value, str)]


def pattern_for(name):
    """A name that is also an everyday word counts only where it stands alone: as a string, or as a key."""
    if re.fullmatch(r"[A-Z][a-z]+", name):
        return rf"""^{name}$|["'|]{name}["'|]|^\s*{name}: ["']"""
    return rf"\b{name}\b"


@pytest.mark.parametrize("agent", AGENTS.values(), ids=AGENTS)
def test_no_event_or_tool_name_of_an_agent_stands_outside_its_folders(agent):
    found = []
    for name in {*agent.shim.EVENTS, *agent.shim.ACTIONS}:
        owners = {folder_of(it.name) for it in AGENTS.values() if name in {*it.shim.EVENTS, *it.shim.ACTIONS}}
        pattern = re.compile(pattern_for(name), re.MULTILINE)
        for file in SOURCES:
            # The listeners' event classes are Hippo's own, and `__all__` spells them out.
            if owners & set(file.parts) or (file == Path(loop.__file__) and name in loop.__all__):
                continue
            if name in file.read_text() and any(map(pattern.search, texts_in(file))):
                found.append(f"{file.relative_to(ROOT)}: {name}")
    assert not found, "\n".join(sorted(found))


@pytest.mark.parametrize("agent", AGENTS.values(), ids=AGENTS)
def test_an_agents_hooks_have_hippos_own_names(agent):
    classes = (getattr(loop, name) for name in loop.__all__)
    known = {
        it.name
        for it in classes
        if isinstance(it, type) and issubclass(it, loop.Event) and hasattr(it, "name")
    }
    assert set(agent.shim.EVENTS.values()) <= known
    assert not known & set(agent.shim.EVENTS)
