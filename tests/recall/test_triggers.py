import pytest
from hypothesis import given
from hypothesis import strategies as st

from hippo.hook_shims.common.shell import commands_in
from hippo.phrases.trigger_lines import split_triggers
from hippo.phrases.triggers import kind_of, triggers_in
from hippo.recall.cue import ToolCall
from hippo.recall.triggers import STATED, Happening, broad_triggers, trigger_terms


def fires(when, **call):
    """Through the index's terms as well, since a trigger that they miss is never tried."""
    happening = Happening.of_calls([ToolCall("Bash", **call)])
    is_found = not {STATED + key for key in happening.keys}.isdisjoint(trigger_terms("", when))
    return is_found and any(happening.firings(when))


@pytest.mark.parametrize(
    ("prefix", "line", "expected"),
    [
        ("git push", "git add . && git push -u origin main", True),
        ("git push", "GIT_TRACE=1 /usr/bin/git -C app push; echo done", True),
        ("git push", "if true; then sudo -u ci git \\\n push 2>&1; fi", True),
        ("git push", "out=$(git push)", True),
        ("git push", "git stash push", False),
        ("git push", "echo 'git push' \"; git push\" # git push", False),
        ("git push", "cat > notes <<'EOF'\ngit push\nEOF\nls", False),
        ("git push", 'git commit -m "$(cat <<\'EOF\'\nsay "hi\ngit push\nEOF\n)"', False),
        ("git push", "git commit -m \"$(cat <<'EOF'\nit's \"done\nEOF\n)\" && git push", True),
        ("git push --force", "git push origin main --force", True),
        ("git push --force", "git push --force-with-lease", False),
        ("npm run test", "npm run test:unit", True),
        ("npm run test", "npm run tests", False),
        ("pytest <file>", "uv run pytest -x tests/a.py", True),
        ("./scripts/release.sh", "bash scripts/release.sh --dry", True),
        ("gh api repos/a/b/pulls", "gh api repos/a/b/pulls/7/comments", True),
        ("uv run", "uv run pytest", True),
        ("pytest", "uv run --with hypothesis python3.12 -m pytest", True),
        ("vitest", "pnpm vitest run", True),
        ("npm test", "npm -w web run test", True),
        ("pnpm run build", "pnpm -F web build", True),
        ("pnpm build", "pnpm -w build", True),
        ("python manage.py migrate", "python3 manage.py migrate", True),
        ("docker compose up", "docker compose --env-file .env up", True),
        ("make test", "make -j 4 V=1 test", True),
        ("git push --force", "git push -f", True),
        ("bun run verify", "bun verify", True),
        ("bun test", "bun run test", False),
        ("bun run test", "bun test", False),
        ("rm -r", "pnpm rm -r lodash", False),
        ("source .venv/bin/activate && alembic upgrade", "source .venv/bin/activate && pytest", False),
        ("cd web && npm test", "npm test", True),
    ],
)
def test_a_command_is_known_by_how_it_begins(prefix, line, expected):
    assert fires({"commands": [prefix]}, command=line) == expected


@pytest.mark.parametrize(
    ("glob", "path", "expected"),
    [
        ("packages/*/tsconfig.json", "/r/packages/a/tsconfig.json", True),
        ("packages/*/tsconfig.json", "/r/packages/a/b/tsconfig.json", False),
        ("docs/**/*.md", "/r/docs/a.md", True),
        ("./migrations/", "/r/migrations/versions/1.py", True),
        ("*.{sql,proto}", "/r/api/user.proto", True),
        ("app/[id]/page.tsx", "/r/app/[id]/page.tsx", True),
        ("db.py", "/r/mongodb.py", False),
        (".tsx", "/r/src/cart.tsx", True),
        ("src/{a,b}/*.{ts,tsx}", "/r/src/b/cart.tsx", True),
        ("packages/<name>/build.json", "/r/packages/cart/build.json", True),
        ("r/", "/r/README.md", False),
        ("r/", "/r/r/README.md", True),
        ("r/src/", "/r/src/a.py", True),
        ("src/Cart.cs", "C:\\r\\src\\cart.cs", True),
    ],
)
def test_a_glob_is_relative_to_the_repository(glob, path, expected):
    assert fires({"paths": [glob]}, path=path, root="/r") == expected


@pytest.mark.parametrize(
    ("line", "way"),
    [
        ("cat billing/rates.py", "read"),
        ("sed -n 1,80p billing/rates.py", "read"),
        ("cd billing && head -n 20 rates.py", "read"),
        ("cd /r/web; nl -ba ../billing/rates.py | sed -n '1,9p'", "read"),
        ("rg -n -C 3 vat billing/rates.py", "read"),
        ("wc -l < billing/rates.py", "read"),
        ("cp billing/rates.py /tmp/old.py", "read"),
        ("sed -i.bak -e 's/19/20/' billing/rates.py", "edit"),
        ("sed -i '' 's/19/20/' billing/rates.py", "edit"),
        ("perl -pi -e 's/19/20/' billing/rates.py", "edit"),
        ("cat > billing/rates.py <<'EOF'\nVAT = 20\nEOF", "edit"),
        ("echo 'VAT = 20' | tee -a billing/rates.py", "edit"),
        ("git mv billing/rates.py billing/taxes.py", "edit"),
        ("echo billing/rates.py", None),
        ("rg billing/rates.py docs", None),
        ("sed 's|billing/rates.py|x|' notes.md", None),
        ("cd shipping && cat rates.py", None),
        ("cat > notes.md <<EOF\ncat billing/rates.py\nEOF", None),
    ],
)
def test_a_file_is_read_or_changed_through_the_shell(line, way):
    happening = Happening.of_calls([ToolCall("Bash", line, root="/r", action="run", cwd="/r")])
    assert [it.way for it in happening.firings({"paths": ["billing/rates.py"]})] == ([way] if way else [])


