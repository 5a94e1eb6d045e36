"""Find the models in the cache, and fetch what is missing."""

import hashlib
import re
from pathlib import Path

from hippo.host.cache import cache_dir, fetch_in_child
from hippo.recall.model.files import NAMES_MODEL, ModelFiles
from hippo.settings import Settings

# Raise it when a prepared folder must hold something new.
LAYOUT = 2


def missing_models(settings: Settings) -> list[str]:
    return [name for name in (_embedding_name(settings), NAMES_MODEL) if not _folder_of(name).is_dir()]


def ensure_models(settings: Settings) -> ModelFiles:
    """Instant and offline when all is cached."""
    for name in missing_models(settings):
        fetch_in_child("hippo.host.model_fetch", _folder_of(name), name)
    name, gate = _embedding_name(settings), settings.home / "gate.json"
    return ModelFiles(name, _folder_of(name), _folder_of(NAMES_MODEL), gate if gate.exists() else None)


def _embedding_name(settings: Settings) -> str:
    name = settings.embedding_model.strip()
    if name.startswith(("/", "~", ".")):
        return str((settings.home / Path(name).expanduser()).resolve())
    return name


def _folder_of(name: str) -> Path:
    """It appears in one rename, so a folder that exists is complete."""
    label = re.sub(r"[^\w.]+", "-", Path(name).name)[:60]
    digest = hashlib.sha256(f"{LAYOUT} {name}".encode()).hexdigest()
    return cache_dir() / "models" / f"{label}-{digest[:8]}"
