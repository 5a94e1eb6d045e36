from tests.rig.databases import sql


def texts(hippo, **query):
    return [memory["text"] for memory in hippo.get("/api/memories", **query)["items"]]


def whole_database(hippo):
    tables = sql(hippo.database_url, "SELECT tablename FROM pg_tables WHERE schemaname = 'hippo'")
    return str([sql(hippo.database_url, f"SELECT it::text FROM hippo.{name} AS it") for (name,) in tables])


def test_a_list_comes_back_in_order_and_is_paged_newest_first(hippo):
    notes = [{"text": f"note {day}", "created_at": f"2026-01-0{day}", "tags": ["a"]} for day in (2, 3, 1)]
    assert [it["text"] for it in hippo.call("POST", "/api/memories", notes)] == ["note 2", "note 3", "note 1"]
    assert texts(hippo, limit=1, offset=1) == ["note 2"]
    assert hippo.get("/api/memories", limit=1)["total"] == 3


def test_a_search_sees_all_projects_unless_one_is_named(hippo):
    for project in ("a", "b", None):
        hippo.remember(f"The kettle in {project}", project=project)
    assert len(texts(hippo, q="kettle")) == 3
    assert sorted(texts(hippo, q="kettle", project="a")) == ["The kettle in None", "The kettle in a"]


def test_a_correction_supersedes_and_the_old_text_stays_in_the_history(hippo):
    old = hippo.remember("The office wifi is called Heron")
    clash = hippo.call("POST", "/api/memories", {"text": "The office wifi is called Egret now"})
    assert [it["id"] for it in clash["related"]] == [old]
    new = hippo.call("PATCH", f"/api/memories/{old}", {"text": "The guest wifi is called Heron"})["id"]
    assert old not in [it["id"] for it in hippo.get("/api/memories", q="wifi")["items"]]
    assert [it["id"] for it in hippo.get(f"/api/memories/{new}/history")["items"]] == [new, old]
    assert hippo.http.patch(f"/api/memories/{old}", json={"text": "again"}).status_code == 409


def test_purging_erases_a_memory_and_its_history_from_every_table_and_the_index(hippo):
    hippo.prompt("Note to self: the zanzibar account is overdrawn", "first")
    [old] = hippo.get("/api/memories")["items"]
    hippo.prompt("Hey Memno, what do we know about that account?", "second")
    new = hippo.call("PATCH", f"/api/memories/{old['id']}", {"text": "the zanzibar account is closed"})["id"]
    hippo.reply("Hey Memno, what do we know about that account?", "third", stop_hook_active=True)
    assert hippo.call("DELETE", f"/api/memories/{new}", purge=True)["purged"] == [new, old["id"]]
    assert "zanzibar" not in whole_database(hippo)
    assert hippo.get("/api/stats")["indexed"] == 0


def test_secrets_are_redacted_on_every_way_in(hippo):
    secret = "see https://app:hunter2@example.com/x"
    hippo.remember(secret)
    hippo.call("PUT", "/api/entries/Site", {"body": secret})
    hippo.call("POST", "/api/todos", {"text": secret})
    hippo.prompt(f"Note to self: {secret}\nRemind me to {secret}\nHey Memno, anything on {secret}?")
    hippo.prompt(f"Hey Memno, what do we know about AKIA{'HUNTER22' * 2}?", project="/empty")
    hippo.get("/api/sessions")
    assert "hunter2" not in whole_database(hippo).lower()
    assert "[redacted]@example.com" in texts(hippo)[0]


def test_a_project_that_is_off_is_not_heard_and_takes_nothing(hippo):
    hippo.remember("The kettle is red")
    hippo.call("PATCH", "/api/projects", {"name": "/secret", "off": True})
    said = "Note to self: zanzibar\nHey Memno, what do we know about the kettle?"
    assert hippo.hook("UserPromptSubmit", project="/secret", prompt=said) == {}
    assert (
        hippo.http.post("/api/memories", json={"text": "zanzibar", "project": "/secret"}).status_code == 409
    )
    assert "zanzibar" not in whole_database(hippo)


def test_a_project_that_is_off_stays_off_under_a_new_name(hippo):
    hippo.call("PATCH", "/api/projects", {"name": "/secret", "off": True})
    note = {
        "project": "/secret/src",
        "headers": {"X-Hippo-Project": "example.com/a"},
        "prompt": "Note to self: a b",
    }
    assert hippo.hook("UserPromptSubmit", **note) == {}
    hippo.call("POST", "/api/projects/merge", {"old": "/secret", "new": "example.com/a"})
    assert hippo.hook("UserPromptSubmit", **note) == {}


def test_merging_projects_keeps_both_entries_texts_and_redirects_the_old_name(hippo):
    for project in ("old", "new"):
        hippo.call("PUT", "/api/entries/Ada", {"body": f"From {project}."}, project=project)
    hippo.call("POST", "/api/projects/merge", {"old": "old", "new": "new"})
    assert [it["body"] for it in hippo.get("/api/entries")["items"]] == ["From new.\n\nFrom old."]
    hippo.prompt("Note to self: from a stale clone", project="old")
    assert hippo.get("/api/memories")["items"][0]["project"] == "new"


