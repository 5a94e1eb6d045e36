"""One reader of time: it is right, or it says what it did not read."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from hippo.phrases.due import read_schedule
from hippo.phrases.occasions import days_of, last_day_in, last_day_of
from hippo.phrases.recurrence import around
from hippo.phrases.stretches import stretch_in

BERLIN = ZoneInfo("Europe/Berlin")
THURSDAY = datetime(2026, 12, 31, 10, 15, tzinfo=BERLIN)
TODAY = THURSDAY.date()


def read(text, when=""):
    schedule = read_schedule(text, THURSDAY, when)
    due = schedule.due and f"{schedule.due.astimezone(BERLIN):%m-%d %H:%M}"
    return " ".join(filter(None, (due, schedule.repeat))), list(schedule.unread)


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("Dentist Tue at 3pm", "01-05 15:00"),
        ("Call Tom Mon 10am", "01-04 10:00"),
        ("party Saturday at 9", "01-02 21:00"),
        ("drinks with Tom tomorrow 9:30", "01-01 21:30"),
        ("dinner booking tomorrow at 8", "01-01 20:00"),
        ("Lunch noon tomorrow", "01-01 12:00"),
        ("Workshop tomorrow 2-3pm", "01-01 14:00"),
        ("Pay the invoice today", "12-31 23:59"),
        ("Submit by midnight", "12-31 23:59"),
        ("a week from Monday", "01-11 09:00"),
        ("kylee's birthday is the 16th dont let me forget", "01-16 09:00"),
        ("kylee's birthday is the 16th", "01-16 09:00"),
        ("standup every Monday to Friday", "01-01 09:00 every weekday"),
        (
            "run every day except Sunday",
            "01-01 09:00 every Monday and Tuesday and Wednesday and Thursday and Friday and Saturday",
        ),
        ("run daily at 7 except weekends", "01-01 07:00 every weekday"),
        ("sync every Monday at 5pm PST", "01-05 02:00 every Monday"),
        ("backup every day at 14:00 UTC", "12-31 15:00 every day"),
        ("review PR 1234 tomorrow", "01-01 09:00"),
        ("30 min run tomorrow", "01-01 09:00"),
        ("haircut sat 11", "01-02 11:00"),
        ("gym weds 6pm", "01-06 18:00"),
        ("fri @3pm", "01-01 15:00"),
        ("call tmrw at 930", "01-01 09:30"),
        ("call 14h30", "12-31 14:30"),
        ("call tmrw pm", "01-01 14:00"),
        ("call monday first thing", "01-04 09:00"),
        ("call this afternoon", "12-31 14:00"),
        ("call tonite 9", "12-31 21:00"),
        ("call tomorrow morning at 6", "01-01 06:00"),
        ("wake me at 6 tomorrow", "01-01 06:00"),
        ("report by end of day", "12-31 17:00"),
        ("report by the end of next week", "01-08 09:00"),
        ("report end of next month", "01-31 09:00"),
        ("report this weekend", "01-02 09:00"),
        ("report next Monday", "01-04 09:00"),
        ("report next week Tuesday at 3", "01-05 15:00"),
        ("report the week after next", "01-14 09:00"),
        ("report a week on Tuesday", "01-12 09:00"),
        ("report in 3 days at 5pm", "01-03 17:00"),
        ("report in a couple days", "01-02 09:00"),
        ("report in two weeks on Monday", "01-11 09:00"),
        ("report the night before Jan 10", "01-09 20:00"),
        ("report 15th of next month", "01-15 09:00"),
        ("report on the fifteenth", "01-15 09:00"),
        ("report Mon 11th", "01-11 09:00"),
        ("report 5 Jan 14:00", "01-05 14:00"),
        ("report Jan. 15th, 2027", "01-15 09:00"),
        ("report 15/1 at 3", "01-15 15:00"),
        ("report 15.01.27", "01-15 09:00"),
        ("conference Jan 12-14", "01-12 09:00"),
        ("party NYE", "12-31 23:59"),
        ("call on christmas eve", "12-24 09:00"),
        ("tea in 1.5 hours", "12-31 11:45"),
        ("tea in an hr", "12-31 11:15"),
        ("tea later today", "12-31 23:59"),
        ("tea at ten past 2", "12-31 14:10"),
        ("tea 4pm", "12-31 16:00"),
        ("tea 12am", "01-01 00:00"),
        ("tea 4.30pm", "12-31 16:30"),
        ("tea between 2 and 4pm tomorrow", "01-01 14:00"),
        ("tea 3pm tomorrow EST", "01-01 21:00"),
        ("3pm CT scan", "12-31 15:00"),
        ("Friday's meeting at 3pm", "01-01 15:00"),
        ("pills daily 8am", "01-01 08:00 every day"),
        ("pills every other day", "01-01 09:00 every 2 days"),
        ("standup weekdays at 9:15", "01-01 09:15 every weekday"),
        ("gym tuesdays and thursdays 7pm", "12-31 19:00 every Tuesday and Thursday"),
        ("gym every sat", "01-02 09:00 every Saturday"),
        ("gym every 2 weeks starting Jan 8", "01-08 09:00 every 2 weeks"),
        ("gym fortnightly", "01-14 09:00 every 2 weeks"),
        ("rent monthly on the 1st", "01-01 09:00 every month on the 1st"),
        ("rent on the 15th monthly", "01-15 09:00 every month on the 15th"),
        ("renew annually on June 1", "06-01 09:00 every year"),
        ("Tomorrow - 3pm - dentist", "01-01 15:00"),
        ("dentist Tuesday the 5th at 11", "01-05 11:00"),
        ("call tomorrow before 10", "01-01 10:00"),
        ("call today by 5pm", "12-31 17:00"),
        ("call no later than 5pm", "12-31 17:00"),
        ("passport expires 3 March 2027", "03-03 09:00"),
        ("rent first of the month", "01-01 09:00"),
        ("rent due 1st", "01-01 09:00"),
        ("the 15th pay rent", "01-15 09:00"),
        ("party tonight 8pm", "12-31 20:00"),
        ("party tomorrow night at 9", "01-01 21:00"),
        ("run Sunday AM", "01-03 09:00"),
        ("lunch with Sam tomorrow", "01-01 09:00"),
        ("lunch w/ Sam 1pm next Tues", "01-05 13:00"),
        ("train at 7:42 tomorrow", "01-01 07:42"),
        ("meeting wed 2:30-4", "01-06 14:30"),
        ("meeting this time next week", "01-07 10:15"),
        ("meeting in 45", "12-31 11:00"),
        ("meeting Friday in two weeks", "01-15 09:00"),
        ("meeting in 48h", "01-02 10:15"),
        ("meeting 3 sep", "09-03 09:00"),
        ("meeting 01/15/2027", "01-15 09:00"),
        ("meeting 15 Uhr", "12-31 15:00"),
        ("meeting noon ET Monday", "01-04 18:00"),
        ("meeting nine am monday", "01-04 09:00"),
        ("meeting monday one on one", "01-04 09:00"),
        ("meeting 3pm-ish", "12-31 15:00"),
        ("bins each monday morning", "01-04 09:00 every Monday"),
        ("bins every other week", "01-14 09:00 every 2 weeks"),
        ("bins Monday 9am weekly", "01-04 09:00 every week"),
        ("bins every weekday morning", "01-01 09:00 every weekday"),
        ("bins hourly", "12-31 11:15 every hour"),
        ("bins end of every month", "01-31 09:00 every month on the 31st"),
        ("bins 8am daily", "01-01 08:00 every day"),
        ("bins once a month", "01-31 09:00 every month on the 31st"),
        ("tomorrow PM review at 10", "01-01 10:00"),
        ("report by COB", "12-31 17:00"),
        ("tonight at 5", "12-31 17:00"),
        ("in the next 2 hours call", "12-31 12:15"),
        ("ask the PM tomorrow", "01-01 09:00"),
        ("water each plant tomorrow", "01-01 09:00"),
        ("export in 720p tomorrow", "01-01 09:00"),
        ("pick up Sam by 5", "12-31 17:00"),
        ("party 9 Jan 2 to 4pm", "01-09 14:00"),
        ("Mum's 60th June 3", "06-03 09:00"),
        ("Daily standup every weekday at 9:30", "01-01 09:30 every weekday"),
        ("tomorrow afternoon at 12:30", "01-01 12:30"),
        ("tomorrow morning at 12:30", "01-01 12:30"),
        ("tomorrow morning at 2", "01-01 02:00"),
        ("lunch tomorrow noon-1pm", "01-01 12:00"),
        ("VAT quarterly starting 7 Feb", "02-07 09:00 every 3 months"),
        ("bins every day from Monday to Friday", "01-01 09:00 every weekday"),
        ("bins every last day of the month", "01-31 09:00 every month on the 31st"),
        ("check it looks good tomorrow", "01-01 09:00"),
        ("call Mum on her birthday, 5 March", "03-05 09:00"),
    ],
)
def test_a_time_is_read_as_people_type_it(text, due):
    assert read(text) == (due, [])


@pytest.mark.parametrize(
    "text",
    [
        "buy sun cream",
        "open port 8080",
        "server listens at 8080",
        "check where we sat",
        "ask if we may merge",
        "fix the cat sat bug",
        "email May",
        "call April about the lease",
        "email from Jan",
        "enjoy the sun",
        "buy 1/2 kg flour",
        "buy easter eggs",
        "check every test passes",
        "increase timeout to 30 seconds",
        "fix issue 15",
        "buy 12 eggs and 2 lemons",
        "fix 3 of 4 tests",
        "update README, one more time",
        "add morning routine page",
        "split 50/50",
        "price at 10 dollars",
        "cut the 5 min intro",
        "review 10.0.0.1",
        "it may rain",
        "buy corn on the cob",
        "review the logs of the past week",
        "print the photo of June",
        "clean where the cat sat",
    ],
)
def test_ordinary_words_give_no_time_and_raise_no_alarm(text):
    assert read(text) == ("", [])


@pytest.mark.parametrize(
    ("text", "unread"),
    [
        ("pay on the 1st and 15th of every month", ["the 1st", "15th of every month"]),
        ("call Thrusday at 3", ["Thrusday"]),
        ("retire the old kiln by end of Q1", ["end of Q1"]),
        ("run every day at 7 except holidays", ["except holidays"]),
        ("pills twice a day", ["twice a day"]),
        ("pills every day at 9am and 5pm", ["9am", "5pm"]),
        ("pills every morning and evening", ["morning", "evening"]),
        ("gym mon/wed at 6pm", ["mon/wed"]),
        ("call Hans Freitag at 3", ["Freitag"]),
        ("cinema passes go on sale Friday 11:00", ["11:00"]),
        ("bed delivery tomorrow at 9", ["9"]),
        ("gym biweekly", ["biweekly"]),
        ("gym every 2nd Tuesday", ["every 2nd Tuesday"]),
        ("tea Mon or Tue", ["Mon", "Tue"]),
        ("tea Mon 5 Jan", ["Mon 5 Jan"]),
        ("tea tomorrow at 25:00", ["25:00"]),
        ("tea 1/5", ["1/5"]),
        ("tea on 2/29/27", ["2/29/27"]),
        ("pack 2 days before the launch", ["2 days before"]),
        ("report early next week", ["early next week"]),
        ("report by Easter", ["by Easter"]),
        ("every 10th and 25th pay", ["and 25th"]),
        ("every first and third Tuesday", ["every first", "Tuesday"]),
        ("call on Good Friday", ["Good Friday"]),
        ("call the following Monday at 3", ["following Monday"]),
        ("call the Friday before Christmas", ["Friday before Christmas"]),
        ("call 2 Mondays from now", ["2 Mondays"]),
        ("call Th 3pm", ["Th"]),
        ("call on my birthday at 3pm", ["on my birthday"]),
        ("sync every Monday PST at 5pm", ["PST"]),
        ("meeting moved from 2pm to 4pm", ["2pm to 4pm"]),
    ],
)
def test_words_that_could_change_the_time_are_named_and_nothing_is_guessed(text, unread):
    assert read(text) == ("", unread)


@pytest.mark.parametrize(
    ("text", "when", "due", "unread"),
    [
        ("stretch every day until Friday", "", "01-01 09:00 every day", ["until Friday"]),
        ("stretch", "every day until Friday", "01-01 09:00 every day", ["until Friday"]),
        ("stretch every day bar Sunday", "", "01-01 09:00 every day", ["bar Sunday"]),
        ("stretch every Monday ending March 1", "", "01-04 09:00 every Monday", ["ending March 1"]),
        ("stretch every day from Jan 5 to Jan 10", "", "01-05 09:00 every day", ["to Jan 10"]),
        ("stretch every 4 hours until 8pm", "", "12-31 14:15 every 4 hours", ["until 8pm"]),
        ("pills every day for 10 days", "", "01-01 09:00 every day", ["for 10 days"]),
        ("call at 5 about Friday", "", "12-31 17:00", ["about Friday"]),
        ("call tomorrow after the meeting", "", "01-01 09:00", ["after the meeting"]),
        ("book a table for Saturday at 7pm", "tomorrow", "01-01 09:00", ["Saturday", "7pm"]),
        ("order the eggs by Easter", "on Monday", "01-04 09:00", ["by Easter"]),
    ],
)
def test_words_that_leave_the_first_time_as_it_is_are_named_beside_it(text, when, due, unread):
    assert read(text, when) == (due, unread)


@pytest.mark.parametrize(
    ("words", "day"),
    [
        ("a week from Monday", date(2027, 1, 11)),
        ("Tue", date(2027, 1, 5)),
        ("next Friday", date(2027, 1, 8)),
        ("Friday next week", date(2027, 1, 8)),
        ("the day after tomorrow", date(2027, 1, 2)),
        ("the 16th", date(2027, 1, 16)),
        ("the first Monday in February", date(2027, 2, 1)),
        ("the end of next month", date(2027, 1, 31)),
        ("1/15", date(2027, 1, 15)),
    ],
)
def test_a_todo_a_note_a_question_and_a_last_day_agree(words, day):
    assert read_schedule(f"the fair is {words}", THURSDAY).due.date() == day
    assert days_of(f"The fair is {words}", TODAY) == [day.isoformat()]
    assert stretch_in(f"what is on {words}?", TODAY).first == day
    assert last_day_of(words, TODAY) == last_day_in(f"No deploys until {words}", TODAY).day == day


@pytest.mark.parametrize(
    ("text", "words", "day"),
    [
        ("dont push, CI is down today", "today", "2026-12-31"),
        ("From now on until Friday, do not merge", "until Friday", "2027-01-01"),
        ("skip the payment tests this week", "this week", "2027-01-03"),
        ("use staging for the next 3 days", "the next 3 days", "2027-01-03"),
        ("be terse for the rest of the day", "rest of the day", "2026-12-31"),
        ("no merges until March", "until March", "2027-02-28"),
        ("no merges through March", "through March", "2027-03-31"),
        ("no deploys until 1/2", "until 1/2", "None"),
        ("no deploys until Easter", "until Easter", "None"),
    ],
)
def test_a_sentence_may_name_its_last_day(text, words, day):
    found = last_day_in(text, TODAY)
    assert (found.words, str(found.day)) == (words, day)


@pytest.mark.parametrize(
    "text",
    ["use today's date", "from today use tabs", "keep logs for 30 days", "run `report --until Friday`"],
)
def test_a_lasting_sentence_has_no_last_day(text):
    assert last_day_in(text, TODAY) is None


@pytest.mark.parametrize("words", ["the release", "1/2/2027", "Friday or so", ""])
def test_a_last_day_is_read_whole_or_not_at_all(words):
    assert last_day_of(words, TODAY) is None


def test_a_time_that_the_clocks_skip_or_repeat_comes_once_a_day_and_does_not_drift():
    for month, day, hours in ((3, 27, [3, 2]), (10, 30, [2, 2])):
        due, seen = datetime(2027, month, day, 2, 30, tzinfo=BERLIN), []
        for _ in hours:
            following = around("every day", due, due, "Europe/Berlin", "02:30")[1]
            due = datetime.fromtimestamp(following.timestamp(), BERLIN)
            seen.append(due)
        assert [it.hour for it in seen] == hours
        assert (seen[1].date() - seen[0].date()).days == 1
