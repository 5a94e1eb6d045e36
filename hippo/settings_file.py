"""Read the home's small files, unchecked. Loading pydantic would take most of a command's time."""

import json
import os
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from hippo.errors import SetupError

HOST = "127.0.0.1"
PORT = 4477


def find_home() -> Path:
    return Path(os.environ.get("HIPPO_HOME") or user_data_path("hippo")).expanduser().absolute()


def read_toml(home: Path, parse: Callable[[str], Any] = tomllib.loads) -> Any:
    file = home / "hippo.toml"
    try:
        content = file.read_bytes() if file.exists() else b""
        return parse(content.decode(json.detect_encoding(content)).replace("\r\n", "\n"))
    except (OSError, ValueError) as error:
        raise SetupError(f"Cannot read {file}: {error}. Mend or remove it.") from None


def told_to_shim(home: Path) -> dict[str, str]:
    lines = _text_of(home / "shim.conf").split("\n")
    return dict(line.split("=", 1) for line in lines if "=" in line)


def stored_token(home: Path) -> str:
    return _text_of(home / "token").strip()


def local_url(host: str, port: int | str, is_secure: bool) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    return f"https://{address}" if is_secure else f"http://{address}"


def _text_of(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig") if file.exists() else ""
