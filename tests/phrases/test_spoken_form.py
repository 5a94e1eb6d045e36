import pytest
from hypothesis import given
from hypothesis import strategies as st

from hippo import limits
from hippo.phrases.deeds import Note, Reminder, deeds_in
from hippo.phrases.triggers import tidied
from tests.rig.spool import contents

TEXT = "The kiln log is rebuilt nightly."
WHEN = {"commands": ["make kiln"], "paths": ["kiln/**"]}


def note(said):
    [found] = deeds_in(said)
    return found


@pytest.mark.parametrize(
    ("opening", "kind", "everywhere"),
    [
        ("Note to self:", None, False),
        ("Note to self (rule):", "rule", False),
        ("Note to self(fix):", "fix", False),
        ("Note to self [Fact]:", "fact", False),
        ("Note to self (rule, everywhere):", "rule", True),
        ("Note to self (everywhere/fix):", "fix", True),
        ("Note to self (everywhere) (rule):", "rule", True),
        ("Note to self (global rule):", "rule", True),
        ("Note to self (kind: fix):", "fix", False),
        ("Note to self (rule, not everywhere):", "rule", False),
        ("Note to self (gotcha):", None, False),
        ("**Note to self (rule):**", "rule", False),
        ("**Note to self** *(rule)*:", "rule", False),
        ("**Note to self** `(fix)` —", "fix", False),
        ("- **Note to self:** (rule, everywhere)", "rule", True),
        ("Note to self (rule): [everywhere]", "rule", True),
        ("Note to self: **Rule:**", "rule", False),
        ("Note to self, rule:", "rule", False),
        ("Note to self - fix:", "fix", False),
        ("Note to self (rule)", "rule", False),
        ("(rule) Note to self:", "rule", False),
        ("### Note to self (fix)\n", "fix", False),
    ],
)
def test_the_kind_and_reach_are_read_wherever_they_stand(opening, kind, everywhere):
    assert note(f"{opening} {TEXT}") == Note(TEXT, everywhere, kind)


@pytest.mark.parametrize(
    "text", ["fix the kiln", "rule out the flue", "[fix](http://x.test) it", "global state"]
)
def test_a_note_that_begins_with_such_a_word_keeps_it(text):
    assert note(f"Note to self: {text}") == Note(text)


@pytest.mark.parametrize(
    "triggers",
    [
        "\nWhen: running `make kiln`; editing `kiln/**`",
        "\r\nWhen: running `make kiln`; editing `kiln/**`.\r\n",
        "\n\nWhen: `make kiln`, `kiln/**`\n\nAnything else?",
        "\n    when: run `make kiln` or touch `kiln/**`",
        "\n**When:** running `make kiln`; in `kiln/**`\nThat is all.",
        "\n**When**: **running** `make kiln`; editing kiln/**",
        "\n*When: running `make kiln`; editing `kiln/**`*",
        "\n- When: running make kiln, editing kiln/**\n- Something else",
        "\n  - **Triggers:** running “make kiln” | “kiln/**”",
        "\nWhen - before running `make kiln`; working in `kiln/**`",
        "\nWhen:\n- running `make kiln`\n- editing `kiln/**`\n\n- Something else",
        "\nWhen:\n\n1. `make kiln`\n2. `kiln/**`",
        "\nWhen:\nrunning `make kiln`\nediting `kiln/**`",
        "\nWhen: running `make kiln`;\nediting `kiln/**`",
        "\nWhen: running `make kiln`\n      editing `kiln/**`",
        "\nWhen: running `make kiln`\nWhen: editing `kiln/**`",
        "\nWhen: commands: `make kiln`\nPaths: `kiln/**`",
        " When: running `make kiln`; editing `kiln/**`",
        " (When: running `make kiln`; editing `kiln/**`)",
        " — **When:** running `make kiln`; editing `kiln/**`",
        " When:\n- `make kiln`\n- `kiln/**`",
    ],
)
def test_triggers_are_read_however_they_are_laid_out_live_or_spooled(triggers):
    payload = {"last_assistant_message": f"Done.\n\nNote to self (fix): {TEXT}{triggers}"}
    assert note(payload["last_assistant_message"]) == Note(TEXT, kind="fix", when=WHEN)
    assert contents(payload).asks_to_store
    assert contents(payload).for_spool(with_words=True).items() >= payload.items()


