"""A repository's name, from its remote as git and ssh would read it."""

import posix

from . import read, setting

TRUNKS = ("main", "master", "trunk", "develop")
"""Branches that others are merged into."""
# Where a server's SSH is usually found. Its HTTPS clones name no port, and are the same repository.
_USUAL_PORTS = ("", "22", "80", "443", "2222", "7999", "9418", "29418")
_SSH_HOSTS = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}
_MOST_INCLUDES = 20


def remote_names(config: str) -> "tuple[str, str]":
    """From a git configuration: the project's name, and the one under which the first release filed it."""
    urls: dict[str, str] = {}
    for remote, written in _entries(config, "remote", "url"):
        urls.setdefault(remote, written)
    written = urls.get("origin") or next(iter(urls.values()), "")
    if not written:
        return "", ""
    url = _rewritten(_value(written), config)
    name = "" if url.startswith(".") else normalise_remote(url)
    if url.startswith(("/", "file://")):
        # A clone of a local repository belongs wherever that repository does.
        upstream = read(f"{name}/.git/config")
        if "url = /" in upstream or "file://" in upstream:
            upstream = ""
        upstream_name, upstream_former = remote_names(upstream)
        if url == written:
            return upstream_name or name, upstream_former or name
        name = upstream_name or name
    host, _, path, _ = _parts(written.strip('"'))
    if host:
        return name, f"{host}/{path}"
    return name, "" if path.startswith(".") else path


def normalise_remote(url: str) -> str:
    """One spelling for every way to clone a repository, with no credentials: host/owner/name."""
    host, port, path, by_ssh = _parts(url)
    if not host:
        return path
    if by_ssh:
        host = _behind_alias(host) or host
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
    home = setting("HOME")
    files = [f"{setting('XDG_CONFIG_HOME') or f'{home}/.config'}/git/config", f"{home}/.gitconfig"]
    if setting("GIT_CONFIG_GLOBAL"):
        files = [setting("GIT_CONFIG_GLOBAL")]
    configs = [config]
    for file in files:
        text = read(file)
        configs.append(text)
        for _, path in _entries(text, "include", "path"):
            configs.append(read(_beside(file, _value(path))))
    longest = replacement = ""
    for text in configs:
        for base, written in _entries(text, "url", "insteadof"):
            start = _value(written)
            if url.startswith(start) and len(start) > len(longest):
                longest, replacement = start, base
    return replacement + url[len(longest) :]


def _beside(file: str, path: str) -> str:
    if path.startswith("~/"):
        return setting("HOME") + path[1:]
    return path if path.startswith("/") else f"{file.rpartition('/')[0]}/{path}"


def _entries(config: str, section: str, key: str) -> "list[tuple[str, str]]":
    """The subsection and the value, as written, of each such key in a git configuration."""
    if f"[{section}" not in config.lower():
        return []
    found, heading = [], ""
    for line in map(str.strip, config.splitlines()):
        if line.startswith("["):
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
    config = f"{setting('HOME')}/.ssh/config"
    lines = read(config).splitlines()[::-1]
    applies, includes = False, 0
    while lines:
        key, *values = lines.pop().replace("=", " ").replace('"', "").split() or [""]
        key = key.lower()
        if key in ("host", "match"):
            applies = key == "host" and any(_fits(host, pattern.lower()) for pattern in values)
        elif key == "include" and includes < _MOST_INCLUDES:
            includes += 1
            for file in (file for path in values for file in _matching(_beside(config, path))):
                lines += read(file).splitlines()[::-1]
        elif key == "hostname" and applies and values:
            name = values[0].lower().replace("%h", host)
            is_address = name.replace(".", "").isdecimal() or ":" in name
            return "" if is_address and "." in host else name
    return ""


def _matching(pattern: str) -> "list[str]":
    folder, _, wanted = pattern.rpartition("/")
    try:
        return [f"{folder}/{name}" for name in sorted(posix.listdir(folder)) if _fits(name, wanted)]
    except OSError:
        return []


def _fits(name: str, pattern: str) -> bool:
    start, star, end = pattern.partition("*")
    return name.startswith(start) and name.endswith(end) if star else name == pattern
