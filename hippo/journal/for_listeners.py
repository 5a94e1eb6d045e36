"""All that a listener may import of the journal."""

from hippo.core.likeness import quoted_in as quoted_in
from hippo.core.shapes import NAMES as NAMES
from hippo.core.shapes import diary_body as diary_body
from hippo.journal import automatic_diary as automatic_diary
from hippo.journal import in_play as in_play
from hippo.journal import lessons as lessons
from hippo.journal import prompts as prompts
from hippo.journal import turns as turns
from hippo.journal.briefing_material import BriefingOptions as BriefingOptions
from hippo.journal.briefing_material import standing_of as standing_of
from hippo.journal.capture import CAPTURE_CHARACTERS as CAPTURE_CHARACTERS
from hippo.journal.capture import TooLongError as TooLongError
from hippo.journal.capture import opens_a_capture as opens_a_capture
from hippo.journal.capture import parse_capture as parse_capture
from hippo.journal.diaries import analysis_and_summary as analysis_and_summary
from hippo.journal.diaries import diaries_in as diaries_in
from hippo.journal.sources import CLAUDE_CODE as CLAUDE_CODE
from hippo.journal.waking import waking as waking
from hippo.store.episodes import Fields as Fields
from hippo.store.episodes import Filter as Filter
from hippo.store.episodes import NewEpisode as NewEpisode
