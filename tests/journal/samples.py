CAPTURE = """\
--- ELLE'S SESSION CAPTURE ---
[JOURNAL ENTRY]
✦ Highlights: The kiln reached cone 10.
~40 pots survived
⚙ What We Built: A firing log
⚖ Key Decisions: Gas, because it is even, over wood
→ Open Threads:
→ order bricks
→ call Ines
↑ Momentum: Strong
♥ Life & Family: Ada turned six
~ Vibe Check: Tired and glad

[KINETIC SAVE-STATE]
[VIBE]:
State: Warm
Directive: Keep answers short
[HOT CACHE]:
🟢 shelf paint
🔴 thermocouple drifts
🟡 glaze order
[THE ZEIGARNIK TENSION]:
Primary: Why does the back run cold?
Secondary: The damper
[DECISIONS]:
{
  decision: "Fire with gas",
  rationale: "It is even",
  alternatives: ["wood, split", "electric"],
  reversibility: "hard",
  confidence: "high",
  date: "2025-03-04",
  workstream: "kiln"
}
[GUARDRAILS]:
Ask before buying
[ANTI-GOALS]:
Do not rebuild the chimney
[TRUTH STATUS]:
KNOWN TRUE: The burner works
INFERRED: The flue is narrow
UNKNOWN: The gas pressure
Whether the bricks ship
[THE WAKE-UP INJECTION]:
Primary: So, the cold corner.
Fallback: Is the kiln still standing?
[SESSION METRICS]:
Token Estimate: ~45,000
Workstreams: 2
Shock Score: 3/10
--- END SESSION CAPTURE ---"""

DIARY = """\
--- HIPPO DIARY ---
We chased the cold corner all day. It was the damper.
Completed:
- Freed the damper
Decisions:
- Keep the old burner, because it works
Open:
- Order bricks
Next session: Fire it empty first.
--- END DIARY ---"""
