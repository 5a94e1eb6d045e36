"""Where models and programs live: outside HIPPO_HOME, so a new home starts at once."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_dir() -> Path:
    return Path(os.environ.get("HIPPO_CACHE") or user_cache_path("hippo")).expanduser().absolute()
