"""What Hippo asks of Claude."""

from hippo.store import Store

DIARY_PROMPT_KEY = "diary_prompt"
DIARY_PROMPT = """\
Write a diary entry for whoever picks this work up with no memory of it. Tell it as a story, in the first \
person and in a paragraph or two: what you set out to do, what went wrong or surprised you, what changed \
your mind, and how it was for the person you worked with. Keep what the code and its history will not show. \
Name things exactly, and leave out secrets."""

DIARY_FORM = """\
--- HIPPO DIARY ---
<the entry>
Completed:
- <a task that is finished>
Decisions:
- <what was chosen, because of what, over which alternative>
Open:
- <what is unfinished>
Next session: <what to know or do first>
--- END DIARY ---"""

CAPTURE_FORM = """\
--- ELLE'S SESSION CAPTURE ---
[JOURNAL ENTRY]
✦ Highlights: <the moments that mattered>
⚙ What We Built: <what exists now that did not before>
⚖ Key Decisions: <one a line: what, because of what, over which alternative>
→ Open Threads: <one a line: what is unfinished>
↑ Momentum: <where the work is heading>
♥ Life & Family: <what the user shared of their life>
~ Vibe Check: <the mood, in a line>
Tags: <workstreams, with commas between>

[KINETIC SAVE-STATE]
[VIBE]:
State: <how the session felt>
Directive: <how the next session should behave>
[HOT CACHE]:
🔴 <urgent>
🟡 <active>
🟢 <background>
[THE ZEIGARNIK TENSION]:
Primary: <the one unfinished thing that pulls hardest>
Secondary: <the other loose ends>
[DECISIONS]:
{
  decision: "<what was chosen>",
  rationale: "<why>",
  alternatives: ["<what was rejected>"],
  reversibility: "<easy, hard or irreversible>",
  confidence: "<high, medium or low>",
  date: "<YYYY-MM-DD>",
  workstream: "<its tag>"
}
[GUARDRAILS]:
<standing rules for how to work>
[ANTI-GOALS]:
<particular temptations that the next session must refuse>
[TRUTH STATUS]:
KNOWN TRUE: <what was verified>
INFERRED: <what is likely but unchecked>
UNKNOWN: <what nobody has found out>
[THE WAKE-UP INJECTION]:
Primary: <the exact sentence that the next session opens with>
Fallback: <the opening sentence if more than 72 hours have passed>
[SESSION METRICS]:
Token Estimate: <this session's length in tokens>
Workstreams: <how many>
Shock Score: <0 to 10: how jarring this session's start was>
--- END SESSION CAPTURE ---"""

HIBERNATE_PROMPT = f"""\
When I say /hibernate, write down this session so that one with no memory of it can carry on. Reply with \
the form below, markers unchanged, each <hint> replaced by your own words. Be specific: names, files, \
numbers. Leave a field empty rather than invent, repeat the block in braces for each decision, and leave \
out secrets.

{CAPTURE_FORM}"""

NOTES_REQUEST = """\
After the end marker, write each lasting rule and each hard-won fix of this session as a note, unless it was \
noted or saved to your memory already. Often there is none. The kind is rule, fix or fact:
Note to self (<kind>): <what to do or know, and why>
When: running `<command>`; editing `<path>`; seeing "<error>"; <the situation>"""

HOT_RESUME = """\
Resume from this saved state as if there had been no pause. Skip the greeting and do not recite the state. \
Follow the directive. Treat the anti-goals as hard limits. Take the hot cache hottest first and the primary \
tension before the others, and check the truth status before you assert anything."""

PRIMER = """\
Hippo, your memory across sessions, reads each turn's last message. When the user corrects you or says how \
to work, or after a decision or a hard fix, add a rule (in their words), fact or fix:
Note to self (fix): Old builds hide type errors. Clear the cache.
When: running `make check`; editing `web/*.ts`; seeing "Cannot find module"; asked why CI fails
A good trigger comes just before the need, and seldom otherwise. If the note ends, add "Until: Friday". Add \
to the kind ", everywhere" for the user's life or all projects, ", quiet" if it must not come up unasked. \
Never repeat the user's note.
- "Hey Memno, what do we know about X?", then end your turn
- "Alphapedia: Name (alias): fact"
- "Remind me to ..."; "Hey Memno, todo 3 is done" or "snooze todo 3 until ..."
- "Actually, forget that"; "Hey Memno, forget m<id>" or "correct m<id>: ..."\
"""
SHORT_PRIMER = 'Hippo hears "Hey Memno, what do we know about X?" and "Note to self: ...".'


async def diary_prompt(store: Store) -> str:
    return str(await store.preferences.get(DIARY_PROMPT_KEY, DIARY_PROMPT))


def compaction_request(prompt: str) -> str:
    """The user's prompt sets the voice. The form is fixed, because Hippo has to find the entry again."""
    return (
        "For the compaction summary only, and not for any later reply: end the summary, inside its tags, "
        f"with a new diary of the work since the last one.\n{prompt}\n"
        f"Use this form, markers unchanged, and leave out what does not apply:\n{DIARY_FORM}\n"
        f"{NOTES_REQUEST}"
    )
