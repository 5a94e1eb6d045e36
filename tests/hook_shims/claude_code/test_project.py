import subprocess

import pytest

from hippo.shim import normalise_remote, project_of


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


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
