import json
import subprocess

import pytest

from benchmarks.rig import payload
from hippo.hook_shims.common.project import locate, project_of
from hippo.hook_shims.common.remotes import normalise_remote


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (folder := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(folder))
    for name in ("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def repository(tmp_path):
    (folder := tmp_path / "my shop" / "src").mkdir(parents=True)
    git(folder.parent, "init")
    git(folder.parent, "commit", "--allow-empty", "-m", "first")
    return folder.parent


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
def test_subfolders_worktrees_and_clones_share_a_project(repository, tmp_path, remote):
    if remote:
        git(repository, "remote", "add", "fork", "https://example.com/me/shop")
        git(repository, "remote", "add", "origin", remote)
    git(repository, "worktree", "add", tmp_path / "tree")
    git(tmp_path, "clone", repository, "clone")
    folders = [repository, repository / "src", tmp_path / "tree", tmp_path / "clone"]
    assert {project_of(str(it)) for it in folders} == {"example.com/team/shop" if remote else str(repository)}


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
