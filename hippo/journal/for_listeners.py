"""For listeners: finding diaries and captures in a reply, and making a briefing."""

from hippo.core.shapes import NAMES
from hippo.journal import prompts
from hippo.journal.briefing_material import BriefingOptions, standing_of
from hippo.journal.capture import CAPTURE_CHARACTERS, TooLongError, opens_a_capture, parse_capture
from hippo.journal.diaries import analysis_and_summary, diaries_in, has_form, is_withdrawn, overtaken
from hippo.journal.waking import waking
from hippo.store.episodes import Fields

__all__ = [
    "CAPTURE_CHARACTERS",
    "NAMES",
    "BriefingOptions",
    "Fields",
    "TooLongError",
    "analysis_and_summary",
    "diaries_in",
    "has_form",
    "is_withdrawn",
    "opens_a_capture",
    "overtaken",
    "parse_capture",
    "prompts",
    "standing_of",
    "waking",
]
