import ast
import importlib.util
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/listeners.md").read_text().split("## What a listener may import")[1].split("\n## ")[0]
SEAM = set(re.findall(r"`(hippo\.[\w.]+)`", MANUAL))


def imports_in(file):
    """For each thing imported, the names of the modules that it may be or come from."""
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from ((it.name,) for it in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.module, f"{node.module}.{it.name}") for it in node.names)


@pytest.mark.parametrize("file", sorted(ROOT.glob("listeners/[a-z]*.py")), ids=lambda file: file.stem)
def test_a_built_in_imports_only_the_documented_seam(file):
    of_hippo = [names for names in imports_in(file) if names[0].split(".")[0] == "hippo"]
    assert of_hippo
    assert [names[-1] for names in of_hippo if SEAM.isdisjoint(names)] == []


def test_the_manuals_listener_works_as_shown(new_daemon):
    hippo = new_daemon()
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/listeners.md").read_text(), re.DOTALL)[1]
    (hippo.home / "listeners").mkdir(exist_ok=True)
    (hippo.home / "listeners" / "freeze.py").write_text(example)
    hippo.start().only("freeze")
    hippo.remember("There is a release freeze until the audit ends.")
    assert "Bring up release freezes" in hippo.cli("listener", "list").stdout
    assert "until the audit ends" in hippo.cli("why", "deploy it").stdout
    assert "until the audit ends" in hippo.prompt("deploy it")
    assert hippo.prompt("test it") == ""


@pytest.mark.parametrize("module", sorted(SEAM))
def test_each_module_that_the_manual_names_exists(module):
    assert importlib.util.find_spec(module)
