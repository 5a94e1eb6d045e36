import pytest

from tests.rig.checkouts import Machine, commit, git, put

HANDLER = "Note to self: The legacy refund handler is gone.\nWhen: running `make refunds`"
RELEASE = """Note to self: `scripts/release.sh` needs a clean tree.
When: running `make release`; editing `scripts/release.sh`"""
WORK = {"src/cart.py": "def total():\n    return 0\n", "src/refunds.py": "def refund():\n    return 1\n"}


def said(laptop, folder, command="make refunds"):
    return laptop.session(folder).run(command)


def looks(hippo):
    return [(it["reason"], it["detail"]) for it in hippo.get("/api/looks")["items"]]


@pytest.fixture
def tree(laptop, shop):
    """A worktree on a branch of its own, where a note was written and the work was committed afterwards."""
    git(shop, "worktree", "add", "-b", "feat/refunds", folder := shop.parent / "tree")
    session = laptop.session(folder)
    session.reply(HANDLER)
    commit(folder, WORK)
    session.end()
    commit(shop, {"README.md": "Meanwhile, on main.\n"})
    return folder


def delete_branch(shop, tree):
    git(shop, "worktree", "remove", tree)
    git(shop, "branch", "-D", "feat/refunds")


def test_elsewhere_a_note_names_its_branch_under_whatever_name_that_has(laptop, shop, tree):
    assert "written on the branch feat/refunds" in said(laptop, shop)
    on_its_branch = said(laptop, tree)
    assert "handler is gone" in on_its_branch and "feat/refunds" not in on_its_branch
    git(shop, "branch", "-m", "feat/refunds", "feat/money")
    assert "written on the branch feat/money" in said(laptop, shop)


@pytest.mark.parametrize(
    ("merge", "is_deleted"),
    [("merge --no-ff", False), ("merge --squash", False), ("merge --squash", True), ("cherry-pick -n", True)],
)
def test_once_its_branch_is_merged_a_note_holds_everywhere(laptop, shop, tree, merge, is_deleted):
    if is_deleted and "squash" in merge:
        commit(tree, {"src/refunds.py": "def refund():\n    return 2\n"})  # No session sees this one.
    git(shop, *merge.split(), "feat/refunds")
    commit(shop)
    commit(shop, {"src/cart.py": "Rewritten since.\n"})
    if is_deleted:
        delete_branch(shop, tree)
    found = said(laptop, shop)
    assert "handler is gone" in found and "branch" not in found


def test_once_its_branch_is_abandoned_a_note_is_silent_until_the_user_keeps_it(hippo, laptop, shop, tree):
    laptop.session(tree).prompt("From now on, keep commit subjects short.")
    delete_branch(shop, tree)
    session = laptop.session(shop)
    assert session.run("make refunds") == ""
    session.prompt("hello")
    assert "deleted unmerged" in session.shown
    assert "commit subjects" in laptop.session(shop).briefing
    [look] = hippo.get("/api/looks", project=str(shop))["items"]
    assert hippo.cli("looks", "--keep", f"m{look['memory']['id']}").returncode == 0
    assert "handler is gone" in said(laptop, shop) and looks(hippo) == []


@pytest.mark.parametrize(("files", "expected"), [(WORK, ""), (None, "written on the branch spike")])
def test_a_branch_that_is_deleted_between_sessions_is_not_taken_for_merged(laptop, shop, files, expected):
    git(shop, "switch", "-c", "spike")
    laptop.session(shop).reply(HANDLER)
    if files:
        commit(shop, files)
    git(shop, "switch", "main")
    git(shop, "branch", "-D", "spike")
    found = said(laptop, shop)
    assert expected in found and bool(found) == bool(expected)


def test_a_clone_that_never_had_the_branch_does_not_call_it_abandoned(hippo, shop, tree, tmp_path):
    git(tmp_path, "clone", "--single-branch", shop, "clone")
    assert "written on the branch" in said(Machine(hippo, tmp_path / "desktop"), tmp_path / "clone")


