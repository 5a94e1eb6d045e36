"""An invented week of work on an example shop, for the tests and the screenshots."""

from datetime import datetime, timedelta

PROJECT = "example.com/example-shop"

CAPTURE = """Here is the capture.

--- ELLE'S SESSION CAPTURE ---
[JOURNAL ENTRY]
✦ Highlights: The example shop took its first test order, from basket to receipt.
⚙ What We Built: A retry queue for payment webhooks.
⚖ Key Decisions: Prices are whole cents.
→ Open Threads: Refunds for part of an order.
↑ Momentum: Checkout is nearly done.
♥ Life & Family: The cat slept on the keyboard.
~ Vibe Check: Calm and quick.

[KINETIC SAVE-STATE]
[VIBE]:
State: Settled, a little proud
Directive: Keep the steps small
[HOT CACHE]:
🔴 The webhook can arrive before the order exists
[THE ZEIGARNIK TENSION]:
Primary: Partial refunds round the wrong way
Secondary: The receipt has no tax line
[DECISIONS]:
{ decision: "Store prices in cents", rationale: "Floats lost a cent",
  alternatives: ["Decimals, everywhere", "Floats"],
  reversibility: "hard", confidence: "high", workstream: "checkout" }
[GUARDRAILS]: Never charge a card in a test.
[ANTI-GOALS]: Do not redesign the basket.
[TRUTH STATUS]:
KNOWN TRUE: Test orders go through
INFERRED: The retries are harmless
UNKNOWN: How the courier rounds weights
[THE WAKE-UP INJECTION]:
Primary: So, about that last cent in the refund.
Fallback: Where did refunds end up?
[SESSION METRICS]:
Token Estimate: ~42000
Workstreams: 2
Shock Score: 3/10
--- END SESSION CAPTURE ---
"""

ENTRY = {
    "highlights": "The example shop took its first test order, from basket to receipt. "
    "The double charge was a webhook that arrives twice.",
    "builds": "A retry queue for payment webhooks\nReceipts as plain text and HTML",
    "decisions": "Prices are whole cents, because floats lost one in every long basket.",
    "openThreads": "Refunds for part of an order\nThe receipt has no tax line yet",
    "momentum": "Checkout is nearly done.\nSearch is next, once the refunds add up.",
    "personal": "Sparkle, the example cat, slept through all of it.",
    "vibe": "Calm and quick. A good day to stop early.",
    "tags": ["checkout", "payments"],
}
SAVE_STATE = {
    "vibe": {
        "state": "Settled, and a little proud.",
        "directive": "Keep the steps small. Show the test first.",
    },
    "hotCache": "🔴 A webhook can arrive before its order exists\n🟡 The refund test is half written\n"
    "🟢 The courier’s sandbox resets on Mondays",
    "zeigarnikTension": {"primary": "Partial refunds round the wrong way.", "secondary": "No tax line yet."},
    "decisions": [
        {
            "decision": "Store prices as whole cents",
            "rationale": "Floats lost a cent in long baskets.",
            "alternatives": ["Decimals everywhere", "Round at the end"],
            "reversibility": "hard",
            "confidence": "high",
            "workstream": "checkout",
        }
    ],
    "guardrails": "Never charge a real card in a test.",
    "antiGoals": "Do not redesign the basket.",
    "truthStatus": {
        "knownTrue": "Test orders go through.",
        "inferred": "Retries are harmless.",
        "unknown": "",
    },
    "wakeUpInjection": {"primary": "So, about that last cent.", "fallback": "Where did refunds end up?"},
    "metrics": {"tokenEstimate": 42000, "workstreamCount": 2, "shockScore": 3},
    "tags": ["checkout"],
}
EARLIER_DAYS = [
    ("checkout", "The basket survives a reload.", "Keep the basket on the server"),
    ("search", "Searching for “teapot” finds teapots, at last.", "Use the database’s own text search"),
    ("payments", "The sandbox accepted its first card.", "Give each payment an idempotency key"),
]
MEMORIES = [
    "The staging database is reset every Monday at 06:00.",
    "Sparkle hid under the bed for two days after the move on December 16.",
    "Payment webhooks can arrive twice, so every handler checks the event id first.",
]
NOTES = [
    {
        "text": "Never push to main. That ships to customers, so use a branch and a pull request.",
        "kind": "rule",
        "when": {"before": ["git push"]},
    },
    {
        "text": "Old output in `build` hides type errors. Run `make clean` first to see what CI sees.",
        "kind": "fix",
        "when": {"commands": ["make typecheck"], "errors": ["Cannot find module '@shop/ledger'"]},
    },
    {
        "text": "Prices are whole cents everywhere. Only the receipt template divides by 100.",
        "when": {"paths": ["shop/billing/refunds.py"]},
    },
]