def test_replacing_an_entry_keeps_its_aliases_and_its_old_text(hippo):
    first = hippo.call("PUT", "/api/entries/CI/CD", {"body": "one", "aliases": ["the pipeline"]})
    second = hippo.call("PUT", "/api/entries/ci/cd", {"body": "two", "based_on": first["updated_at"]})
    assert (second["id"], second["aliases"]) == (first["id"], ["the pipeline"])
    assert hippo.get("/api/revisions", subject=first["uid"])["items"][0]["body"]["body"] == "one"
    stale = hippo.http.put("/api/entries/ci/cd", json={"body": "three", "based_on": first["updated_at"]})
    assert stale.status_code == 409


def test_a_memory_keeps_its_kind_and_triggers_through_a_correction(hippo):
    when = {"commands": ["make  deploy", "make deploy", " "], "paths": [], "errors": None}
    fix = hippo.remember("Deploys need the VPN.", kind="fix", when=when)
    corrected = hippo.call("PATCH", f"/api/memories/{fix}", {"text": "Deploys need the office VPN."})
    assert (corrected["kind"], corrected["when"]) == ("fix", {"commands": ["make deploy"]})
    changed = hippo.call("PATCH", f"/api/memories/{corrected['id']}", {"kind": "rule", "when": None})
    assert (changed["id"], changed["kind"], changed["when"]) == (corrected["id"], "rule", {})
    assert hippo.get("/api/memories", kind="fix")["total"] == 0


def test_a_note_that_states_nothing_is_a_rule_by_its_wording(hippo):
    rule = hippo.remember("Never deploy on a Friday.")
    hippo.remember("Never deploy on a Monday.", kind="fact")
    hippo.remember("The deploy never finished.")
    assert [it["id"] for it in hippo.get("/api/memories", kind="rule")["items"]] == [rule]


def test_unknown_and_oversized_triggers_are_refused_by_name(hippo):
    for when, cause in (
        ({"command": ["ls"]}, "command"),
        ({"paths": list("abcdefghijklmnopqrstu")}, "20 paths"),
    ):
        refusal = hippo.http.post("/api/memories", json={"text": "A note.", "when": when})
        assert refusal.status_code == 422 and cause in refusal.json()["detail"]


def test_a_replacement_keeps_what_it_does_not_state(hippo):
    kept = {"kind": "rule", "when": {"before": ["make deploy"]}, "tags": ["ops"], "until": "2099-01-31"}
    old = hippo.remember("Deploys need the VPN.", **kept)
    assert hippo.cli("remember", "--replaces", f"m{old}", "Deploys need the office VPN.").returncode == 0
    [new] = hippo.get("/api/memories")["items"]
    assert new.items() >= (kept | {"project": None, "text": "Deploys need the office VPN."}).items()
    last = hippo.call("POST", "/api/memories", {"text": "Ask.", "kind": "fact", "supersedes": new["id"]})
    assert (last["kind"], last["when"]) == ("fact", kept["when"])


def test_an_action_on_a_corrected_note_reaches_the_live_version_or_says_that_it_cannot(hippo):
    stale = f"/api/memories/{hippo.remember('The wifi is Heron')}"
    live = hippo.call("PATCH", stale, {"text": "The wifi is Egret"})["id"]
    live = hippo.call("PATCH", f"/api/memories/{live}", {"text": "The wifi is Stork"})["id"]
    assert hippo.call("PATCH", stale, {"text": "The wifi is Heron", "quiet": True})["id"] == live
    assert f"m{live}" in hippo.http.patch(stale, json={"text": "The wifi is Crane"}).json()["detail"]
    assert (hippo.call("DELETE", stale)["id"], texts(hippo)) == (live, [])
    assert (hippo.call("POST", f"{stale}/restore")["id"], texts(hippo)) == (live, ["The wifi is Stork"])
    assert hippo.call("DELETE", stale, purge=True)["still_held_by"] == [f"its later version m{live}"]


def test_a_typed_notes_trigger_and_limit_lines_are_read_as_in_a_session(hippo):
    typed = "Never deploy on a Friday.\nBefore: `make deploy`\nUntil: 31 January 2099"
    note = hippo.call("POST", "/api/memories", {"text": typed, "when": {"cues": ["ship it"]}})
    assert (note["text"], note["until"]) == ("Never deploy on a Friday.", "2099-01-31")
    assert (note["kind"], note["when"]) == ("rule", {"cues": ["ship it"], "before": ["make deploy"]})
    edited = hippo.call("PATCH", f"/api/memories/{note['id']}", {"text": "Never ship.\nBefore: `make ship`"})
    assert (edited["text"], edited["when"]["before"]) == ("Never ship.", ["make deploy", "make ship"])


def test_a_last_day_is_read_from_words_or_refused(hippo):
    note = {"text": "Hold the merges.", "created_at": "2026-12-31T10:00"}
    assert hippo.call("POST", "/api/memories", note | {"until": "Monday"})["until"] == "2027-01-04"
    refusal = hippo.http.post("/api/memories", json=note | {"until": "the release"})
    assert (refusal.status_code, "the release" in refusal.json()["detail"]) == (422, True)


def test_a_record_keeps_the_lines_that_only_look_like_limits(hippo):
    for text in ("The Leeds office\nBranch: Leeds\nFolder: blue one", "Shop hours\nUntil: further notice"):
        note = hippo.call("POST", "/api/memories", {"text": text})
        assert (note["text"], note["branch"], note["folder"], note["until"]) == (text, None, None, None)
    assert hippo.call("POST", "/api/memories", {"text": "Use tabs.\nFolder: web/"})["folder"]
    assert hippo.http.post("/api/memories", json={"text": "Never merge.\nUntil: the launch"}).is_client_error
