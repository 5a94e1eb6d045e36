import pytest
from hypothesis import given
from hypothesis import strategies as st

from hippo.phrases.deeds import Note, Reminder, Undo, deeds_in
from hippo.phrases.questions import asked_in
from hippo.phrases.requests import MemoryChange

NOTE = Note("the deploy key is in the vault")


@pytest.mark.parametrize(
    "said",
    [
        "Note to self: the deploy key is in the vault",
        "NOTE TO SELF:   the deploy key is in the vault  ",
        "**Note to self:** the deploy key is in the vault",
        "**Note to self**: the deploy key is in the vault",
        "*Note to self: the deploy key is in the vault*",
        "_Note to self:_ the deploy key is in the vault",
        "__Note to self__: **the deploy key is in the vault**",
        "- Note to self: the deploy key is in the vault",
        "2. **Note to self:** the deploy key is in the vault",
        "## Note to self: the deploy key is in the vault",
        "📝 Note to self: the deploy key is in the vault",
        "That's fixed. Note to self: the deploy key is in the vault",
        "oh and note to self: the deploy key is in the vault",
        "Note to self — the deploy key is in the vault",
        "\ufeffHi\r\nNote to self: the deploy key is in the vault\r\nNow run the tests\r\n",
        "Note to self:\nthe deploy key is in the vault\n\nCarry on.",
        "Note to self: the deploy key\n  is in the vault",
        "```\ncode\n```\nNote to self: the deploy key is in the vault",
        'He said "hi" on the 27" screen. Note to self: the deploy key is in the vault',
        'x = d["k"]\n    ~~~~~^^^^^\nKeyError\nNote to self: the deploy key is in the vault\n    ~~~~~^^^^^',
        "Title\n~~~~~\nends in ```\nNote to self: the deploy key is in the vault",
        "```\nls src/*\n``` and so on\nNote to self: the deploy key is in the vault",
        "Hey Memno, note to self: the deploy key is in the vault",
        "Hey Memno, remember that the deploy key is in the vault",
        "Great, note to self -- the deploy key is in the vault",
        "(Note to self: the deploy key is in the vault)",
        "Note to self, the deploy key is in the vault",
        "**Note to self**\nthe deploy key is in the vault",
        "The '90s were fun. Note to self: the deploy key is in the vault",
        "That works as expected, note to self: the deploy key is in the vault",
        "I'll use port 5433, note to self: the deploy key is in the vault",
        "I fixed the type error in that command, note to self: the deploy key is in the vault",
        "Like I said, note to self: the deploy key is in the vault",
        "One thing to deal with: note to self: the deploy key is in the vault",
        "# Note to self: the deploy key is in the vault",
        "All done.\n# Note to self: the deploy key is in the vault\nNow the tests.",
        "```sh\n#!/bin/sh\nx=1\n```\n# Note to self: the deploy key is in the vault\nBye",
        "x = 1\n\n# Note to self\nthe deploy key is in the vault",
        "#!/bin/sh\nrm x\nNote to self: the deploy key is in the vault",
        "İİİ\nNote to self: the deploy key is in the vault",
    ],
)
def test_a_note_is_found_however_it_is_dressed(said):
    assert list(deeds_in(said)) == [NOTE]


