import pytest

from hippo.hook_shims.common.privacy import privacy_asked
from hippo.hook_shims.common.redaction import warily


@pytest.mark.parametrize(
    "marked",
    [
        "It works with admin / «S3cr3t!pass99» now.",
        "The correct one is `«vN7qLw2pZx9r»`.",
        "The charge on «4111 1111 1111 1111» failed, as did «5500-0000-0000-0004» and «378282246310005».",
        "Try «Summer2024» or «P@ssword» or **«Tr0ub4dor&3»**",
        "The login failed because it is «hunter2», in lower case.",
        "Pay into «DE89 3704 0044 0532 0130 00». Her number is «078-05-1120».",
        "Set X=«9f8e7d6c5b4a39281706f5e4d3c2b1a0» and open https://example.com/share/«Zk3Qp9Lm2Xv7»",
        "It was «3f2b8c1e-9a4d-4e7b-b1c6-0d5e8f7a2b3c» all along. The door code was «48213».",
        "Use «kQzXwPbRtYvN» there.",
        "It takes root:«letmein99», and the card «4111.1111.1111.1111».",
        "Why does the db login fail? use postgres / «letmein»",
        "db login admin/«changeit», and sign in to the queue as guest:«rabbit».",
        "Staging login bob/«changeit», and the creds are j.doe:«opensesame».",
        "Log in as ada@example.com/«swordfish» (credentials: deploy/«rosebud»)",
        "A wrong password. The correct one is `«opensesame»`.",
    ],
)
def test_what_is_kept_unasked_loses_any_word_that_could_be_a_secret(marked):
    parts = marked.replace("»", "«").split("«")
    left = "".join("[redacted]" if place % 2 else part for place, part in enumerate(parts))
    assert warily("".join(parts)) == left
    assert warily(left) == left


@pytest.mark.parametrize(
    "text",
    [
        "SQLSTATE 40001 and TS2345 in src/api/v2/handlers.py:120, since 2026-12-31 at 14:30",
        "Pin react@18.2.0 and @types/node@20, see acme/shop#412 or mail ada@example.com",
        "getUserById, XMLHttpRequest, ERC20Permit, float32, sha256sum, k8s-prod-eu1, x86_64 and ECONNREFUSED",
        "The login uses oauth2 with base64 on python3.12, in 20240101120000_add_users.sql",
        "Never commit secrets.\nFor read / write tests it is `make check`.",
        "The login is in admin/views.py and admin/auth/forms, behind /admin/login",
        "Login is src/auth.py, or log in with scripts/dev/token",
        "Sign in with https://example.com or login localhost:8080",
        "Fixed in a1b2c3d! It took 1500ms on 192.168.1.20:5433. Really?",
    ],
)
def test_what_is_kept_unasked_keeps_its_technical_words(text):
    assert warily(text) == text


@pytest.mark.parametrize(
    ("text", "is_private"),
    [
        ("Off the record, don't save this anywhere: we are letting Priya go.", True),
        ("why does it crash? (off the record)", True),
        ("this is strictly off-the-record but he is leaving", True),
        ("keep this off the record please", True),
        ("dont remember this but I am interviewing elsewhere", True),
        ("Please do not store any of this.", True),
        ("Don't write this down: the deal is off", True),
        ("between you and me, the audit failed", True),
        ("off record, we are letting him go", True),
        ("Priya is leaving. Don't save that anywhere", True),
        ("this is confidential, don't save it", True),
        ("this is sensitive so dont log it", True),
        ("don't keep a record of this", True),
        ("don't put it in your memory", True),
        ("dont store what im telling you", True),
        ("Just so you know off the record we are letting Priya go", True),
        ("Do not log this. Priya is leaving", True),
        ("Between us, Priya is leaving", True),
        ("Priya is leaving (don't write that down). Why does it crash?", True),
        ("Priya is leaving, don't save that. Why does it crash?", True),
        ("dont remember any of this pls", True),
        ("Confidential, do not record: Priya is leaving", True),
        ("This shouldn't be saved anywhere: Priya is leaving", True),
        ("I don't want this stored: Priya is leaving", True),
        ("I'd rather you didn't remember this, but Priya is leaving", True),
        ("Don't save anything from this conversation", True),
        ("Don't store anything I say here", True),
        ("Please do not retain this information.", True),
        ("you must not save this anywhere", True),
        ("nothing from this chat should be saved", True),
        ("Don't keep this: Priya is leaving", True),
        ("OTR: Priya is leaving", True),
        ("keep this private but I am interviewing", True),
        ("this is confidential: we are being bought", True),
        ("don't save this, just print it", False),
        ("don't log this, it's too noisy", False),
        ("keep it private. other modules must not call it", False),
        ("I don't remember what I just said, scroll up", False),
        ("Don't keep this, use the other approach", False),
        ("don't write this, I will do it myself", False),
        ("no, don't save that", False),
        ("add an off the record mode", False),
        ("this shouldn't be stored in a cookie", False),
        ("keep this private and add a getter", False),
        ("don't put this in memory, stream it", False),
        ("read the id off the record before saving", False),
        ("don't save this file yet", False),
        ("don't store this in localStorage", False),
        ("I don't remember this function", False),
        ("I don't remember this. What does it do?", False),
    ],
)
def test_a_turn_is_off_the_record_when_the_user_says_so(text, is_private):
    assert bool(privacy_asked(text)) == is_private


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("don't remember what I just said", "last turn"),
        ("oh, that's off the record", "last turn"),
        ("pls don't save that anywhere", "last turn"),
        ("Priya is leaving. Don't save that anywhere", "turn"),
        ("off the record: fix that test", "turn"),
    ],
)
def test_a_request_that_only_points_back_is_about_the_last_turn(text, asked):
    assert privacy_asked(text) == asked
