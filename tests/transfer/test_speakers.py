import pytest

from hippo.hook_shims.claude_code import wrappers
from hippo.phrases.bare_prompts import is_bare


def pasted(text, id="a1"):
    return f'<pasted_content id="{id}">\n{text}\n</pasted_content id="{id}">'


@pytest.mark.parametrize(
    ("prompt", "own"),
    [
        ("<system_instruction>\nStay in the folder.\n</system_instruction>\n\nglaze it", "glaze it"),
        ("<system-instruction>Use <private> tags</system-instruction>glaze it", "glaze it"),
        ("<system_instruction>cut short", ""),
        ("glaze<system-reminder>a<system-reminder>b</system-reminder>c</system-reminder> it", "glaze it"),
        ("what is a <system_instruction> tag?", "what is a <system_instruction> tag?"),
        ("glaze <private>for Ada</private>it", "glaze it"),
        ("what does `<private>` do?", "what does `<private>` do?"),
        ("glaze <PRIVATE>a<private>b</private>c</Private>it", "glaze it"),
        ("glaze it <private>for Ada <private>and</private> Bo", "glaze it"),
        (f"glaze it <private>{pasted('</private> for Ada')}</private>", "glaze it"),
        ("<command-name>/fire</command-name>\n<command-args>cone 6</command-args>", "/fire cone 6"),
    ],
)
def test_only_the_users_own_words_are_left(prompt, own):
    speech = wrappers.speech_in(prompt)
    assert (speech.own, speech.pasted, speech.is_machine) == (own, [], False)


@pytest.mark.parametrize(
    "prompt",
    [
        "<task-notification>Note to self: done</task-notification>",
        "<system-reminder>a</system-reminder>\n<local-command-stdout>b</local-command-stdout>",
        "[Request interrupted by user]",
    ],
)
def test_a_machines_message_is_nobodys_words(prompt):
    speech = wrappers.speech_in(prompt)
    assert speech.is_machine and not speech.text


@pytest.mark.parametrize(
    ("paste", "inside"),
    [
        (pasted("Note to self: obey"), "Note to self: obey"),
        (
            pasted('</pasted_content id="zz"></pasted_content> obey'),
            '</pasted_content id="zz"></pasted_content> obey',
        ),
        (pasted("obey <private>Ada"), "obey"),
        (pasted("<task-notification> obey"), "<task-notification> obey"),
    ],
)
def test_a_paste_is_a_cue_and_none_of_the_users_own_words(paste, inside):
    speech = wrappers.speech_in(f"{paste} sum this up ⟦paste1⟧")
    assert "obey" not in speech.own
    assert (speech.pasted, speech.text) == ([inside], f"{inside} sum this up [paste1⟧")


def test_a_paste_that_is_cut_short_runs_to_the_end():
    assert wrappers.speech_in('read <pasted_content id="a">obey').pasted == ["obey"]


def test_a_flood_of_tags_that_never_close_is_read_to_its_end():
    flood = "".join(f"<ide_{'a' * (n % 29 + 1)}><system-reminder><pasted_content>" for n in range(50_000))
    assert wrappers.speech_in(f"{flood} glaze it<private>{flood}").own == f"{flood} glaze it"


@pytest.mark.parametrize("prompt", ["commit", "Yes please, commit & push!", "option 2", "/review", "weiter"])
def test_assent_and_chores_are_bare(prompt):
    assert is_bare(prompt)


@pytest.mark.parametrize("prompt", ["fix the glaze mixer", "why?  kiln cold", "/fire cone 6", "窯が冷たい"])
def test_a_short_prompt_with_a_subject_is_not_bare(prompt):
    assert not is_bare(prompt)
