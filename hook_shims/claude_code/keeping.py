from ..common.keeping import LONG_TEXT, Contents
from . import SHIM

__all__ = ["LONG_TEXT"]


def must_be_stored(payload: dict[str, object]) -> bool:
    return Contents(SHIM, payload).asks_to_store


def for_spool(payload: dict[str, object], *, with_words: bool) -> dict[str, object]:
    return Contents(SHIM, payload).for_spool(with_words=with_words)


def trimmed(payload: dict[str, object]) -> bytes:
    return Contents(SHIM, payload).trimmed()
