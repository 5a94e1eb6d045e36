"""Whether a reply must say that part of what was sent was not stored."""

from collections.abc import Sequence

from pydantic import BaseModel

from hippo.text import loses_a_secret


def has_secret(body: BaseModel, also: Sequence[str] = ()) -> bool:
    return loses_a_secret([body.model_dump(exclude={"project", "based_on"}), *also])


def redaction_of(fields: object) -> dict[str, bool]:
    """To add to an episode's fields."""
    return {"redacted": True} if loses_a_secret(fields) else {}
