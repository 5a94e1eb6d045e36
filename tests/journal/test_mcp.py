import json
import re

from mcp import Client, StdioServerParameters

from tests.journal.samples import CAPTURE


def server(hippo, cwd, **env):
    program, *arguments = hippo.program
    return Client(
        StdioServerParameters(command=program, args=[*arguments, "mcp"], env=hippo.env | env, cwd=cwd)
    )


async def test_the_sdks_client_calls_every_tool(hippo, tmp_path):
    project, called = str(tmp_path), set()
    todo = hippo.call("POST", "/api/todos", {"text": "Pay for the gas", "project": project})["id"]
    foreign = hippo.remember("Another project's secret", project="/elsewhere")
    async with server(hippo, tmp_path) as client:

        async def call(tool, fails=False, **arguments):
            called.add(tool)
            result = await client.call_tool(tool, arguments)
            assert result.is_error == fails, result
            return result.content[0].text

        assert "Saved" in await call("elle_hibernate", text=CAPTURE)
        assert "chimney" in await call("elle_get_anti_goals")
        state = {"vibe": "calm", "antiGoals": "No new glazes", "metrics": {"shockScore": 5}}
        await call("elle_hibernate", entry={"builds": "A shelf"}, save_state=state)
        assert "No new glazes" in await call("elle_get_anti_goals")
        assert "nothing to save" in await call("elle_hibernate", fails=True)

        await call("elle_update_l1", text="Ines runs the pottery.")
        await call("elle_update_l1", text="We use metric units.")
        assert re.findall("Ines|metric", await call("elle_get_l1")) == ["Ines", "metric"]
        await call("elle_replace_l1", text="Otto runs the pottery.")
        assert "Ines" not in await call("elle_get_l1")
        assert any("Ines runs" in str(it["body"]["body"]) for it in hippo.get("/api/revisions")["items"])

        await call("elle_append_thread", text="Sweep the yard")
        await call("write_diary", diary="We fired the kiln.", open_items=["Unload it"])
        briefing = await call("elle_get_wake_payload")
        assert all(
            it in briefing for it in ("Otto", "A firing log", "A shelf", "Sweep the yard", "Unload it")
        )

        mark = re.search(r"m\d+", await call("remember", text="The clay comes from Stoke."))[0]
        corrected = await call("revise", id=mark, action="correct", text="The clay comes from Cornwall.")
        assert re.findall("Stoke|Cornwall", await call("recall", query="clay")) == ["Cornwall"]
        await call("revise", id=int(re.search(r"\d+", corrected)[0]), action="forget")
        assert "Cornwall" not in await call("recall", query="clay")
        assert "in this project" in await call("revise", fails=True, id=foreign, action="forget")

        await call("keep_entry", name="A/B kiln", text="The small one.", aliases=["Bertha"])
        assert "The small one." in await call("recall", query="Bertha")

        assert "Pay for the gas" in await call("finish_todo")
        await call("finish_todo", id=todo)
        stats = json.loads(await call("elle_stats"))
        assert (stats["totals"]["open_todos"], stats["totals"]["diaries"], stats["this_project"]) == (
            0,
            1,
            project,
        )
        tools = (await client.list_tools()).tools
        assert called == {tool.name for tool in tools}
        overwriting = {tool.name for tool in tools if tool.annotations.destructive_hint}
        assert overwriting == {"elle_replace_l1", "finish_todo", "keep_entry", "revise"}

        await call("remember", text="The laptop with the M1 chip builds slowly.")
        assert "builds slowly" in await call("recall", query="M1")

        limits = {"quote": "always use Stoke clay", "until": "2099-01-31", "branch": "feat"}
        assert "your own note" in await call("remember", text="Always use Stoke clay.", **limits)
        recalled = await call("recall", query="Stoke clay")
        assert "(Claude's note; until 2099-01-31; only on the branch feat) Always use" in recalled
    assert "Claude noted a rule" in hippo.hook("SessionStart", project=project)["systemMessage"]


async def test_started_in_the_root_folder_as_by_claude_desktop_it_files_globally(hippo):
    async with server(hippo, "/") as client:
        await client.call_tool("write_diary", {"diary": "A chat about glazes."})
    [diary] = hippo.get("/api/diaries")["items"]
    assert (diary["project"], diary["source"]) == (None, "claude-chat")


async def test_while_the_daemon_is_down_a_tool_says_how_to_start_it(new_daemon):
    async with server(new_daemon(), "/") as client:
        result = await client.call_tool("remember", {"text": "x"})
    assert result.is_error
    assert "hippo start" in result.content[0].text