@pytest.mark.parametrize(
    "said",
    [
        "```\nNote to self: in a fence\n```",
        "~~~text\nNote to self: in a fence\n~~~",
        "````\n```\nNote to self: in a fence\n```\n````",
        "look: ```python\nNote to self: in a fence\n```",
        "```\nNote to self: the fence never closes",
        "    Note to self: indented code",
        "`Note to self: inline code`",
        "Try `echo done. Note to self: x`",
        "> Note to self: a block quote",
        '"Note to self: a quotation"',
        "She wrote “Fine. Note to self: buy milk” on it",
        "She wrote 'Fine. Note to self: buy milk' on it",
        "You can say Note to self: followed by anything",
        "The phrase note to self: is how the scribe works",
        "Use a phrase, e.g. Note to self: buy milk",
        "How does note to self work?",
        "// Note to self: a comment",
        "Note to self: …",
        "Note to self: <your text>",
        "Note to self:",
        "Does it work if I say remind me to call mum?",
        "Don't remind me to do it",
        "Remind me how this works",
        "I'd say actually, forget that idea and go on",
        "Actually, forget that approach and use Redis",
        "No. Actually, forget that",
        '"Actually, forget that"',
        "Say `Hey Memno, forget m12` to forget it",
        "- **Hey Memno, forget m12** forgets that memory",
        "- **Note to self: …** stores a memory",
        "- **Remind me to ...** makes a todo",
        "Note to self: [your note here]",
        "You can say: Note to self: buy milk",
        "For example, note to self: buy milk",
        "What is a note to self\nand how is it stored?",
        "Remind me in which file we need to add it",
        "Can you remind me to which branch we pushed?",
        "/*\n * Note to self: fix this\n */",
        "#!/bin/sh\n# Note to self: never run as root\n# Remind me to rotate logs\nrm x",
        "#!/bin/sh\r\n\r\n# Note to self: never run as root\r\nrm x",
        "def f():\n  # Note to self: refactor\n  pass",
        "import os\n\n# Note to self: refactor\nx = 1",
        "services:\n  # Remind me to pin this\n  db: postgres",
        "Here's what Hippo understands:\n\n- **Note to self:** saves a memory in this project\n"
        "- **Remind me to** creates a todo",
        "- Note to self: stores a note\n- Remind me to: makes a todo\n- Actually, forget that",
        "**Note to self** — saves a fact for later",
        "It looks like this: Note to self: buy milk",
        "Start a line with: Note to self: buy milk",
        "What does it do if I send: Note to self: test",
        "She said, remind me to buy milk",
        "An example of a note: Note to self: buy milk",
        "x = 1  # hack. Note to self: fix this",
        '"""\nNote to self: fix this\n"""',
        'He wrote: "Hello.\nNote to self: buy milk.\nBye"',
    ],
)
def test_a_phrase_that_is_shown_or_talked_about_does_nothing(said):
    assert list(deeds_in(said)) == []


@pytest.mark.parametrize(
    ("said", "deeds"),
    [
        ("Note to self (everywhere): I like tabs", [Note("I like tabs", everywhere=True)]),
        ("**note to self (Everywhere):** I like tabs", [Note("I like tabs", everywhere=True)]),
        ("Note to self: keep `__init__` and a*b", [Note("keep `__init__` and a*b")]),
        ("Note to self: *.pyc is ignored", [Note("*.pyc is ignored")]),
        ("Note to self: steps:\n- one\n- two\n\nok", [Note("steps:\n- one\n- two")]),
        ("Note to self:\n```sh\nmake all\n```", [Note("make all")]),
        ("Note to self: one\nNote to self: two", [Note("one"), Note("two")]),
        ("Note to self: one. Remind me to do two.", [Note("one."), Reminder("do two")]),
        ("Remind me to call Ada tomorrow.", [Reminder("call Ada tomorrow")]),
        ("**Remind me to** call Ada", [Reminder("call Ada")]),
        ("Can you remind me to call Ada?", [Reminder("call Ada")]),
        ("please remind me tomorrow at 9 to call Ada", [Reminder("call Ada tomorrow at 9", "tomorrow at 9")]),
        ("Before we finish, remind me to call Dr. Ada. Now fix Friday's bug", [Reminder("call Dr. Ada")]),
        ("Remind me to call Mrs. Jones on Monday", [Reminder("call Mrs. Jones on Monday")]),
        ("Remind me to ask Prof. J. Smith today. Fix it", [Reminder("ask Prof. J. Smith today")]),
        ("Remind me to test Redis vs. Valkey tomorrow", [Reminder("test Redis vs. Valkey tomorrow")]),
        ("Remind me to call at 5 p.m. Monday", [Reminder("call at 5 p.m. Monday")]),
        ("Remind me to buy milk etc. Now fix Friday's bug", [Reminder("buy milk etc")]),
        ("Remind me to learn Go. Fix Friday's bug", [Reminder("learn Go")]),
        ("I'm done with the migration, remind me to drop it tomorrow", [Reminder("drop it tomorrow")]),
        ("- **Note to self:** saves are slow", [Note("saves are slow")]),
        ("- **Note to self:** keep a note for Ada", [Note("keep a note for Ada")]),
        ("- **Note to self:** sets the memory limit", [Note("sets the memory limit")]),
        ("- **Remind me to** create a todo", [Reminder("create a todo")]),
        ("Remind me to:\n- push\n- tag it", [Reminder("push"), Reminder("tag it")]),
        ("Notes to self:\n\n- a b\n\n- c d\n\nThanks", [Note("- a b\n- c d")]),
        ("Note to self: the steps are\n1. build\n2. push", [Note("the steps are\n1. build\n2. push")]),
        ("- Note to self: one\n- something else", [Note("one")]),
        ("Note to self: (everywhere) I like tabs", [Note("I like tabs", everywhere=True)]),
        ("Note to self: [WIP] means <b> is unsafe", [Note("[WIP] means <b> is unsafe")]),
        (
            "Note to self: ask first. Actually, forget that idea",
            [Note("ask first. Actually, forget that idea")],
        ),
        ("Note to self: if lost, remind me to ask", [Note("if lost, remind me to ask"), Reminder("ask")]),
        ("Actually... forget that", [Undo()]),
        ("Hey Memno, can you forget about `m12`?", [MemoryChange("forget", (12,), is_plain=True)]),
        ("Hey Memno, forget m12, it is wrong", [MemoryChange("forget", (12,), is_plain=True)]),
        ("Actually, forget that", [Undo()]),
        ("*actually forget that.*", [Undo()]),
        ("Note to self: one\r\nActually, forget that!\r\n", [Note("one"), Undo()]),
        ("Hey Memno, forget m12 and then fix it", [MemoryChange("forget", (12,), is_plain=True)]),
        ("Hey Memno, forget m12", [MemoryChange("forget", (12,), is_plain=True)]),
        ("**hey memno** forget [m12] and M13.", [MemoryChange("forget", (12, 13), is_plain=True)]),
    ],
)
def test_each_deed_is_read(said, deeds):
    assert list(deeds_in(said)) == deeds