def test_a_trigger_that_fired_on_many_past_steps_is_broad():
    calls = [ToolCall("Bash", line) for line in ["make test"] * 60 + ["make release"] * 2 + ["ls"] * 300]
    assert broad_triggers([{"commands": ["make test", "make release"]}, {}], calls) == [["make test"], []]


@pytest.mark.parametrize(
    "wrapped",
    ["*before → after* value and read it.", "when\nit is late.", "before - and only before - a push."],
)
def test_a_sentence_that_wraps_at_when_or_before_states_no_trigger(wrapped):
    lines = ["For each setting, print the", *wrapped.split("\n")]
    assert split_triggers(lines) == (lines, {})


def test_error_text_matches_whatever_its_case_colour_spacing_and_quotes():
    when = {"errors": ['relation "users" does not exist']}
    assert fires(when, command="psql", result="\x1b[31mERROR\x1b[0m: Relation ‘users’\n does not exist")
    assert fires({"errors": ["timeout"]}, command="curl x", result="ReadTimeoutError")
    assert not fires(when, command="psql", result='relation "orders" does not exist')


def test_a_placeholder_in_error_text_stands_for_anything():
    for fragment in ("relation <name> does not exist", "relation '...' does not exist"):
        assert fires({"errors": [fragment]}, command="psql", result='relation "users" does not exist')
        assert not fires({"errors": [fragment]}, command="psql", result='relation "users" is locked')


@pytest.mark.parametrize(
    ("line", "counts"),
    [
        ("git --no-pager diff", False),
        ("git -C web log", False),
        ("gh pr diff 3", False),
        ("grep -rn console.log src", False),
        ("cat src/logs/view.ts", False),
        ("for f in a b; do cat $f; done", False),
        ("tail build.log", True),
        ("git -C web push", True),
    ],
)
def test_code_that_is_only_shown_holds_no_error(line, counts):
    assert fires({"errors": ["Cannot find module"]}, command=line, result="Cannot find module") == counts


@pytest.mark.parametrize(
    ("note", "shown"),
    [
        ('Our button says "Save changes" and is blue.', {}),
        ('If the build says "stale lock held", wait.', {"errors": ["stale lock held"]}),
        ('The failing test is skipped. The export shows as "not available" in the menu.', {}),
        ("The SIGNUP flow uses RFC3339 since PAY1234.", {}),
        ("TS2307 follows a SIGKILL.", {"errors": ["TS2307", "SIGKILL"]}),
        ("Use pnpm not npm in this repo.", {}),
        ("Pages are written as .md or .mdx.", {}),
        (
            "See schema.prisma and app/(shop)/[id]/page.tsx",
            {"paths": ["schema.prisma", "app/(shop)/[id]/page.tsx"]},
        ),
    ],
)
def test_only_what_can_be_run_touched_or_seen_is_a_trigger(note, shown):
    assert triggers_in(note) == shown


def test_a_note_shows_its_triggers_and_prose_shows_none():
    note = (
        "`make dist V=1` and docker compose up fail with 'no space left' or ENOSPC. See ops/disk.md, infra/."
    )
    assert triggers_in(note) == {
        "commands": ["make dist", "docker compose up"],
        "paths": ["ops/disk.md", "infra/"],
        "errors": ["ENOSPC", "no space left"],
    }
    assert (
        triggers_in("Ana and/or Bo chose Node.js on 3/4; see https://example.com/a/b. It's Ana's call.") == {}
    )


def test_plain_english_is_no_command_and_a_quoted_word_is_no_error():
    assert triggers_in('Just go ahead and make sure it fails on the "Settings" page, so just do it.') == {}
    assert triggers_in("Run go test and make lint, and then run just release.") == {
        "commands": ["go test", "make lint", "just release"]
    }


@pytest.mark.parametrize(
    ("fragment", "is_broad"),
    [("@shop/cli", True), ("401", True), ("src/app.py", True), ("no such file: a/b", False)],
)
def test_a_bare_package_or_file_is_a_broad_error(fragment, is_broad):
    [firing] = Happening(output=f"Exit code 1\n{fragment}").firings({"errors": [fragment]})
    assert firing.is_broad == is_broad


def test_rule_wording_is_an_instruction_and_not_a_story():
    rules = [
        "Never push to main.",
        "Prod is fragile, so always ask first",
        "don't use mocks",
        "Use uv, not pip.",
        "Never embed secrets in code.",
        "Commits must be in English.",
    ]
    facts = [
        "Never been to Rome.",
        "Ana never eats meat.",
        "Always raining here.",
        "Don't know why it failed.",
        "Don't worry, the backup ran.",
        "The bug must be in the parser.",
        "Dana must be about 40 now.",
    ]
    assert [kind_of(it) for it in rules + facts] == ["rule"] * len(rules) + ["fact"] * len(facts)


@given(st.text("ab /*.'\"`\\\n<(){}$#&|;-=[],", max_size=60))
def test_any_text_can_be_a_command_a_trigger_or_a_note(text):
    assert all(commands_in(text))
    when = {"commands": [text], "paths": [text], "errors": [text]}
    assert fires(when, command=text, path=text, result=text) in (True, False)
    assert all(triggers_in(text).values())