def test_the_command_line_remembers_the_branch_too(hippo, shop):
    git(shop, "switch", "-c", "spike")
    hippo.cli("remember", "The legacy refund handler is gone.", cwd=shop)
    assert hippo.get("/api/memories")["items"][0]["written_on"] == "spike"


def test_a_note_says_where_its_file_has_moved_and_its_triggers_follow(hippo, laptop, shop):
    session = laptop.session(shop)
    session.reply(RELEASE)
    git(shop, "mv", "scripts", "tools")
    commit(shop)
    git(shop, "mv", "tools/release.sh", "tools/ship.sh")
    session.run("git mv tools/release.sh tools/ship.sh")
    assert "scripts/release.sh has moved to tools/ship.sh" in laptop.session(shop).edit("tools/ship.sh")
    assert looks(hippo) == [("missing", "scripts/release.sh has moved to tools/ship.sh.")]


def test_a_rule_for_a_folder_follows_it(hippo, laptop, shop):
    laptop.session(shop).prompt("From now on, in scripts/ never run `make lint`.")
    git(shop, "mv", "scripts", "tools")
    commit(shop)
    assert laptop.session(shop).is_paused("cd tools && make lint")


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_note_says_that_its_file_is_gone_for_as_long_as_it_is(hippo, laptop, shop, is_committed):
    note = hippo.remember("Run `make release` only after release.sh has passed.", project=str(shop))
    (commit if is_committed else put)(shop, {"scripts/release.sh": None})
    assert "release.sh is gone" in said(laptop, shop, "make release")
    assert looks(hippo) == [("missing", "release.sh is gone.")]
    hippo.call("POST", f"/api/looks/{note}/keep")
    assert looks(hippo) == []
    put(shop, {"scripts/release.sh": ""})
    assert "is gone" not in said(laptop, shop, "make release")


def test_a_file_that_this_checkout_never_had_is_not_gone(hippo, laptop, shop):
    put(shop, {"local/keys.json": "{}"})
    laptop.session(shop).reply("Note to self: `make release` reads local/keys.json and docs/nowhere.md.")
    git(shop, "worktree", "add", shop.parent / "tree")
    laptop.session(shop.parent / "tree")
    assert looks(hippo) == []
    put(shop, {"local/keys.json": None})
    laptop.session(shop)
    assert looks(hippo) == [("missing", "local/keys.json is gone.")]


def test_a_file_that_only_a_side_branch_removed_is_still_there_on_main(hippo, laptop, shop, tree):
    laptop.session(shop).reply(RELEASE)
    on_main = laptop.session(shop)
    commit(tree, {"scripts/release.sh": None})
    assert "is gone" in said(laptop, tree, "make release")
    found = on_main.run("make release")
    assert "clean tree" in found and "is gone" not in found


def test_a_lapsed_note_needs_a_look_and_holds_again_once_kept(hippo):
    note = hippo.remember("Skip the payment tests.", until="2025-01-03")
    hippo.remember("Skip the search tests.", until="2099-01-03")
    assert looks(hippo) == [("lapsed", "It ended on 2025-01-03.")]
    assert hippo.call("POST", f"/api/looks/{note}/keep")["until"] is None


def test_no_program_that_the_repository_names_is_run(hippo, laptop, shop, tree, tmp_path):
    laptop.session(shop).reply(RELEASE)
    commit(shop, {".gitattributes": "* diff=own filter=own merge=own\n", "scripts/release.sh": None})
    git(shop, "merge", "--squash", "feat/refunds")
    commit(shop)
    put(shop, {"git": f"#!/bin/sh\ntouch '{tmp_path}/ran'\n", "src/cart.py": "Not committed.\n"})
    (shop / "git").chmod(0o755)
    for key in ("core.fsmonitor", "core.pager", "diff.external", "diff.own.textconv", "filter.own.clean"):
        git(shop, "config", key, shop / "git")
    laptop.env["PATH"] = f".:{laptop.env['PATH']}"
    assert "branch" not in said(laptop, shop)
    assert looks(hippo) == [("missing", "scripts/release.sh is gone.")]
    assert not (tmp_path / "ran").exists()
