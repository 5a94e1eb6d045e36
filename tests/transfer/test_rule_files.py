import re

import pytest

from benchmarks.rig import context_of
from tests.transfer.rig import counts, imported, memories, texts, uploaded, write

SQL = '---\npaths:\n  - "db/**/*.sql"\n---\n# SQL\n\n- Give every migration a way back.\n- Name each index.\n'
REACT = "---\nglobs: src/**/*.{ts,tsx}, *.css\nalwaysApply: false\n---\nUse named exports.\n"


def test_rule_files_become_their_repositorys_notes_and_come_at_their_paths(hippo, tmp_path):
    write(tmp_path, {".claude/rules/sql.md": SQL, ".cursor/rules/ui/react.mdc": REACT})
    assert counts(imported(hippo, tmp_path / ".claude/rules/sql.md")) == (2, 0, 0, 0)
    assert counts(imported(hippo, tmp_path / ".cursor/rules")) == (1, 0, 0, 0)
    assert counts(imported(hippo, tmp_path / ".claude/rules")) == (0, 0, 2, 0)
    assert [(it["project"], it["label"], it["when"]["paths"]) for it in memories(hippo)] == [
        *[(str(tmp_path), "from sql.md", ["db/**/*.sql"])] * 2,
        (str(tmp_path), "from react.mdc", ["src/**/*.{ts,tsx}", "*.css"]),
    ]
    edit = {"tool_name": "Edit", "tool_input": {"file_path": f"{tmp_path}/db/v2/users.sql"}}
    assert "a way back" in context_of(hippo.hook("PostToolBatch", project=str(tmp_path), tool_calls=[edit]))


@pytest.mark.parametrize("name", ["sql.md", "SQL.MDC"])
def test_a_rule_file_is_read_however_it_was_saved(hippo, name):
    uploaded(hippo, name, SQL.replace("paths", "Paths").replace("\n", "\r\n").encode("utf-8-sig"))
    assert [it["when"] for it in memories(hippo)] == [{"paths": ["db/**/*.sql"]}] * 2


@pytest.mark.parametrize("headings", ["# Never", "# Things to avoid\n## Git", "# Shop\n## Don'ts\n### Git"])
def test_a_heading_that_forbids_stays_with_the_lines_beneath_it(hippo, headings):
    uploaded(hippo, "git.mdc", f"{headings}\n- Push to main\n\n# Style\n- Use tabs".encode())
    forbidden, wanted = texts(hippo)
    assert re.search("Never|avoid|Don'ts", forbidden)
    assert wanted == "Use tabs. (Section: Style)"


@pytest.mark.parametrize("other", ["title: Photos", "tags: [family]", "aliases: [Album]"])
def test_a_vaults_note_that_lists_paths_stays_an_entry(hippo, other):
    uploaded(hippo, "Photos.md", f"---\n{other}\npaths:\n  - /Volumes/Photos\n---\nAll since 1999.".encode())
    assert ([entry["name"] for entry in hippo.get("/api/entries")["items"]], texts(hippo)) == (["Photos"], [])
