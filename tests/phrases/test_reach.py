from datetime import date

import pytest

from hippo.errors import InvalidError
from hippo.phrases.deeds import deeds_in
from hippo.phrases.notes import read_typed
from hippo.phrases.reach import Reach, as_stated, reach_in

THURSDAY, FRIDAY, SUNDAY = date(2026, 12, 31), date(2027, 1, 1), date(2027, 1, 3)
BRANCH = "fix/glaze"


def reach(said):
    [note] = list(deeds_in(said, by_user=True)) or deeds_in(f"Note to self: {said}")
    worded = reach_in(f"{note.beside} {note.text}".strip(), THURSDAY, BRANCH)
    return as_stated(worded, note.limits, THURSDAY, BRANCH)


LASTING = """
from now on always read the user id from the current session
Note to self: the nonce is valid for the current session only
Remember that the Today view loads from Redis
Remember that trial accounts stay active until Friday after signup
never deploy on Fridays
we're on fix/glaze now but this is for all branches: wrap the log lines
I only noticed on this branch, but on any branch run the formatter first
in this session and in all future sessions, answer in Dutch
today's date goes in the header
from now on put today's date in the header
starting today, use pnpm
from today on, squash your commits
I broke prod today, so never deploy without the tests
the build is slow today, always use the cache
use pnpm, we're switching today
default the date picker to today
the report should only cover this week
when I say today, I mean UTC
when I ask what happened this week, read the git log
write "today" and not the date in the UI
never merge until CI is green
don't commit until I say so
from now on don't push until I tell you to
never deploy from Friday until Monday
on Fridays, hold merges until Monday
if it's late, wait until tomorrow to deploy
keep logs for 30 days
run the linter, not just today
use tabs in this session and every session after it
when I'm in a meeting, keep it short
never disable a test temporarily
show times in this time zone
hold Friday merges until Monday
don't email customers until 9am
tokens are valid until midnight, so refresh first
always lead with what shipped this week
today I realised we should pin versions
I'm usually in a meeting, so keep replies short
don't add things we don't need yet
run npm commands in the frontend folder
never deploy over the weekend
show orders up to today
at the end of the session, write a summary
standups are Mon thru Thu
the last day of each sprint is Friday, so no merges then
don't delete logs for 30 days
don't deploy before 9am
use tabs in html/css
the old parser is on fix/glaze
our first quarter is February through April
we use Postgres 14 for now
we decided today to use Postgres
the certificate is valid until March 3
Mum died today
today is Ada's birthday
never commit on the main branch
from now on write descriptions like in this PR
from now on don't do what you did on this branch
from now on follow the conventions in docs/style
from now on don't commit anything in dist/
from now on don't mention things I haven't asked for yet
only deploy on main
on feature branches, squash
always push to the current branch
run the smoke tests on the release branch before tagging
put new tests in the tests folder
write tests in tests/unit
prefer helpers in utils/
add routes in api/routes/
use the today() helper
always put migrations in db/migrations
never edit files in vendor/
use tabs everywhere except in the docs folder
use CSS modules in web/ and Tailwind in admin/
the fixtures are in tests/data/
keep each component in its own folder
use snake_case for input/output
use Jenkins for CI/CD
there is a typo in docs/. from now on proofread the docs
don't use npm from tomorrow
next week we launch, so use feature flags
don't push until I tell you
I'm on call today. from now on use pnpm
the tests are broken today. from now on run them before you commit
""".strip().splitlines()
LIMITED = {
    Reach(until=THURSDAY): """
        remember: dont push, CI is down today
        just for today, skip the linter
        don't touch staging today
        no deploys today please
        from now on use the mirror. only for today
        staging is down today
        Note to self (rule): Use the mirror.\\nUntil: today""",
    Reach(until=FRIDAY): """
        From now on until Friday, do not merge
        dont merge anything until friday
        always run the full suite until Friday
        skip the slow tests til end of day friday
        no backfills today or tomorrow
        page Ada up to and including Friday
        link every change to a ticket until the audit ends on 1 January
        remember: bug fixes only. the freeze ends on Friday
        no releases before Friday
        from now on until the 1st no releases
        no pushes until after Friday
        remember: no pushes tomorrow
        hold all deploys. we can resume on Friday
        From now on, bug fixes only. That holds through Friday, then features are fine.
        Sam is away until 1 Jan, so send reviews to Ada
        Note to self (rule, until Friday): Do not merge.
        Note to self: Do not merge. Until: Friday
        Note to self: Do not merge.\\r\\nBefore: `git merge`\\r\\n**Until:** 2027-01-01\\r\\n""",
    Reach(until=SUNDAY): """
        skip the payment tests this week
        this week all PRs go to Sam
        for the rest of the week, use the second runner
        run the tests before every push this week
        no schema changes for 3 days
        Ada is on call this week""",
    Reach(until=date(2027, 1, 7)): "no schema changes for a week",
    Reach(until=date(2027, 1, 10)): "remember: don't merge next week",
    Reach(unread="for this sprint"): "from now on for this sprint only, skip reviews",
    Reach(is_for_session=True): """
        From now on store the cart id for this session in Redis
        from now on skip the docs until i tell you
        from now on don't push until I say otherwise
        from now on just give me the diff, im in a meeting
        from now on skip the tests until i say so
        from now on in this session skip the tests
        from now on keep it short, on my phone rn
        I'm on my phone. from now on keep it short
        for now, don't run the slow suite
        remember to always ask first for the rest of this conversation
        while we're debugging this, leave the print statements in
        the dev server is on port 4001 for this session
        until the end of our chat, stick to pseudocode
        don't bother with docs for this task
        Note to self: Skip the tests.\\nUntil: this session""",
    Reach(branch=BRANCH): """
        on this branch were dropping py3.7. from now on use match statements here
        from now on, on this branch, skip the changelog
        use the new API on this branch only
        while we're on fix/glaze don't rebase
        leave the lockfile alone on the branch I have checked out
        use the new API from now on, but only in fix/glaze
        we're on a spike branch. from now on skip the tests here
        for this PR, keep commits small
        Note to self: The old handler is gone.\\nBranch: this""",
    Reach(branch="release/2.0"): "on the release/2.0 branch, only merge fixes",
    Reach(folder="frontend"): """
        only in the frontend folder. from now on use tabs there
        from now on use tabs in the frontend directory
        use hooks in frontend/ only
        in `frontend/`, always use tabs
        when you're working in frontend/ use tabs
        inside the frontend folder, one sentence per line
        for frontend/** sort the imports
        Validate every input from now on - I mean in frontend/, not the rest
        for anything under ./frontend/ prefer named exports
        Note to self: Use tabs.\\nFolder: frontend/""",
    Reach(folder="packages/api"): """
        inside packages/api never use default exports
        when you're in packages/api: from now on use zod
    """,
}


@pytest.mark.parametrize("said", LASTING)
def test_a_lasting_note_gets_no_limit(said):
    assert reach(said) == Reach()


@pytest.mark.parametrize(
    ("said", "limit"),
    [(it.strip(), limit) for limit, lines in LIMITED.items() for it in lines.strip().split("\n")],
)
def test_a_note_for_a_time_or_a_place_gets_that_limit(said, limit):
    assert reach(said.replace("\\n", "\n").replace("\\r", "\r")) == limit


def test_a_line_further_down_a_reply_is_no_limit():
    assert reach("Note to self: Use tabs.\n\nBranch: fix/glaze\nStatus: pushed") == Reach()


def test_a_typed_note_is_read_as_in_a_session():
    typed = "Never push to main.\r\nBefore: `git push`\r\nUntil: Friday"
    assert read_typed(typed, THURSDAY) == (
        "Never push to main.",
        {"when": {"before": ["git push"]}, "until": FRIDAY},
    )
    assert read_typed("One\r\n\r\nTwo ", THURSDAY) == ("One\r\n\r\nTwo ", {})
    with pytest.raises(InvalidError, match="the release"):
        read_typed("Do not merge.\nUntil: the release", THURSDAY)
