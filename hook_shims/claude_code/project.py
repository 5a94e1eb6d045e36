"""Which project a folder belongs to. Reads git's files itself: running git would double the hook's time."""

from posix import stat


def project_of(folder: str) -> str:
    return repository_of(folder) or folder


def repository_of(folder: str) -> str:
    """The git remote, else the main worktree's root. Empty outside git."""
    root = folder.rstrip("/")
    while root:
        try:
            is_folder = stat(f"{root}/.git").st_mode & 0o40000
        except (OSError, ValueError):
            root = root.rpartition("/")[0]
            continue
        git = f"{root}/.git" if is_folder else _shared_git_folder(root)
        return _remote(read(f"{git}/config")) or (git[:-5] if git.endswith("/.git") else git or root)
    return ""


def normalise_remote(url: str) -> str:
    """One spelling for every way to clone a repository, with no credentials: host/owner/name."""
    scheme, has_scheme, rest = url.strip().partition("://")
    if not has_scheme:
        rest = scheme
    if scheme == "file" or rest.startswith(("/", ".", "~")):
        return rest.rstrip("/").removesuffix("/.git")
    rest = rest.rpartition("@")[2].partition("?")[0]
    host, _, path = rest.partition("/" if has_scheme or ":" not in rest else ":")
    return f"{host.partition(':')[0]}/{path.strip('/')}".lower().removesuffix(".git")


def read(path: str) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read().decode(errors="replace").lstrip("\ufeff")
    except OSError:
        return ""


def _shared_git_folder(root: str) -> str:
    from os.path import join, realpath

    own = read(f"{root}/.git").partition("gitdir:")[2].strip()
    return own and realpath(join(root, own, read(join(root, own, "commondir")).strip()))


def _remote(config: str) -> str:
    urls: dict[str, str] = {}
    section = ""
    for line in config.splitlines():
        line = line.strip()
        if line.startswith("["):
            section = line
        elif section.lower().startswith("[remote "):
            name, _, value = line.partition("=")
            if name.strip().lower() == "url":
                urls.setdefault(section[8:].strip('"] '), value.strip().strip('"'))
    url = urls.get("origin") or next(iter(urls.values()), "")
    if url.startswith(("/", "file://")):
        # A clone of a local repository belongs wherever that repository does.
        local = normalise_remote(url)
        upstream = read(f"{local}/.git/config")
        return (upstream.count("url = /") == 0 and "file://" not in upstream and _remote(upstream)) or local
    return "" if url.startswith(".") else url and normalise_remote(url)
