import pytest

from hippo.agents.claude_code.rule_files import notes_in
from tests.rig.checkouts import commit, git, put, repository, texts
from tests.rig.waiting import eventually

PAGE = """# Pottery shop

Be kind to the customers.

## Layout
- `src/` - the application
- `src/cart.py` - the basket and its totals
- `src/rates.py` - generated, so never edit it by hand

## Database
Do **not**:
- run `make reset` while
  the importer is working

| Command | Warning |
|---|---|
| `make deploy` | Needs the VPN |

```bash
make test
make seed   # wipes the local database
```

```python
make_thing("in/a/file.py")
```

<!-- `make secret` is for people only -->
If you see "address already in use" as an error, delete the stale socket.
"""


def lines_of(content, name="CLAUDE.md"):
    return [(note.text, note.when) for note in notes_in(name, content)]


def test_each_instruction_comes_at_its_action_with_its_files_name_and_nowhere_else(hippo, laptop, shop):
    commit(shop, {"CLAUDE.md": PAGE})
    laptop.session(shop)
    session = laptop.session(shop)
    assert "CLAUDE.md" not in session.briefing
    assert "CLAUDE.md" not in session.prompt("should I run make deploy, or does that need the VPN?")
    assert not session.is_paused("make reset")
    assert "(from CLAUDE.md) Do not: run `make reset` while the importer" in session.run("make reset")
    assert "Needs the VPN" in session.run("make deploy")
    assert "wipes the local database" in session.run("make seed")
    assert "never edit it by hand" in session.edit("src/rates.py")
    assert "stale socket" in session.run("./serve", "Exit code 1\nError: address already in use")
    assert [session.run("make test"), session.run("make secret"), session.edit("src/cart.py")] == ["", "", ""]


@pytest.mark.parametrize(
    ("line", "comes"),
    [
        ("## When a firing is slow\n- Check the schedule in `kiln/ramp.toml`", False),
        ("## Before every commit\n- The glaze table is checked by a hook", True),
        ("## When a firing is slow\n- Never run `make abort`", True),
        ("## When editing `kiln/ramp.toml`\n- Keep the steps in order", True),
        ("The library is `libs/kiln/`. When potters install it, they get the manual too.", False),
        ("```sh\nmake docs  # build the docs\n```", False),
        ("```sh\nmake docs  # the docs need Graphviz\n```", True),
        ("Run `make glaze` when changing the recipes.", False),
        ("Run `make glaze` when the kiln is cold, or it cracks.", True),
        ("See `kiln.py` for examples.", False),
        ("The heater (`kiln.py`)", False),
        ("Temperatures in `kiln.py` are in Kelvin.", True),
    ],
)
def test_a_line_comes_only_if_it_tells_more_than_the_action_itself(line, comes):
    assert any(when for _, when in lines_of(line.encode())) == comes


@pytest.mark.parametrize(
    "page",
    [
        "<important>\nNever run `make reset`.\n</important>",
        "<never>\n- run `make reset`\n</never>",
        "# CLAUDE.md\n- Always use tabs\n- Never run `make reset`\n@docs/testing.md",
        "<!--\n\nNever run `make old`\n-->\n-\xa0[ ] Never run `make reset`",
    ],
)
def test_markup_around_an_instruction_neither_hides_it_nor_adds_a_trigger(page):
    [(text, when)] = [line for line in lines_of(page.encode()) if line[1]]
    assert when == {"commands": ["make reset"]} and "never" in text.lower()


@pytest.mark.parametrize("content", [PAGE.replace("\n", "\r\n").encode("utf-8-sig"), PAGE.encode("utf-16")])
def test_a_page_is_read_however_it_was_saved(content):
    assert lines_of(content) == lines_of(PAGE.encode())


