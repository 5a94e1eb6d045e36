"""The user sees every receipt, and every notice, once."""

from hippo.store import Store
from hippo.store.database import Database
from tests.hook_shims.claude_code.test_shim import Laptop
from tests.rig.waiting import eventually

SUMMARY = "<summary>We fired the kiln.\nNote to self: The glaze cracks above cone six.</summary>"


def shown(hippo, event="UserPromptSubmit", session="s", **fields):
    return hippo.hook(event, session, prompt="ok", source="startup", **fields).get("systemMessage", "")


def test_a_receipt_from_a_compaction_comes_with_that_projects_next_prompt(hippo):
    assert shown(hippo) == shown(hippo, "PostCompact", compact_summary=SUMMARY) == ""
    assert shown(hippo, session="other", project="/other") == ""
    assert "glaze cracks" in shown(hippo)
    assert shown(hippo) == ""


def test_a_receipt_from_a_compaction_in_an_outage_comes_once(hippo, tmp_path):
    (laptop := Laptop(tmp_path, hippo)).unplug()
    laptop.send("PostCompact", compact_summary=SUMMARY)
    laptop.point_at(hippo.port)
    assert f"{laptop.prompt('ok')} {laptop.prompt('ok')}".count("glaze cracks") == 1


def test_a_waiting_receipt_goes_with_its_purged_note(hippo):
    shown(hippo, "PostCompact", compact_summary=SUMMARY)
    [note] = hippo.get("/api/memories", q="glaze")["items"]
    hippo.call("DELETE", f"/api/memories/{note['id']}", purge=True)
    assert "glaze" not in shown(hippo)


async def test_a_notice_comes_once_even_if_the_reply_is_lost_and_a_standing_one_at_every_start(hippo):
    assert shown(hippo) == ""
    db = await Database.open(hippo.database_url)
    await Store(db).notices.stand("lost", "The store has gone.")
    await Store(db).notices.leave(None, "Hippo learnt 3 notes.")
    await db.close()
    same_hook = {"X-Hippo-Hook": "h"}
    ids = iter(range(10_000))
    eventually(lambda: same_hook.update({"X-Hippo-Hook": f"h{next(ids)}"}) or shown(hippo, headers=same_hook))
    assert shown(hippo, headers={**same_hook, "X-Hippo-Replay": "1"}) == "Hippo learnt 3 notes."
    assert shown(hippo) == ""
    assert shown(hippo, "SessionStart", "a") == shown(hippo, "SessionStart", "b") == "The store has gone."