@pytest.mark.parametrize(
    ("line", "when"),
    [
        ("Before: `git push`", {"before": ["git push"]}),
        ("Before: git push, git tag", {"before": ["git push", "git tag"]}),
        ("Before running: `kilnctl fire` or `rm -rf`", {"before": ["kilnctl fire", "rm -rf"]}),
        ("Before: shipping a release", {"cues": ["shipping a release"]}),
        ("Before: editing `a.toml`", {"paths": ["a.toml"]}),
        ("When: deploys. Before: `./deploy.sh`", {"cues": ["deploys"], "before": ["./deploy.sh"]}),
        ("When: before `git push` to main", {"commands": ["git push"]}),
        ("When: running `a; b`, `c` or `d`", {"commands": ["a; b", "c", "d"]}),
        ("When: running terraform apply on staging", {"commands": ["terraform apply"]}),
        ("When: editing `Makefile` or `migrations`", {"paths": ["Makefile", "migrations"]}),
        ("When: touching anything under src/ui/", {"paths": ["src/ui/"]}),
        ("When: *.sql, .env", {"paths": ["*.sql", ".env"]}),
        ('When: seeing "No cone; sorry" or “too hot”', {"errors": ["No cone; sorry", "too hot"]}),
        ("When: error 'kiln isn't lit'", {"errors": ["kiln isn't lit"]}),
        ("When: seeing Cannot find module", {"errors": ["Cannot find module"]}),
        ("When: `ECONNRESET`, `KeyError: 'x'`", {"errors": ["ECONNRESET", "KeyError: 'x'"]}),
        ("When: `permission denied`", {"errors": ["permission denied"]}),
        ('When: `pytest` fails with "no tests ran"', {"commands": ["pytest"], "errors": ["no tests ran"]}),
        (
            "When: running `tsc`, or it is slow or flaky",
            {"commands": ["tsc"], "cues": ["it is slow or flaky"]},
        ),
        ("When: it fires here, but not in CI", {"cues": ["it fires here, but not in CI"]}),
        (
            "When: running the tests; running migrations",
            {"cues": ["running the tests", "running migrations"]},
        ),
        ("When: seeing stale data; CI/CD", {"cues": ["seeing stale data", "CI/CD"]}),
        ("When: docker networking problems", {"cues": ["docker networking problems"]}),
        ('When: the user says "ship it"', {"cues": ['the user says "ship it"']}),
        ("When: changing `useKiln`", {"cues": ["changing `useKiln`"]}),
        ("When: run only the slow suite", {"cues": ["run only the slow suite"]}),
        ("When: command hangs at start", {"cues": ["command hangs at start"]}),
        ("When: `lock was not released`", {"errors": ["lock was not released"]}),
        ("When: n/a", {}),
    ],
)
def test_each_item_is_sorted_by_its_verb_or_its_shape(line, when):
    assert note(f"Note to self: {TEXT}\n{line}") == Note(TEXT, when=when)


@pytest.mark.parametrize(
    "below",
    [
        "When `make kiln` ends, tell me.",
        "Before you go, run `make kiln`.",
        "When-clauses are odd.",
        "\nThe party is on.\nWhen: after work",
        "Before: `slow()`\nAfter: `fast()`",
        "```\nWhen: `make kiln`\n```",
    ],
)
def test_other_lines_below_a_note_are_no_triggers(below):
    assert note(f"Note to self: {TEXT}\n{below}") == Note(TEXT)


