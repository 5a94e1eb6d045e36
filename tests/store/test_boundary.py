import ast
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_only_the_store_and_the_cores_writer_touch_the_database():
    sources = [*(ROOT / "hippo").rglob("*.py"), *(ROOT / "listeners").glob("*.py")]
    touching = {
        str(path.relative_to(ROOT))
        for path in sources
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Attribute) and node.attr in ("db", "_db")
    }
    assert {path for path in touching if not path.startswith("hippo/store/")} == {"hippo/core/writer.py"}
