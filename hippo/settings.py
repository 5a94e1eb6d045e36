"""Settings: HIPPO_* variables first, then hippo.toml, then the defaults."""

import json
import shlex
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError
from pydantic_settings import BaseSettings, NoDecode, PydanticBaseSettingsSource, SettingsConfigDict

from hippo import limits
from hippo.errors import SetupError
from hippo.files import write_atomically
from hippo.settings_file import HOST, PORT, find_home, local_url, read_toml


def _as_command(written: object) -> object:
    """A list, or one line as a shell would split it. In a variable, a list is JSON."""
    if not isinstance(written, str):
        return written
    return json.loads(written) if written.startswith("[") else shlex.split(written)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="HIPPO_", env_ignore_empty=True, extra="forbid", hide_input_in_errors=True
    )

    home: Path
    database_url: str | None = None

    host: str = HOST
    port: int = Field(default=PORT, ge=1, le=65535)
    allowed_hosts: list[str] = []
    tls_certificate: Path | None = None
    tls_key: Path | None = None
    trusted_network: bool = False

    url: str | None = None
    token: str | None = None
    ca_certificate: Path | None = None

    scope: Literal["project", "all"] = "project"
    max_memories: int = Field(default=3, ge=0, le=50)
    max_tool_memories: int = Field(default=3, ge=0, le=50)
    max_characters: int = Field(default=1500, ge=300, le=limits.CONTEXT_CHARACTERS)
    max_answer_characters: int = Field(default=4000, ge=300, le=limits.CONTEXT_CHARACTERS)
    deadline: float = Field(default=1.0, ge=0.1, le=30)
    follow_claude_memory: bool = True
    follow_instructions: bool = True
    announce: bool = False
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    learn_daily: bool = False
    learn_daily_tokens: int = Field(default=150_000, ge=1000)
    learn_seconds: float = Field(default=1200, gt=0)
    learn_command: Annotated[list[str], NoDecode, BeforeValidator(_as_command)] = []
    backups_kept: int = Field(default=7, ge=0)

    listeners: dict[str, dict[str, Any]] = {}

    @classmethod
    def settings_customise_sources(cls, *_: Any, **sources: Any) -> tuple[PydanticBaseSettingsSource, ...]:
        return sources["env_settings"], sources["init_settings"]

    @property
    def file(self) -> Path:
        return self.home / "hippo.toml"

    @property
    def local_url(self) -> str:
        return local_url(self.host, self.port, bool(self.tls_certificate))

    @property
    def daemon_url(self) -> str:
        return (self.url or self.local_url).rstrip("/")


def load_settings(home: Path | None = None) -> Settings:
    home = home or find_home()
    file = home / "hippo.toml"
    try:
        written = _lower_case(read_toml(home))
        settings = Settings(**{**written, "home": home})
    except ValidationError as error:
        raise SetupError(f"Bad setting in {file} or a HIPPO_* variable: {describe(error)}") from None
    except (OSError, ValueError) as error:
        raise SetupError(f"Cannot read {file}: {error}. Mend or remove it.") from None
    # HIPPO_URL beside a matching HIPPO_PORT names this machine's own daemon, not a remote one.
    is_own = "port" in settings.model_fields_set and settings.daemon_url == settings.local_url
    return settings.model_copy(update={"home": home, "url": None if is_own else settings.url})


def save_setting(settings: Settings, path: tuple[str, ...], value: object) -> None:
    """Set one value in hippo.toml (None removes it), keeping the user's comments and layout."""
    import tomlkit

    document = read_toml(settings.home, tomlkit.parse)
    table: Any = document
    for depth, name in enumerate(path[:-1], start=2):
        table = table.setdefault(_as_written(name, table), tomlkit.table(is_super_table=depth < len(path)))
    if value is None:
        table.pop(_as_written(path[-1], table), None)
    else:
        table[_as_written(path[-1], table)] = value
    write_atomically(settings.file, tomlkit.dumps(document))


def describe(error: ValidationError) -> str:
    return "; ".join(
        f"{'.'.join(map(str, fault['loc']))}: "
        + ("unknown name" if fault["type"] == "extra_forbidden" else fault["msg"])
        for fault in error.errors()
    )


def _lower_case(table: Any, levels: int = 3) -> Any:
    """The names down to a listener's options. What an option holds stays as written."""
    if not levels or not isinstance(table, dict):
        return table
    return {name.lower(): _lower_case(value, levels - 1) for name, value in table.items()}


def _as_written(name: str, table: dict[str, Any]) -> str:
    return next((written for written in table if written.lower() == name.lower()), name)