@pytest.mark.parametrize(
    "text",
    [
        "it breaks when: the flue is cold",
        "Dentist. When: Friday at 3",
        "Firing is faster. Before: 120 ms",
        "The key is `When: x`. When it is missing, add it",
        "When: is a YAML key",
    ],
)
def test_a_note_keeps_a_when_that_is_part_of_what_it_says(text):
    assert note(f"Note to self: {text}") == Note(text)


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("It is stale.\nPass --force.\nWhen: `tsc`", "It is stale.\nPass --force."),
        ("Run:\n```sh\nmake\n```\nWhen: `tsc`", "Run:\nmake"),
        ("\n- one\n  When: `tsc`\n- two", "- one\n- two"),
        ("\n\nIt is stale.\n\nWhen: `tsc`", "It is stale."),
        ("\nWhen: `tsc`\nIt is stale.", "It is stale."),
        ("\nWhen: `tsc`", "When: `tsc`"),
    ],
)
def test_no_words_of_a_note_are_lost_to_its_triggers(written, text):
    assert note(f"Note to self: {written}") == Note(text, when={"commands": ["tsc"]})


def test_triggers_belong_to_the_note_above_them():
    said = "Note to self: a\nBefore: `rm`\n\nNote to self: b\nNote to self: c\nWhen: `ls`\nRemind me to go"
    assert list(deeds_in(said)) == [
        Note("a", when={"before": ["rm"]}),
        Note("b"),
        Note("c", when={"commands": ["ls"]}),
        Reminder("go"),
    ]


def test_past_a_limit_the_first_triggers_are_kept():
    commands = [f"job{number}" for number in range(limits.TRIGGERS + 1)]
    found = note(
        f"Note to self: {TEXT}\nWhen: running {', '.join(f'`{it}`' for it in commands)}; {'z' * 999}"
    )
    when = {"commands": commands[:-1], "cues": ["z" * limits.TRIGGER_CHARACTERS]}
    assert found == Note(TEXT, when=when, has_all_triggers=False)


PIECES = [
    "When:",
    "Before:",
    "\n",
    " ",
    "`",
    '"',
    "'",
    ";",
    ", ",
    "- ",
    "*",
    "(",
    "running ",
    "in ",
    "a",
    "/",
    ".",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_triggers_get_a_note_refused(triggers):
    found = note(f"Note to self: {TEXT}\nWhen: {triggers}")
    assert found.text.startswith(TEXT)
    assert tidied(found.when) == found.when


@pytest.mark.parametrize(
    ("line", "when"),
    [
        ("Before: git push origin main", {"before": ["git push origin main"]}),
        ("Before: git push to main", {"before": ["git push"]}),
        ("Before: any `git push` to `main`", {"before": ["git push"]}),
        ("When: you see ECONNREFUSED on port 5432", {"errors": ["ECONNREFUSED"]}),
        ("When: seeing a ModuleNotFoundError", {"errors": ["ModuleNotFoundError"]}),
        ("When: `npm ci` fails with ERESOLVE", {"commands": ["npm ci"], "errors": ["ERESOLVE"]}),
        ("When: adding a migration under db/migrate/", {"paths": ["db/migrate/"]}),
        ("When: running `npm run build` (not `npm run dev`)", {"commands": ["npm run build"]}),
        ("When: editing any file in src/api except `src/api/gen.ts`", {"paths": ["src/api"]}),
        ("When running `make kiln`", {"commands": ["make kiln"]}),
        ("When running `make kiln`, I saw it too.", {}),
    ],
)
def test_a_trigger_is_found_within_a_models_own_wording(line, when):
    found = note(f"Note to self: {TEXT}\n{line}")
    assert (found.text, {name: it for name, it in found.when.items() if name != "cues"}) == (TEXT, when)


def test_a_paragraph_of_reasons_is_part_of_the_note():
    found = note(
        f"Note to self (fact, not a rule): {TEXT}\n\n**Why:** it drifts.\n\nWhen: running `make kiln`"
    )
    assert found == Note(f"{TEXT}\n\n**Why:** it drifts.", False, "fact", {"commands": ["make kiln"]})
