"""Ask Codex one thing, with no tools, hooks or transcript."""

import json
from pathlib import Path

from hippo.errors import HippoError
from hippo.files import write_atomically
from hippo.learning.asking import SYSTEM_PROMPT, Headless, ModelReply, complaint_of, run_program
from hippo.text import one_line

LOOKUP_SECONDS = 60
FEATURES = """apps browser_use computer_use goals hooks image_generation memories multi_agent plugins
    shell_tool sleep_tool tool_suggest unified_exec view_image"""
SETTINGS = (
    *(f"features.{feature}=false" for feature in FEATURES.split()),
    'web_search="disabled"',
    "tools.experimental_request_user_input.enabled=false",
    "skills.include_instructions=false",
    "include_environment_context=false",
    "project_doc_max_bytes=0",
    "notify=[]",
)
# No setting takes these tools away: Codex's catalogue gives them to each model.
WITHOUT_TOOLS: dict[str, object] = {
    "tool_mode": None,
    "multi_agent_version": None,
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
    "shell_type": "disabled",
}
# A "$name" in an old prompt would call that skill in.
WIDE_DOLLAR = "\N{FULLWIDTH DOLLAR SIGN}"


def _ask(request: str, folder: Path, seconds: float) -> ModelReply:
    settings = [word for setting in (*SETTINGS, *_settings_in(folder)) for word in ("-c", setting)]
    command = ["codex", "exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"]
    output = run_program([*command, *settings, "-"], request.replace("$", WIDE_DOLLAR), folder, seconds)
    try:
        events = [json.loads(line) for line in output.stdout.split("\n") if line]
        last = events[-1]
        if last["type"] != "turn.completed":
            raise HippoError(f"Codex failed: {one_line(str(last.get('error', last)['message']), 300)}")
        items = [event["item"] for event in events if event["type"] == "item.completed"]
        text = [item["text"] for item in items if item["type"] == "agent_message"][-1]
        tokens = last["usage"]["input_tokens"] + last["usage"]["output_tokens"]
    except (ValueError, LookupError, TypeError):
        raise HippoError(f"Codex failed: {complaint_of(output)}") from None
    return ModelReply(text.replace(WIDE_DOLLAR, "$"), tokens)


def _settings_in(folder: Path) -> list[str]:
    """Those that depend on the user's models and MCP servers, which Codex is asked for."""
    codex = ("codex", "-c", "features.plugins=false", "-c", "features.apps=false")
    models = run_program([*codex, "debug", "models"], "", folder, LOOKUP_SECONDS)
    servers = run_program([*codex, "mcp", "list", "--json"], "", folder, LOOKUP_SECONDS)
    try:
        catalogue = [model | WITHOUT_TOOLS for model in json.loads(models.stdout)["models"]]
        names = [server["name"] for server in json.loads(servers.stdout)]
    except (ValueError, LookupError, TypeError):
        complaint = complaint_of(models if models.returncode else servers)
        raise HippoError(f"This Codex cannot be run without its tools: {complaint}") from None
    write_atomically(folder / "models.json", json.dumps({"models": catalogue}))
    write_atomically(folder / "task.txt", SYSTEM_PROMPT)
    return [
        f"model_catalog_json={folder / 'models.json'}",
        f"model_instructions_file={folder / 'task.txt'}",
        *(f"mcp_servers.{name}.enabled=false" for name in names),
    ]


HEADLESS = Headless("codex", "the model that your Codex uses", _ask)
