"""What the daemon does with a study's findings."""

from uuid import uuid4

import pytest

from benchmarks.rig import PROJECT


def note(text, *replaces, **fields):
    blank = {"kind": "fact", "when": {}, "broad": [], "quote": None, "until": None}
    return {**blank, "text": text, "replaces": replaces, "created_at": "2026-03-01T12:00:00Z", **fields}


def study(hippo, *notes, retire=(), **fields):
    batch = {"project": PROJECT, "sessions": ["s"], "turns": [uuid4().hex], "notes": notes, "hunches": []}
    retired = [{"id": memory_id, "why": "The kiln was sold."} for memory_id in retire]
    return hippo.call(
        "POST", "/api/studies", {**batch, "retire": retired, "tokens": 9, "dollars": None, **fields}
    )


def ids_of(found):
    return [change["memory"]["id"] for change in found["changes"]]


def live(hippo):
    return {it["text"]: it for it in hippo.get("/api/memories")["items"]}


def undo(hippo, found):
    return hippo.call("POST", f"/api/studies/{found['id']}/undo")


def test_a_later_study_corrects_merges_and_retires_and_its_undoing_puts_all_back(hippo):
    texts = [
        "Use gas to fire.",
        "Clay is in the shed.",
        "Slip is in the shed.",
        "The kiln leaks.",
        "Tea at four.",
    ]
    gas, clay, slip, leak, _ = ids_of(study(hippo, *(note(it, when={"paths": ["kiln.py"]}) for it in texts)))
    before = live(hippo)
    new = [
        note("Use wood to fire.", gas),
        note("Clay and slip are in the shed.", clay, slip),
        note("Pots dry."),
    ]
    later = study(hippo, *new, note("Tea at four."), retire=[leak])
    assert later["counts"] == {"added": 1, "corrected": 1, "merged": 1, "retired": 1}
    assert set(live(hippo)) == {"Tea at four.", *(it["text"] for it in new)}
    assert live(hippo)["Use wood to fire."]["when"] == {"paths": ["kiln.py"]}
    assert undo(hippo, later)["undone"]
    assert {text: it["id"] for text, it in live(hippo).items()} == {
        text: it["id"] for text, it in before.items()
    }
    with pytest.raises(RuntimeError, match="409"):
        undo(hippo, later)


def test_studies_can_be_undone_in_any_order_and_spare_what_the_user_edited(hippo):
    first = study(hippo, note("Use gas to fire."), note("Tea at four."))
    gas, tea = ids_of(first)
    second = study(hippo, note("Use wood to fire.", gas))
    hippo.call("PATCH", f"/api/memories/{tea}", {"text": "Tea at five."})
    undo(hippo, first)
    assert set(live(hippo)) == {"Use wood to fire.", "Tea at five."}
    undo(hippo, second)
    assert set(live(hippo)) == {"Tea at five."}


def test_the_users_notes_are_only_pointed_out_and_another_projects_are_out_of_reach(hippo):
    typed = hippo.remember("Use gas to fire.", project=PROJECT)
    [edited] = ids_of(study(hippo, note("The kiln leaks.")))
    hippo.call("PATCH", f"/api/memories/{edited}", {"kind": "rule"})
    elsewhere = hippo.remember("Looms are oiled weekly.", project="/projects/mill", speaker="claude")
    found = study(hippo, note("Use wood to fire.", typed, elsewhere), retire=[edited, elsewhere, 10**9])
    assert found["counts"] == {"added": 1, "pointed_out": 2}
    assert {text: it["concern"] for text, it in live(hippo).items()} == {
        "Use gas to fire.": f"A study found m{ids_of(found)[0]}, which may take its place.",
        "The kiln leaks.": "The kiln was sold.",
        "Looms are oiled weekly.": None,
        "Use wood to fire.": None,
    }
    undo(hippo, found)
    assert [it["concern"] for it in live(hippo).values()] == [None] * 3


def test_what_was_forgotten_or_purged_is_not_learnt_again_in_other_words(hippo):
    texts = ["Always sieve the glaze twice before dipping.", "Marzipan owes the bakery money."]
    forgotten, purged = ids_of(study(hippo, *map(note, texts), hunches=["Marzipan pays late"]))
    hippo.call("DELETE", f"/api/memories/{forgotten}")
    hippo.call("DELETE", f"/api/memories/{purged}", purge=True)
    known = hippo.get("/api/studies/knowledge", project=PROJECT)
    assert (known["unwanted"], known["hunches"]) == (texts[:1], [])
    again = ["Before dipping, the glaze gets sieved two times.", "The bakery is owed a sum by Marzipan."]
    study(hippo, *map(note, again), note("The glaze is kept in the shed."))
    assert set(live(hippo)) == {"The glaze is kept in the shed."}


def test_a_batch_with_one_bad_note_stores_nothing(hippo):
    with pytest.raises(RuntimeError, match="422"):
        study(hippo, note("Pots dry."), note("Kilns cool.", when={"paths": ["x" * 1000]}))
    assert (live(hippo), hippo.get("/api/studies")["total"]) == ({}, 0)


def test_a_study_of_several_batches_is_one_study_with_one_line_for_the_user(hippo):
    first = study(hippo, note("Pots dry."), dollars=0.5)
    study(hippo, note("Kilns cool."), study=first["id"], sessions=["s", "t"], dollars=0.25)
    [listed] = hippo.get("/api/studies", project=PROJECT)["items"]
    assert (listed["sessions"], listed["cost"]) == (2, {"tokens": 18, "dollars": 0.75})
    told = hippo.hook("SessionStart", source="startup")["systemMessage"]
    assert (told.count("studied"), "2 new notes" in told) == (1, True)
