from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest


@pytest.fixture
def send(hippo):
    def call(todo=None, zone="Europe/Berlin", status=200, **body):
        method, path = ("PATCH", f"/api/todos/{todo['id']}") if todo else ("POST", "/api/todos")
        answer = hippo.http.request(method, path, json=body, headers={"X-Hippo-Timezone": zone})
        assert answer.status_code == status, answer.text
        return answer.json()

    return call


def due_of(todo, zone="Europe/Berlin"):
    return datetime.fromisoformat(todo["due"]).astimezone(ZoneInfo(zone))


def test_words_that_were_not_read_are_named(send):
    todo = send(text="Call Tom Thrusday at 3")
    assert (todo["due"], todo["unread"]) == (None, ["Thrusday"])
    assert "Thrusday" in todo["unclear"]
    assert send(text="Buy sun cream")["unread"] == []


def test_a_todo_recurs_in_the_zone_that_was_named(send):
    todo = send(text="Sync every Monday at 5pm PST")
    for _ in range(30):
        assert f"{due_of(todo, 'America/Los_Angeles'):%a %H:%M}" == "Mon 17:00"
        todo = send(todo, done=True)


def test_a_todo_keeps_its_zone_and_hour_across_a_clock_change_when_ticked_from_elsewhere(send):
    todo = send(text="Back up", due="2099-03-28T02:30", repeat="every day")
    skipped = send(todo, "Asia/Tokyo", done=True)
    assert f"{due_of(skipped):%d %H:%M}" == "29 03:30"
    send(todo, "Asia/Tokyo", done=True)
    send(todo, "Asia/Tokyo", done=False, due=skipped["due"])
    assert f"{due_of(send(todo, 'Asia/Tokyo', done=True)):%d %H:%M}" == "30 02:30"


def test_a_tick_sent_twice_is_one_step_and_can_be_undone(send):
    todo = send(text="Water the fern every day at 14:00 UTC")
    ticks = [send(todo, done=True, seen_due=todo["due"]) for _ in range(2)]
    assert [due_of(it, "UTC") - due_of(todo, "UTC") for it in ticks] == [timedelta(days=1)] * 2
    assert send(todo, done=False, due=todo["due"]) == todo


def test_new_words_move_a_todo_only_if_they_name_another_time(send):
    todo = send(text="Call Tom on 5 May 2099 at 3pm")
    assert f"{due_of(send(todo, text='Call Tom on 6 May 2099 at 3pm')):%d %H:%M}" == "06 15:00"
    by_hand = send(todo, due="2099-05-09T10:00")["due"]
    assert send(todo, text="Ring Tom on 6 May 2099 at 3pm")["due"] == by_hand
    assert f"{due_of(send(todo, text='Ring Tom on 6 May 2099 at 4pm')):%d %H:%M}" == "09 16:00"
    unclear = send(todo, text="Ring Tom Thrusday")
    assert (due_of(unclear).day, unclear["unread"]) == (9, ["Thrusday"])
    assert send(todo, text="Ring Tom every Friday")["repeat"] == "every Friday"
    assert send(todo, text="Ring Tom tomorrow")["repeat"] is None


def test_new_words_that_change_only_the_zone_keep_the_day(send):
    todo = send(send(text="Sync on 4 May 2099 at 5pm PST"), text="Sync on 4 May 2099 at 5pm EST")
    assert f"{due_of(todo, 'America/New_York'):%d %H:%M}" == "04 17:00"


def test_another_word_for_the_day_moves_a_todo_whose_old_word_has_gone_stale(send):
    tomorrow = datetime.now(ZoneInfo("Europe/Berlin")) + timedelta(days=1)
    todo = send(text="Call Tom tomorrow at 3pm", due="2020-01-01T15:00")
    assert due_of(send(todo, text=f"Call Tom on {tomorrow:%F} at 3pm")).date() == tomorrow.date()


def test_a_deleted_todo_is_restored_whole_and_in_place(send, hippo):
    path = f"/api/todos/{send(text='Sync every Monday at 5pm PST')['id']}"
    todo = hippo.get(path)
    hippo.call("DELETE", path)
    [revision] = hippo.get("/api/revisions")["items"]
    hippo.call("POST", f"/api/revisions/{revision['id']}/restore")
    assert hippo.get(path) == todo


def test_overwritten_text_is_kept_as_a_revision(send, hippo):
    todo = send(text="Pay the plumber")
    send(todo, text="Pay the roofer")
    send(todo, done=True)
    assert [it["body"]["text"] for it in hippo.get("/api/revisions")["items"]] == ["Pay the plumber"]


@pytest.mark.parametrize("body", [{"repeat": "every day until Friday"}, {"repeat": "often"}])
def test_a_repeat_that_cannot_be_kept_whole_is_refused(send, body):
    assert "repeat" in str(send(status=422, text="Stretch", due="2099-01-01T09:00", **body))