def work(daemon, session="example-session"):
    """A session in which a question, an error and a command each bring a note to mind."""

    def use(tool, result="", **given):
        call = {"tool_name": tool, "tool_input": given, "tool_response": result}
        daemon.hook("PostToolBatch", session, PROJECT, tool_calls=[call])

    daemon.hook("SessionStart", session, PROJECT, source="startup")
    daemon.prompt("Add partial refunds to the order page", session, project=PROJECT)
    use("Read", file_path="shop/orders/page.py")
    use("Grep", pattern="refund")
    daemon.reply("An order line can now be refunded alone.", session, project=PROJECT)
    daemon.prompt("Hey Memno, when is staging reset?", session, project=PROJECT)
    daemon.prompt("Run the checks and ship it", session, project=PROJECT)
    use("Bash", "error TS2307: Cannot find module '@shop/ledger'", command="make typecheck")
    daemon.hook("PreToolUse", session, PROJECT, tool_name="Bash", tool_input={"command": "git push"})


def day(age=0):
    return (datetime.now().astimezone() - timedelta(age)).date().isoformat()


def furnish(daemon, ages=(1, 2, 4)):
    def put(age, source, kind, fields):
        daemon.call("PUT", f"/api/journal/{day(age)}/{source}/{kind}", fields, project=PROJECT)

    for age in reversed(ages):
        tag, highlight, decision = EARLIER_DAYS[age % len(EARLIER_DAYS)]
        state = {"decisions": [{"decision": decision}], "metrics": {"shockScore": 2 + age // 12 + age % 3}}
        put(age, "claude-code", "entry", {"highlights": highlight, "tags": [tag]})
        put(age, "claude-code", "save_state", state | {"tags": [tag]})
    put(0, "claude-code", "entry", ENTRY)
    put(0, "claude-code", "save_state", SAVE_STATE)
    put(0, "cowork", "entry", {"highlights": "Sketched the packing slip.", "tags": ["shipping"]})
    diary = {
        "diary": "We chased the double charge all morning, and the fix was four lines.",
        "tasks_completed": ["Made the webhook handler safe to repeat"],
        "open_items": ["Partial refunds"],
        "topics": ["payments"],
    }
    daemon.call("POST", "/api/diaries", diary, project=PROJECT)
    for text in MEMORIES:
        daemon.remember(text, project=PROJECT, speaker="user", tags=["ops"] if "staging" in text else [])
    cat = {"body": "The example cat. Grey, shy, and fond of warm laptops.", "aliases": ["the cat"]}
    daemon.call("PUT", "/api/entries/Sparkle", cat)
    daemon.call("PUT", "/api/entries/How we work", {"body": "Small commits. Tests first.", "pinned": True})
    daemon.call("POST", "/api/todos", {"text": "Renew the sandbox certificate", "due": f"{day(1)}T09:00"})
    daemon.call("POST", "/api/todos", {"text": "Add a tax line to the receipt", "project": PROJECT})
    daemon.call("POST", "/api/todos", {"text": "Ask the courier about weights", "due": f"{day(-1)}T15:00"})
    daemon.call("POST", "/api/memories", [it | {"project": PROJECT, "speaker": "claude"} for it in NOTES])
    work(daemon)


def study_of(hippo, *notes):
    blank = {"kind": "rule", "when": {}, "broad": [], "until": None, "replaces": [], "quote": None}
    dated = [blank | {"created_at": f"{day(3)}T09:00:00Z"} | note for note in notes]
    study = {"project": PROJECT, "sessions": ["one"], "turns": ["a"], "retire": [], "hunches": []}
    hippo.call("POST", "/api/studies", {**study, "notes": dated, "tokens": 10, "dollars": None})
