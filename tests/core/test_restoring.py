"""What was replaced goes back in its place, and a purge takes exactly what it was asked for."""

import pytest

from benchmarks.rig import PROJECT
from tests.http.test_memories import whole_database


def put_back(hippo, record, **headers):
    [revision, *_] = hippo.get("/api/revisions", subject=record["uid"])["items"]
    answer = hippo.http.post(f"/api/revisions/{revision['id']}/restore", headers=headers)
    return answer.raise_for_status().json()


@pytest.fixture
def todo(hippo):
    return hippo.call("POST", "/api/todos", {"text": "Write to Zanzibar every Monday at 9am"})


@pytest.mark.parametrize("change", [{"due": "2099-01-01T09:00"}, {"repeat": None}, {"text": "Rest"}])
def test_a_todo_that_was_overwritten_is_put_back_whole(hippo, todo, change):
    before = hippo.get(f"/api/todos/{todo['id']}")
    hippo.call("PATCH", f"/api/todos/{todo['id']}", change)
    put_back(hippo, todo)
    assert hippo.get("/api/todos")["items"] == [before]


def test_a_todo_that_was_deleted_since_comes_back_under_its_number(hippo, todo):
    before = hippo.get(f"/api/todos/{todo['id']}")
    hippo.call("PATCH", f"/api/todos/{todo['id']}", {"text": "Rest"})
    [reworded] = hippo.get("/api/revisions", subject=todo["uid"])["items"]
    hippo.call("DELETE", f"/api/todos/{todo['id']}")
    hippo.call("POST", f"/api/revisions/{reworded['id']}/restore")
    assert hippo.get("/api/todos")["items"] == [before]


def test_purging_a_deleted_todo_erases_its_earlier_texts(hippo, todo):
    hippo.call("PATCH", f"/api/todos/{todo['id']}", {"text": "Rest"})
    hippo.call("DELETE", f"/api/todos/{todo['id']}")
    assert hippo.call("DELETE", f"/api/todos/{todo['id']}", purge=True)["erasure"]["removed"]["revisions"]
    assert "Zanzibar" not in whole_database(hippo)


def test_a_deleted_journal_entry_is_no_obstacle_to_restoring_or_purging_an_entry(hippo):
    day = hippo.call("PUT", "/api/journal/2026-03-01/default/entry", {"highlights": "Fired the kiln"})
    hippo.call("DELETE", f"/api/episodes/{day['uid']}")
    hippo.call("PUT", "/api/entries/Ada", {"body": "A potter."})
    hippo.call("DELETE", "/api/entries/Ada")
    assert hippo.call("POST", "/api/entries/Ada/restore")["body"] == "A potter."
    assert hippo.call("DELETE", "/api/entries/Ada", purge=True)["erasure"]
    assert put_back(hippo, day)["highlights"] == "Fired the kiln"


def test_purging_a_name_spares_the_entry_that_once_had_it(hippo):
    hippo.call("PUT", "/api/entries/Ada", {"body": "A potter."})
    hippo.call("DELETE", "/api/entries/Ada")
    hippo.call("POST", "/api/entries/Ada/restore")
    hippo.call("PATCH", "/api/entries/Ada", {"name": "Ada Byron"})
    hippo.call("PUT", "/api/entries/Ada", {"body": "A cat."})
    hippo.call("DELETE", "/api/entries/Ada", purge=True)
    assert [entry["name"] for entry in hippo.get("/api/entries")["items"]] == ["Ada Byron"]


def test_restoring_an_entry_keeps_the_aliases_that_it_replaces(hippo):
    entry = hippo.call("PUT", "/api/entries/Ada", {"body": "A potter. Likes tea."})
    hippo.call("PUT", "/api/entries/Ada", {"body": "A potter.", "aliases": ["Addy"]})
    assert put_back(hippo, entry)["aliases"] == []
    assert put_back(hippo, entry)["aliases"] == ["Addy"]


def test_aliases_that_are_overwritten_can_be_put_back_and_typing_one_keeps_nothing(hippo):
    for aliases in (["Ad"], ["Addy"], []):
        entry = hippo.call("PUT", "/api/entries/Ada", {"body": "A potter.", "aliases": aliases})
    assert hippo.get("/api/revisions")["total"] == 1
    assert put_back(hippo, entry)["aliases"] == ["Addy"]


def test_earlier_versions_follow_their_project_to_its_new_name(hippo):
    def arrive(name):
        hippo.call(
            "POST", "/api/projects/arrival", {"project": name, "folder": "/shop", "checkout": "1 /shop"}
        )

    arrive("/shop")
    note = hippo.get(f"/api/memories/{hippo.remember('The kiln is gas.', project='/shop')}")
    entry = hippo.call("PUT", "/api/entries/Ada", {"body": "A potter."}, project="/shop")
    hippo.call("PATCH", f"/api/memories/{note['id']}", {"tags": ["kiln"]})
    hippo.call("DELETE", "/api/entries/Ada", project="/shop")
    arrive("example.com/team/shop")
    assert [put_back(hippo, record)["project"] for record in (note, entry)] == ["example.com/team/shop"] * 2


def test_an_entry_that_was_quiet_stays_so_when_a_merge_joins_it_to_another(hippo):
    hippo.call("PUT", "/api/entries/Morgan", {"body": "My ex.", "quiet": True}, project="/old")
    hippo.call("PUT", "/api/entries/Morgan", {"body": "Lives in Leeds."}, project="/new")
    hippo.call("POST", "/api/projects/merge", {"old": "/old", "new": "/new"})
    assert hippo.get("/api/entries/Morgan", project="/new")["quiet"]


def test_the_user_is_told_when_another_puts_back_a_note(hippo):
    note = hippo.get(f"/api/memories/{hippo.remember('The kiln is gas.', project=PROJECT)}")
    hippo.call("PATCH", f"/api/memories/{note['id']}", {"quiet": True})
    put_back(hippo, note, **{"X-Hippo-Speaker": "claude"})
    assert "Claude put back" in hippo.hook("UserPromptSubmit", prompt="ok")["systemMessage"]
