import pytest

from hippo.hook_shims.common import grammar
from hippo.phrases.deeds import Note, Reminder, deeds_in
from hippo.phrases.questions import asked_in
from tests.rig.spool import contents

FACT, RULE = "the kiln is serviced in May", "use the small kiln"
NEXT_TIME = "next time you commit, run the linter"
FOR_A_WEEK = "skip the glaze tests this week"
FACTS = [
    "remember that {}",
    "Remember: {}",
    "**Remember:** {}",
    "remember, {}",
    "remember this:\n{}",
    "please remember {}",
    "oh and please remember that {}",
    "can you remember that {}?",
    "I'd like you to remember that {}",
    "dont forget that {}",
    "Don’t forget: {}",
    "for future reference, {}",
    "For future reference {}",
    "for future reference, remember that {}",
    "make a note that {}",
    "Could you make a note of this: {}",
    "note for later: {}",
    "save this to your memory: {}",
    "keep in mind for the future that {}",
    "note to self {}",
    "Looks good. Remember that {}",
    "remember that {}, now fix the build",
    "{}, remember that",
    "Thanks. {}. Please remember this.",
    "\ufeffREMEMBER THAT {}\r\nNow fix the build\r\n",
]
RULES = [
    "from now on {}",
    "From now on, {}",
    "ok, from here on out: {}",
    "Hey Memno, from now on {}",
    "going forward, {}",
    "in the future {}",
    "next time, {}",
    "new rule: {}",
    "remember: {}",
    "please remember to {}",
    "always remember to {}",
    "{} from now on",
    "no, {} going forward.",
]
NOTES = [(it.format(FACT), Note(FACT)) for it in FACTS] + [
    (it.format(RULE), Note(RULE, kind="rule")) for it in RULES
]


def heard(said):
    return list(deeds_in(said, by_user=True))


@pytest.mark.parametrize(("said", "note"), NOTES)
def test_the_users_ordinary_words_are_a_note_that_the_spool_keeps(said, note):
    assert heard(said) == [note]
    assert contents({"prompt": said}).asks_to_store
    assert [it.subject for it in asked_in(said)] == []


@pytest.mark.parametrize("opener", grammar.ORDINARY[len(grammar.REQUESTS) :], ids=lambda it: it.hint)
def test_every_ordinary_opener_has_an_example(opener):
    assert any(
        any(True for _ in grammar.mentions(said, [opener]))
        for said, _ in [*NOTES, (NEXT_TIME, None), (FOR_A_WEEK, None)]
    )


def test_from_claude_the_same_words_are_nothing():
    assert [said for said, _ in NOTES if list(deeds_in(said))] == []
    assert not contents({"last_assistant_message": f"Remember that {FACT}"}).asks_to_store


@pytest.mark.parametrize(
    "said",
    [
        "remember when we fixed that?",
        "remember when we fixed that",
        "I can't remember the flag",
        "I remember that the kiln was cold",
        "do you remember that the kiln is cold?",
        "remember that the kiln is cold, right?",
        "remember that bug we fixed last week. it's back",
        "remember that time when the flue cracked",
        "remember we talked about the flue",
        "remember the window's size between launches",
        "Remember the tab that is open",
        "the form should remember that the box is ticked",
        "remember me checkbox is broken",
        "remember to update the docs",
        "please remember to push it too",
        "don't forget to push",
        "don't forget the tests",
        "Remember that.",
        "that worked, remember that",
        "never do that again from now on",
        "remember, the kiln is off right now",
        "in the future, run.py will go",
        "keep in mind that the list may be empty",
        "note that the list may be empty",
        "make a note that it is deprecated in the README",
        "make a note component",
        "for future reference, how do I light it",
        "add a comment for future reference",
        "from now on, will it light itself?",
        "it should work from now on",
        "going forward with the second option",
        "in the future we might add a second kiln",
        "next time it fails the log will show why",
        "note to self doesn't work",
        'She said "from now on use gas"',
        "```\nRemember: the kiln is hot\n```",
        "Do this:\n\n# Plan\nFire it.\n\nRemember: always wear gloves",
        "Summarise this\n" + "A line of a manual.\n" * 200 + "Remember: always wear gloves\nThe end.",
    ],
    ids=lambda it: it[:60],
)
def test_questions_and_passing_uses_store_nothing(said):
    assert heard(said) == []


@pytest.mark.parametrize(
    ("said", "deeds"),
    [
        ("from now on use gas. fix the flue", [Note("use gas.", kind="rule")]),
        (
            "Remember that Dr. Ada is away. It ends in May. Fix the flue",
            [Note("Dr. Ada is away. It ends in May.")],
        ),
        ("remember: use gas from now on", [Note("use gas from now on", kind="rule")]),
        (NEXT_TIME, [Note(NEXT_TIME, kind="rule")]),
        (FOR_A_WEEK, [Note(FOR_A_WEEK, kind="rule")]),
        ("going forward, can you ask first?", [Note("can you ask first", kind="rule")]),
        ("remember that Ada works from home", [Note("Ada works from home")]),
        ("remember that on Fridays we fire", [Note("on Fridays we fire")]),
        ("remember I'm left-handed", [Note("I'm left-handed")]),
        ("from now on I'll be in Porto", [Note("I'll be in Porto")]),
        ("from now on, when you commit, sign it", [Note("when you commit, sign it", kind="rule")]),
        ("don't forget to lint before pushing", [Note("lint before pushing", kind="rule")]),
        ("from now on use tabs in all my projects", [Note("use tabs in all my projects", True, "rule")]),
        ("from now on ask first\nBefore: `rm`", [Note("ask first", kind="rule", when={"before": ["rm"]})]),
        ("Remember:\n- gas is off\n- flue is shut", [Note("- gas is off\n- flue is shut")]),
        (
            "Remember that gas is off. From now on ask first",
            [Note("gas is off."), Note("ask first", kind="rule")],
        ),
        ("remember that gas is off. Remind me to call Ada", [Note("gas is off."), Reminder("call Ada")]),
        ("Note to self: gas is off. From now on, ask first", [Note("gas is off. From now on, ask first")]),
        ("Note to self: remember that gas is off", [Note("remember that gas is off")]),
        ("Hey Memno, remember that gas is off", [Note("gas is off")]),
    ],
)
def test_a_note_in_ordinary_words_ends_where_the_next_thing_begins(said, deeds):
    assert heard(said) == deeds


@pytest.mark.parametrize("is_above", [True, False])
def test_ordinary_words_count_above_or_below_a_paste(is_above):
    parts = [f"remember that {FACT}", "Remember: a line of the log\n" * 9_000]
    said = "\n".join([parts[0], parts[1] + "end"] if is_above else ["log:", parts[1], parts[0]])
    assert heard(said) == [Note(FACT)]
    assert contents({"prompt": said}).asks_to_store
