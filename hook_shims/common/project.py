"""Which project a folder belongs to. Reads git's files itself: running git would double the hook's time."""

import posix

from . import read, remove, setting, write

# Where a server's SSH is usually found. Its HTTPS clones name no port, and are the same repository.
_USUAL_PORTS = ("", "22", "80", "443", "2222", "7999", "9418", "29418")
_SSH_HOSTS = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}


def project_of(folder: str) -> str:
    return names_of(folder)[0]


def names_of(folder: str, launched_in: str = "") -> "tuple[str, str]":
    """The project, and the name that an earlier Hippo gave it if that was another."""
    # Claude's `cd` into a subfolder or a submodule must not change the project.
    if launched_in and folder.startswith(f"{launched_in}/"):
        outer = _repository_of(launched_in)
        name, former = outer if outer[0] else _repository_of(folder)
        name = name or launched_in
    else:
        name, former = _repository_of(folder)
        name = name or folder
    return name, "" if former == name else former


def whereabouts(home: str, folder: str) -> "tuple[str, str]":
    """A hook's `names_of`. The MCP server never leaves the first folder, so it is told where Claude went."""
    launched_in = setting("CLAUDE_PROJECT_DIR").rstrip("/")
    names = names_of(folder, launched_in)
    if launched_in:
        has_left = folder != launched_in and names[0] != project_of(launched_in)
        if has_left and names[0] != gone_to(home, launched_in):
            write(_note_for(home, launched_in), names[0])
        elif not has_left:
            remove(_note_for(home, launched_in))
    return names


def gone_to(home: str, launched_in: str) -> str:
    """The project that a session which began there is in now, if it is another."""
    return read(_note_for(home, launched_in))


def normalise_remote(url: str) -> str:
    """One spelling for every way to clone a repository, with no credentials: host/owner/name."""
    host, port, path, by_ssh = _parts(url)
    if not host:
        return path
    host = (by_ssh and _behind_alias(host)) or host
    host = _SSH_HOSTS.get(host, host)
    if host in ("ssh.dev.azure.com", "vs-ssh.visualstudio.com"):
        owner, _, name = path.removeprefix("v3/").rpartition("/")
        host, path = "dev.azure.com", f"{owner}/_git/{name}"
    elif host.endswith(".visualstudio.com"):
        host, path = "dev.azure.com", f"{host.partition('.')[0]}/{path.removeprefix('defaultcollection/')}"
    if host == "dev.azure.com" and path.split("/")[1:2] == ["_git"]:
        # A repository that is named after its project may leave the project out.
        path = path.replace("/_git/", f"/{path.rpartition('/')[2]}/_git/")
    return f"{host}/{path}" if port in _USUAL_PORTS else f"{host}:{port}/{path}"


def _note_for(home: str, launched_in: str) -> str:
    digest = int.from_bytes(launched_in.encode(errors="replace"), "big") % (2**61 - 1)
    return f"{home}/gone-to-{digest:x}"


def root_of(folder: str) -> str:
    """The top of the checkout in which the session began."""
    folder = setting("CLAUDE_PROJECT_DIR").rstrip("/") or folder
    return _checkout_of(folder)[0] or folder


def _checkout_of(folder: str) -> "tuple[str, bool]":
    """Its top, and whether the `.git` there is a folder."""
    root = folder.rstrip("/")
    while root:
        try:
            return root, bool(posix.stat(f"{root}/.git").st_mode & 0o40000)
        except (OSError, ValueError):
            root = root.rpartition("/")[0]
    return "", False


def _repository_of(folder: str) -> "tuple[str, str]":
    """The git remote, else the main worktree's root, and its former name. Empty outside git."""
    root, is_folder = _checkout_of(folder)
    if not root:
        return "", ""
    git = f"{root}/.git" if is_folder else _shared_git_folder(root)
    place = git[:-5] if git.endswith("/.git") else git or root
    name, former = _remote(read(f"{git}/config"))
    # A repository of dotfiles does not make one project of all the work in the home folder.
    is_beside_dotfiles = folder[len(root) + 1 : len(root) + 2] not in ("", ".") and _is_home(root)
    return "" if is_beside_dotfiles else name or place, former or place


def _is_home(folder: str) -> bool:
    try:
        return posix.stat(folder)[1:3] == posix.stat(setting("HOME"))[1:3]
    except OSError:
        return False


def _shared_git_folder(root: str) -> str:
    """By hand, unless a link is on the way: importing `os` would slow every hook in a worktree."""
    own = read(f"{root}/.git").partition("gitdir:")[2].strip()
    own = own and (own if own.startswith("/") else f"{root}/{own}")
    common = own and read(f"{own}/commondir").strip()
    whole, path = common if common.startswith("/") else f"{own}/{common}", ""
    for part in whole.split("/") if own else ():
        path = path.rpartition("/")[0] if part == ".." else path if part in ("", ".") else f"{path}/{part}"
        try:
            posix.readlink(path)
        except (OSError, ValueError):
            continue
        from os.path import realpath

        return realpath(whole)
    return path


