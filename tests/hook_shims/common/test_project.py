import json

import pytest

from benchmarks.rig import payload
from hippo.hook_shims.common.project import locate, project_of
from hippo.hook_shims.common.remotes import normalise_remote
from tests.rig.checkouts import git, put, repository, texts


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (folder := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(folder))
    for name in ("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/Team/Shop.git",
        "https://user:secret@example.com/team/shop/",
        "git@example.com:team/shop.git",
        "ssh://git@example.com:2222/team/shop",
    ],
)
def test_every_way_to_clone_gives_one_name_with_no_credentials(url):
    assert normalise_remote(url) == "example.com/team/shop"


def test_a_folder_outside_git_is_its_own_project(tmp_path):
    assert project_of(str(tmp_path)) == str(tmp_path)


@pytest.mark.parametrize("remote", [None, "git@example.com:team/shop.git"])
def test_subfolders_worktrees_and_clones_share_a_project(shop, tmp_path, remote):
    if remote:
        git(shop, "remote", "add", "fork", "https://example.com/me/shop")
        git(shop, "remote", "add", "origin", remote)
    git(shop, "worktree", "add", tmp_path / "tree")
    git(tmp_path, "clone", shop, "clone")
    folders = [shop, shop / "src", tmp_path / "tree", tmp_path / "clone"]
    assert {project_of(str(it)) for it in folders} == {"example.com/team/shop" if remote else str(shop)}


def with_remote(folder, written):
    (folder / ".git").mkdir(parents=True, exist_ok=True)
    (folder / ".git/config").write_text(f'[core]\n\tbare = false\n[remote "origin"]\n\turl = {written}\n')
    return str(folder)


@pytest.mark.parametrize(
    ("written", "former"),
    [
        ("gh:team/shop", "gh/team/shop"),
        ("team:shop", "team/shop"),
        ("git@github-work:team/shop.git", "github-work/team/shop"),
        ("git@github.com-home:team/shop.git", "github.com-home/team/shop"),
        ("ssh://git@ssh.github.com:443/team/shop.git", "ssh.github.com/team/shop"),
        ("https://github.com/team/shop.git # moved in May", "github.com/team/shop.git # moved in may"),
        ('"git@github.com:team/shop.git"', ""),
    ],
)
def test_a_remote_is_read_as_git_and_ssh_would_read_it(tmp_path, home, written, former):
    (home / ".gitconfig").write_text('[url "git@github.com:"]\n  insteadOf = gh:\n[include]\n path = more\n')
    (home / "more").write_text('[URL "https://github.com/team/"]\r\n  InsteadOf = "team:"\r\n')
    (home / ".ssh/hosts").mkdir(parents=True)
    (home / ".ssh/config").write_text("Include hosts/*\nHost x github-work\n  HostName github.com\n")
    (home / ".ssh/hosts/a").write_text("host github.com-*\n  hostname=ssh.github.com\n")
    project, headers = locate("", with_remote(tmp_path / "shop", written))
    assert (project, headers.get("Former-Project", "")) == ("github.com/team/shop", former)


def test_azures_forms_are_one():
    urls = [
        "https://acme@dev.azure.com/acme/Store/_git/Store",
        "https://dev.azure.com/acme/_git/Store",
        "git@ssh.dev.azure.com:v3/acme/Store/Store",
        "https://acme.visualstudio.com/DefaultCollection/Store/_git/Store",
        "acme@vs-ssh.visualstudio.com:v3/acme/Store/Store",
    ]
    assert set(map(normalise_remote, urls)) == {"dev.azure.com/acme/store/_git/store"}


def test_servers_on_different_ports_are_apart():
    urls = ["https://box/a/b", "https://box:3000/a/b", "https://box:3001/a/b", "ssh://git@box:2223/a/b"]
    assert len(set(map(normalise_remote, urls))) == len(urls)


def test_a_repository_of_dotfiles_does_not_join_the_folders_of_a_home(home):
    with_remote(home, "git@example.com:me/dotfiles")
    folders = [home, home / ".config/nvim", home / "clients/a", home / "clients/b"]
    assert [project_of(str(it)) for it in folders] == [
        *["example.com/me/dotfiles"] * 2,
        *map(str, folders[2:]),
    ]


def test_memories_follow_a_name_that_has_changed(hippo, tmp_path):
    folder = with_remote(tmp_path / "shop", "ssh://git@ssh.github.com:443/team/shop.git")
    hippo.remember("The kiln's fuse is behind the shelf.", project="ssh.github.com/team/shop")
    assert "behind the shelf" in hippo.cli("recall", "kiln fuse", cwd=folder).stdout
    assert hippo.get("/api/memories")["items"][0]["project"] == "github.com/team/shop"


@pytest.mark.parametrize("is_shared", [False, True])
def test_memories_follow_a_split_only_if_they_were_all_made_there(hippo, tmp_path, is_shared):
    former, name = f"box/{is_shared}/shop".lower(), f"box:3000/{is_shared}/shop".lower()
    folder = with_remote(tmp_path / "shop", f"https://{name}")
    for cwd in [folder, *["/elsewhere"] * is_shared]:
        hippo.http.post(
            "/hooks", content=payload("SessionStart", cwd=cwd), headers={"X-Hippo-Project": former}
        )
    hippo.remember("The kiln's fuse is behind the shelf.", project=former)
    answer = json.loads(hippo.shim(payload("SessionStart", cwd=folder, source="startup")).stdout)
    assert hippo.get("/api/memories")["items"][0]["project"] == (former if is_shared else name)
    assert (f"hippo project merge {former}" in answer.get("systemMessage", "")) == is_shared