@pytest.mark.parametrize(
    "front",
    [
        'paths:\n  - "db/**/*.sql"\n  - "*.{ddl,dml}"',
        "globs: db/**/*.sql, *.{ddl,dml}",
        'Paths: ["db/**/*.sql", "*.{ddl,dml}"]',
    ],
)
def test_a_rule_files_paths_are_its_lines_triggers(front):
    lines = lines_of(f"---\n{front}\n---\n# SQL\n- Write keywords in capitals.\n".encode())
    assert lines == [("Write keywords in capitals.", {"paths": ["db/**/*.sql", "*.{ddl,dml}"]})]


def test_an_instruction_goes_when_its_line_does_and_one_that_was_forgotten_stays_so(hippo, laptop, shop):
    first, second, third = (f"Never run `make {it}` on a Friday." for it in ("deploy", "reset", "seed"))
    put(shop, {"AGENTS.md": f"- {first}\n- {second}\n"})
    (shop / "CLAUDE.md").symlink_to("AGENTS.md")
    session = laptop.session(shop)
    assert texts(hippo) == [first, second]
    [unwanted] = (it["id"] for it in hippo.get("/api/memories")["items"] if it["text"] == second)
    hippo.call("DELETE", f"/api/memories/{unwanted}")
    put(shop, {"AGENTS.md": f"- {second}\n- {third}\n"})
    session.edit("AGENTS.md")
    assert (texts(hippo), texts(hippo, state="forgotten")) == ([third], [second])


def test_a_nested_file_holds_in_its_folder_and_a_link_out_of_the_checkout_is_not_read(hippo, laptop, shop):
    put(shop.parent, {"private.md": "Never run `make private`."})
    (shop / "AGENTS.md").symlink_to("../private.md")
    commit(shop, {"web/CLAUDE.md": "Never run `npm install`: this folder uses pnpm."})
    session = laptop.session(shop)
    assert len(texts(hippo)) == 1
    assert session.run("npm install") == ""
    assert "from web/CLAUDE.md" in session.run("cd web && npm install")


def test_an_imported_file_holds_everywhere_unless_it_lies_outside_the_checkout(hippo, laptop, shop):
    put(shop.parent, {"private.md": "Never run `make private`."})
    pages = {
        "CLAUDE.md": "See @docs/rules.md and @../private.md. A sample: `cat @docs/old.md`",
        "docs/rules.md": "@more.md\n@../CLAUDE.md",
        "docs/more.md": "Never run `make reset`.",
        "docs/old.md": "Never run `make old`.",
    }
    put(shop, pages)
    session = laptop.session(shop)
    assert [text for text in texts(hippo) if "make" in text] == ["Never run `make reset`."]
    assert "from docs/more.md" in session.run("make reset")


def test_a_rule_that_the_file_holds_is_not_briefed_and_still_pauses(hippo, laptop, shop):
    session = laptop.session(shop)
    session.prompt("From now on, never run `make reset`.")
    session.prompt("From now on, write comments in British English.")
    put(
        shop,
        {"CLAUDE.md": "# Shop\n## Rules\n- Never run `make reset`.\n- Write comments in British English.\n"},
    )
    session.end()
    session = laptop.session(shop)
    assert "make reset" not in session.briefing and "British" not in session.briefing
    assert session.is_paused("make reset") and len(texts(hippo)) == 2
    put(shop, {"CLAUDE.md": None})
    session.end()
    assert "British" in laptop.session(shop).briefing


def test_a_rule_in_a_file_that_claude_md_imports_is_not_briefed(hippo, laptop, shop):
    put(shop, {"CLAUDE.md": "@AGENTS.md", "AGENTS.md": "- Write comments in British English."})
    hippo.remember("Write comments in British English.", kind="rule", project=str(shop))
    laptop.session(shop)
    assert "British" not in laptop.session(shop).briefing


