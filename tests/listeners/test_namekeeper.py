import pytest

from benchmarks.rig import PROJECT, marks_in


@pytest.fixture
def hippo(hippo):
    hippo.only("namekeeper")
    return hippo


def enter(hippo, name, *aliases, **query):
    hippo.call("PUT", f"/api/entries/{name}", {"body": f"about-{name}", "aliases": aliases}, **query)


def test_a_name_is_heard_however_it_is_written(hippo):
    enter(hippo, "Kylee Peña", "the boss lady")
    enter(hippo, "Sparkle")
    enter(hippo, "小花")
    for text in (
        "Kylee Peña rang",
        "Kylee’s laptop died",
        "ask kylee",
        "KYLEE PENA",
        "The Boss  Lady said no",
    ):
        assert "about-Kylee" in hippo.prompt(text), text
    for text in ("sparkle knocked it over", "did you feed sparkle?", "SPARKLE!", "where is Sparkle's bowl"):
        assert "about-Sparkle" in hippo.prompt(text), text
    assert "about-小花" in hippo.prompt("今天小花很开心")
    assert hippo.prompt("Kylee Jenner is in the news") == hippo.prompt("the boss said no") == ""


def test_an_ordinary_word_is_not_a_name(hippo):
    for name in ("Will", "May", "Pond", "Mark"):
        enter(hippo, name)
    ordinary = [
        "Will you fix it?",
        "I will do it, and it may fail",
        "Will tests pass?",
        "May I see the diff?",
        "we ship in May",
        "it is due on May 5",
        "the ducks are on the pond",
        "Mark the test as skipped",
        "will do",
        "fix it and mark as done",
    ]
    assert [text for text in ordinary if hippo.prompt(text)] == []
    names = [
        "Will said no",
        "I spoke to Will",
        "ask will about it",
        "May's idea",
        "Pond is down",
        "is pond up?",
    ]
    assert [text for text in names if not hippo.prompt(text)] == []


def test_a_name_with_no_entry_brings_its_memories_once(hippo):
    tea = hippo.remember("Priya Raman only drinks green tea.")
    hippo.remember("Invoices are kept for seven years.")
    assert marks_in(hippo.prompt("I had lunch with Priya Raman today", "one")) == [tea]
    assert hippo.prompt("Priya was late", "one") == ""
    assert marks_in(hippo.prompt("i had lunch with priya today")) == [tea]
    assert hippo.prompt("I had lunch with Gustavo today") == ""


def test_a_tool_in_a_routine_prompt_is_not_brought_up(hippo):
    hippo.remember("We pin Python to 3.11 because of the vendor's wheel.")
    assert hippo.prompt("What's the difference between a list and a tuple in Python?") == ""


def test_an_acronym_or_a_part_of_a_path_is_nobody(hippo):
    hippo.remember("Invoices are exported as JSON for the auditors.")
    hippo.remember("Priya only drinks green tea.")
    for text in (
        "I think json is too slow here",
        "theme.json overwrites it",
        "homes/priya/tmp has filled up",
    ):
        assert hippo.prompt(text) == "", text


def test_memories_that_fit_the_sentence_come_with_the_latest(hippo):
    enter(hippo, "Renzo")
    fear = hippo.remember("Renzo is afraid of heights.", created_at="2020-01-01T12:00:00Z")
    for year, hobby in enumerate(["chess", "swimming", "drawing", "the violin", "football"], start=2021):
        latest = hippo.remember(f"Renzo took up {hobby}.", created_at=f"{year}-01-01T12:00:00Z")
    assert {fear, latest} <= set(marks_in(hippo.prompt("Would the height of the tower scare Renzo?")))


def test_a_name_that_claude_says_comes_with_the_next_prompt(hippo):
    enter(hippo, "Sparkle")
    assert hippo.reply("I think Sparkle did it.", "one") == ""
    assert "about-Sparkle" in hippo.prompt("go on", "one")


def test_an_entry_stays_in_its_project(hippo):
    enter(hippo, "Sparkle", project=PROJECT)
    assert hippo.prompt("Sparkle did it") and not hippo.prompt("Sparkle did it", project="/projects/blog")