@pytest.mark.parametrize(
    "said",
    [
        "Hey Memno, what do we know about the staging database?",
        "hey memno what do you remember about the staging database",
        "**Hey Memno**, what have we got on *the staging database*?",
        "Memno, anything on the staging database?",
        "Hi Memno! Do we know anything about the staging database?",
        "Let me check. Hey Memno, tell me about the staging database. Then I'll go on.",
        "Hey Memno — what else do we know about `the staging database`?",
        "Hey Memno, can you look up the staging database?",
        "Before we start, hey Memno, show me everything about the staging database",
        "Let me check with my memory: Hey Memno, what do we know about the staging database?",
        "Let me try: Hey Memno, what do we know about the staging database?",
        "Let me ask: Memno what do we know about the staging database?",
        "What do we know about the staging database, Memno?",
        "Hey Memno, the staging database",
        "Hey Memno,\nwhat do we know about the staging database?",
    ],
)
def test_a_question_to_memno_gives_its_subject(said):
    assert [it.subject for it in asked_in(said)] == ["the staging database"]


def test_an_abbreviation_does_not_end_a_question():
    assert [it.subject for it in asked_in("Hey Memno, tell me about Mrs. Jones. Then go on.")] == [
        "Mrs. Jones"
    ]


@pytest.mark.parametrize(
    "said",
    [
        'You can ask "Hey Memno, what do we know about X?"',
        "```\nHey Memno, what do we know about cats?\n```",
        "Memno is the name of the dispatcher. What is that for?",
        "Hey Memno, forget m12",
        "Hey Memno, thanks!",
        "Hey Memno, can you forget m12?",
        "Hey Memno, please remind me tomorrow to push",
        "Hey Memno works like this",
        "**Hey Memno, what do we know about X?** searches",
        "Hey Memno, what do we know about …?",
    ],
)
def test_talk_about_memno_is_no_question(said):
    assert [it.subject for it in asked_in(said)] == []


PIECES = [
    "Note to self",
    ":",
    " ",
    "\n",
    "\r",
    "`",
    "```",
    '"',
    "'",
    "*",
    "_",
    ".",
    "Remind me to ",
    "İ",
    ">",
]
PIECES += [
    "Hey Memno, ",
    "forget ",
    "m1",
    "Actually, forget that",
    "what do we know about ",
    "?",
    "(everywhere)",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=40).map("".join))
def test_any_text_gives_only_deeds_and_questions_with_words(text):
    assert all(deed.text.strip() for deed in deeds_in(text) if isinstance(deed, Note | Reminder))
    assert all(it.subject.strip() for it in asked_in(text))