RULE = "From now on, never run `make reset`."
FILES = {"kept.md": "The glaze needs two coats.", "purged.md": "The landlord is suing the neighbours."}


@pytest.mark.parametrize("change", ["remote added", "remote renamed", "folder moved", "made a repository"])
def test_records_and_purges_follow_a_change_of_name_once(hippo, laptop, tmp_path, change):
    (folder := tmp_path / "shop").mkdir()
    if change != "made a repository":
        repository(folder, remote="git@example.com:team/store.git" if change == "remote renamed" else None)
    put(folder, {"CLAUDE.md": "Never run `make seed` twice."})
    put(laptop.memory_folder(folder), FILES)
    laptop.session(folder).prompt(RULE)
    [purged] = (it for it in hippo.get("/api/memories")["items"] if "landlord" in it["text"])
    hippo.call("DELETE", f"/api/memories/{purged['id']}", purge=True)
    held, name = texts(hippo), "example.com/team/shop"
    if change == "folder moved":
        folder = folder.rename(name := str(tmp_path / "store"))
        put(laptop.memory_folder(folder), FILES)
    else:
        git(folder, "init")
        git(folder, "remote", "set-url" if change == "remote renamed" else "add", "origin", f"https://{name}")
    session = laptop.session(folder)
    assert "make reset" in session.briefing and session.is_paused("make reset")
    assert session.shown.count("has followed") == 1
    assert texts(hippo) == texts(hippo, project=name) == held
    assert "has followed" not in laptop.session(folder).shown


def test_a_project_that_is_off_stays_off_under_a_new_name(hippo, laptop, shop):
    assert hippo.cli("project", "off", cwd=shop).returncode == 0
    git(shop, "remote", "add", "origin", "git@example.com:team/shop.git")
    laptop.session(shop).prompt(RULE)
    assert "switched off" in hippo.cli("remember", "The glaze needs two coats.", cwd=shop).stderr
    assert texts(hippo) == []


def test_another_repository_in_the_same_folder_inherits_nothing(hippo, laptop, shop):
    laptop.session(shop).prompt(RULE)
    shop.rename(shop.parent / "old")
    repository(shop, remote="git@example.com:client/other.git")
    assert "make reset" not in laptop.session(shop).briefing


def test_one_of_several_clones_that_is_given_another_remote_takes_nothing_until_told(hippo, laptop, tmp_path):
    first, second = (repository(tmp_path / it, remote="git@example.com:team/template.git") for it in "ab")
    for clone in (first, second):
        put(clone, {"CLAUDE.md": "Never run `make seed` twice."})
        put(laptop.memory_folder(clone), FILES)
        laptop.session(clone)
    held = texts(hippo)
    git(second, "remote", "set-url", "origin", "git@example.com:client/site.git")
    assert "hippo project merge example.com/team/template" in laptop.session(second).shown
    assert texts(hippo, project="example.com/team/template") == held
    assert hippo.cli("project", "merge", "example.com/team/template", cwd=second).returncode == 0
    laptop.session(first)
    assert texts(hippo) == texts(hippo, project="example.com/client/site") == held


@pytest.mark.parametrize("command", ["git -C shop push", "cd shop && git push"])
def test_a_command_in_a_repository_below_belongs_to_it(hippo, laptop, shop, command):
    hippo.remember("Pushing deploys the shop.", project=str(shop), when={"before": ["git push"]})
    hippo.remember("Fetch with the work key.", project=str(shop.parent), when={"before": ["git fetch"]})
    repository(shop.parent / "blog")
    session = laptop.session(shop.parent)
    assert not session.is_paused("git -C blog push")
    assert session.is_paused(command)
    assert session.is_paused("git -C shop fetch")


def test_a_command_meets_the_pauses_of_the_repository_where_it_runs(hippo, laptop, shop):
    blog = repository(shop.parent / "blog")
    hippo.remember("Pushing deploys the shop.", project=str(shop), when={"before": ["git push"]})
    hippo.remember("Proofread first.", project=str(blog), when={"before": ["make publish"]})
    session = laptop.session(shop)
    assert not session.is_paused("git -C ../blog push") and not session.is_paused("make publish")
    assert session.is_paused(f"cd {blog} && make publish")
    assert session.is_paused("git -C ../blog push && git push")
    assert laptop.session(shop.parent).is_paused("git -C shop push && git -C blog status")


def test_an_edit_in_a_repository_below_brings_its_notes_and_the_new_note_goes_to_it(hippo, laptop, shop):
    hippo.remember("Totals are in pence.", project=str(shop), when={"paths": ["src/cart.py"]})
    hippo.remember("Always write comments in English.", project=str(shop), kind="rule")
    put(shop, {"CLAUDE.md": "Never run `make seed` twice."})
    blog = repository(shop.parent / "blog")
    session = laptop.session(shop.parent)

    def project_of_note(text):
        return hippo.get(f"/api/memories/{session.reply(f'Note to self: {text}')}")["project"]

    assert "pence" not in session.edit("blog/src/cart.py")
    session.prompt("now the other one")
    found = session.edit("shop/src/cart.py")
    assert "pence" in found and "comments in English" in found
    assert "twice" in session.run("make -C shop seed")
    assert project_of_note("The basket is cached.") == str(shop)
    session.prompt("and what about the blog?")
    assert project_of_note("Drafts are not published.") == str(shop.parent)
    session.edit(blog / "a.txt"), session.edit(shop / "a.txt")
    assert project_of_note("Both use one font.") == str(shop.parent)
