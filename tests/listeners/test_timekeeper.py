import time


def test_a_todo_comes_back_once_when_due_until_it_is_done(hippo):
    hippo.only("scribe", "timekeeper")
    hippo.prompt("Remind me to water the fern in 1 minute", headers={"X-Hippo-Time": str(time.time() - 90)})
    assert "water the fern" in hippo.prompt("hello", "s")
    assert hippo.prompt("hello again", "s") == ""
    assert hippo.prompt("hello", project="/other") == ""
    hippo.call("PATCH", f"/api/todos/{hippo.get('/api/todos')['items'][0]['id']}", {"done": True})
    assert hippo.prompt("hello") == ""


def test_a_todo_that_was_put_off_comes_back_in_the_same_session(hippo):
    hippo.only("scribe", "timekeeper")
    todo = hippo.call("POST", "/api/todos", {"text": "water the fern", "due": "2020-01-01T09:00:00Z"})
    assert "water the fern" in hippo.prompt("hello", "s")
    hippo.call("PATCH", f"/api/todos/{todo['id']}", {"due": "2020-01-01T10:00:00Z"})
    assert ["water the fern" in hippo.prompt("hello", "s") for _ in range(2)] == [True, False]


def test_a_note_that_no_longer_holds_does_not_come_on_its_day(hippo):
    hippo.only("timekeeper")
    hippo.remember("The plumber comes tomorrow")
    hippo.remember("The roofer comes tomorrow", until="2020-01-01")
    said = hippo.prompt("hello")
    assert "plumber" in said and "roofer" not in said


def test_a_receipt_names_what_was_not_read_and_a_zone_that_is_not_the_users(hippo):
    hippo.only("scribe")

    def receipt(prompt):
        headers = {"X-Hippo-Timezone": "Europe/Berlin"}
        return hippo.hook("UserPromptSubmit", "s", headers=headers, prompt=prompt)["systemMessage"]

    assert "no due time because “Thrusday” was not" in receipt("Remind me to call Tom Thrusday at 3")
    assert "every day, but “until Friday” was not" in receipt("Remind me to stretch every day until Friday")
    assert "Monday at 17:00 America/Los_Angeles" in receipt("Remind me to sync every Monday at 5pm PST")