def _remote(config: str) -> "tuple[str, str]":
    urls: dict[str, str] = {}
    for remote, written in _entries(config, "remote", "url"):
        urls.setdefault(remote, written)
    written = urls.get("origin") or next(iter(urls.values()), "")
    url = _rewritten(_value(written), config)
    if url.startswith(("/", "file://")):
        # A clone of a local repository belongs wherever that repository does.
        local = normalise_remote(url)
        upstream = read(f"{local}/.git/config")
        names = _remote(upstream) if "url = /" not in upstream and "file://" not in upstream else ("", "")
        name, former = names[0] or local, names[1] or local
        if url == written:
            return name, former
    else:
        name = "" if url.startswith(".") else url and normalise_remote(url)
    host, _, path, _ = _parts(written.strip('"'))
    return name, f"{host}/{path}" if host else "" if path.startswith(".") else path


def _parts(url: str) -> "tuple[str, str, str, bool]":
    """Host, port, path, and whether it is reached by SSH. A local path has no host."""
    scheme, has_scheme, rest = url.strip().partition("://")
    if not has_scheme:
        rest = scheme
    if scheme == "file" or rest.startswith(("/", ".", "~")):
        return "", "", rest.rstrip("/").removesuffix("/.git"), False
    rest = rest.rpartition("@")[2].partition("?")[0].lower()
    authority, _, path = rest.partition("/" if has_scheme or ":" not in rest else ":")
    host, _, port = authority.partition(":")
    return host, port, path.strip("/").removesuffix(".git"), "ssh" in scheme or not has_scheme


def _rewritten(url: str, config: str) -> str:
    """By the longest `insteadOf` that it begins with, as git does."""
    home, best = setting("HOME"), ("", "")
    shared = [f"{setting('XDG_CONFIG_HOME') or f'{home}/.config'}/git/config", f"{home}/.gitconfig"]
    files = [setting("GIT_CONFIG_GLOBAL")] if setting("GIT_CONFIG_GLOBAL") else shared
    configs = [config]
    for file in files if url else ():
        configs.append(text := read(file))
        for _, path in _entries(text, "include", "path"):
            configs.append(read(_beside(file, _value(path))))
    for text in configs:
        for base, written in _entries(text, "url", "insteadof"):
            if url.startswith(start := _value(written)) and len(start) > len(best[1]):
                best = base, start
    return best[0] + url[len(best[1]) :]


def _beside(file: str, path: str) -> str:
    if path.startswith("~/"):
        return setting("HOME") + path[1:]
    return path if path.startswith("/") else f"{file.rpartition('/')[0]}/{path}"


def _entries(config: str, section: str, key: str) -> "list[tuple[str, str]]":
    """The subsection and the value, as written, of each such key in a git configuration."""
    found, heading = [], ""
    for line in config.splitlines() if f"[{section}" in config.lower() else ():
        if (line := line.strip()).startswith("["):
            heading, _, line = line[1:].partition("]")
        name, _, value = line.partition("=")
        if name.strip().lower() == key and heading.partition(" ")[0].lower() == section:
            found.append((heading.partition(" ")[2].strip('" '), value.strip()))
    return found


def _value(written: str) -> str:
    if written.startswith('"'):
        return written[1:].partition('"')[0]
    return written.partition("#")[0].partition(";")[0].strip()


def _behind_alias(host: str) -> str:
    """Its `HostName` in ssh's configuration. A real name is kept rather than an address."""
    config, applies = f"{setting('HOME')}/.ssh/config", False
    lines = read(config).splitlines()[::-1]
    includes = 20
    while lines:
        key, *values = lines.pop().replace("=", " ").replace('"', "").split() or [""]
        if (key := key.lower()) in ("host", "match"):
            applies = key == "host" and any(_fits(host, it.lower()) for it in values)
        elif key == "include" and (includes := includes - 1) > 0:
            for file in (it for path in values for it in _matching(_beside(config, path))):
                lines += read(file).splitlines()[::-1]
        elif key == "hostname" and applies and values:
            name = values[0].lower().replace("%h", host)
            return "" if "." in host and (name.replace(".", "").isdecimal() or ":" in name) else name
    return ""


def _matching(pattern: str) -> "list[str]":
    folder, _, name = pattern.rpartition("/")
    try:
        return [f"{folder}/{it}" for it in sorted(posix.listdir(folder)) if _fits(it, name)]
    except OSError:
        return []


def _fits(name: str, pattern: str) -> bool:
    start, star, end = pattern.partition("*")
    return name.startswith(start) and name.endswith(end) if star else name == pattern