def test_the_page_shares_a_note_through_the_next_session_and_it_stays_one_note(hippo, laptop, shop):
    text = "Prices are in pence.\n\nNever divide them before they are shown."
    note = hippo.remember(text, project=str(shop), when={"paths": ["src/cart.py", "prices/"]})
    file = shop / hippo.call("POST", f"/api/memories/{note}/share")["file"]
    assert not file.exists()
    session = laptop.session(shop)
    session.prompt("hello")
    assert f"Wrote [m{note}]" in session.shown
    assert file.parent == shop / ".claude/rules"
    assert '\npaths:\n  - "**/src/cart.py"\n' in file.read_text()
    assert lines_of(file.read_bytes()) == [(text, {"paths": ["src/cart.py", "prices/"]})]
    assert texts(hippo) == [text]
    assert git(shop, "status", "--porcelain") == "?? .claude/\n"
    file.unlink()
    session.end()
    assert not file.exists()


@pytest.mark.parametrize(
    ("fields", "when"),
    [
        ({"text": "Never run `make reset`."}, {"commands": ["make reset"]}),
        ({"text": "Indent with tabs.", "folder": "web"}, {"paths": ["web/**"]}),
    ],
)
def test_a_shared_note_that_states_no_trigger_takes_its_inferred_ones_along(hippo, shop, fields, when):
    note = hippo.remember(project=str(shop), **fields)
    shared = hippo.call("POST", f"/api/memories/{note}/share", {"now": True})
    assert lines_of(shared["content"].encode()) == [(fields["text"], when)]


def test_a_shared_note_with_only_a_cue_stays_one_note(hippo, laptop, shop):
    note = hippo.remember("Ask before a release.", project=str(shop), when={"cues": ["asked to release"]})
    assert hippo.cli("share", f"m{note}", cwd=shop).returncode == 0
    laptop.session(shop)
    assert texts(hippo) == ["Ask before a release."]


def test_a_note_is_not_shared_into_another_project_or_through_a_link(hippo, shop, tmp_path):
    note = hippo.remember("Prices are in pence.", project=str(shop))
    assert "belongs to" in hippo.cli("share", f"m{note}", cwd=repository(tmp_path / "blog")).stderr
    (shop / ".claude").symlink_to(tmp_path)
    assert "link" in hippo.cli("share", f"m{note}", cwd=shop).stderr
    assert not (tmp_path / "rules").exists()


@pytest.mark.parametrize("fields", [{"quiet": True}, {"until": "2099-01-01"}, {"project": None}])
def test_the_page_cannot_share_what_a_file_would_not_keep_in_bounds(hippo, fields):
    note = hippo.remember("Prices are in pence.", **{"project": "/projects/shop"} | fields)
    assert hippo.http.post(f"/api/memories/{note}/share").status_code == 409


def test_a_shared_note_and_a_line_of_claude_md_reach_the_model_in_a_second_clone(
    hippo, claude, shop, tmp_path
):
    commit(shop, {"CLAUDE.md": PAGE})
    note = hippo.remember(
        "The kiln must cool for a day.", project=str(shop), when={"commands": ["kiln open"]}
    )
    assert ".claude/rules/" in hippo.cli("share", f"m{note}", cwd=shop).stdout
    commit(shop)
    # The teammate's Hippo has never held the note.
    hippo.call("DELETE", f"/api/memories/{note}", purge=True)
    git(tmp_path, "clone", shop, "clone")
    claude.project = tmp_path / "clone"
    claude.say("hello")
    eventually(lambda: hippo.get("/api/stats")["indexed"] == 6)
    steps = [{"name": "Bash", "input": {"command": it}} for it in ("kiln open", "make deploy")]
    start, opened, deployed = claude.say("carry on", *steps, flags=["--allowedTools", "Bash"])
    assert (start.count("cool for a day"), opened.count("cool for a day")) == (1, 2)
    assert (opened.count("Needs the VPN"), deployed.count("Needs the VPN")) == (1, 2)
    assert "from CLAUDE.md" in deployed
