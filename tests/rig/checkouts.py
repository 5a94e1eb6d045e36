"""Real git repositories, and sessions in them that go through the real shim."""

import json
import os
import re
import shutil
import subprocess
from uuid import uuid4

from benchmarks.rig import context_of, payload
from hippo.hook_shims.claude_code.own_files import folder_name
from hippo.host.home import shim_command


def git(folder, *arguments):
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"]
    command = ["git", *settings, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True, text=True).stdout


def put(folder, files):
    """A file whose text is None is deleted."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            (folder / name).unlink()
        else:
            (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def commit(folder, files=None):
    put(folder, files or {})
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "-m", "A change")


def repository(folder, files=None, remote=None):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    commit(folder, files)
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


class Machine:
    """A user's machine. It has a Hippo home of its own, and reaches the daemon only by HTTP."""

    def __init__(self, hippo, folder):
        self.hippo, self.folder = hippo, folder
        (folder / "hippo").mkdir(parents=True)
        shutil.copy(hippo.home / "token", folder / "hippo")
        self.env = {"HOME": str(folder), "HIPPO_URL": hippo.url, "HIPPO_DEADLINE": "20"}
        self.env["PATH"] = os.environ["PATH"]

    def memory_folder(self, project):
        return self.folder / ".claude/projects" / folder_name(str(project)) / "memory"

    def session(self, folder):
        """One that has started, and whose checks in the background are done."""
        session = Session(self, folder)
        session.hook("SessionStart", source="startup")
        return session


class Session:
    def __init__(self, machine, folder):
        self.machine, self.launched_in, self.cwd, self.id = machine, folder, folder, uuid4().hex
        self.memory = machine.memory_folder(folder)
        self.memory.mkdir(parents=True, exist_ok=True)
        self.shown = ""
        """All that the user has been told."""
        self.briefing = ""

    def hook(self, event, **fields):
        body = payload(
            event, self.id, str(self.cwd), transcript_path=str(self.memory.parent / "s.jsonl"), **fields
        )
        command = shim_command(self.machine.folder / "hippo", installed=False)
        env = self.machine.env | {"CLAUDE_PROJECT_DIR": str(self.launched_in)}
        reader, writer = os.pipe()
        done = subprocess.run(
            command, input=body, env=env, capture_output=True, check=True, pass_fds=[writer]
        )
        os.close(writer)
        with open(reader) as pipe:
            pipe.read()  # What the shim leaves running holds the other end.
        answer = json.loads(done.stdout or "{}")
        self.shown += answer.get("systemMessage", "")
        if event == "SessionStart":
            self.briefing = context_of(answer)
        return answer

    def prompt(self, text):
        return context_of(self.hook("UserPromptSubmit", prompt=text))

    def reply(self, text):
        """Returns the id of the note that it stored, if any."""
        receipt = self.hook("Stop", last_assistant_message=text).get("systemMessage", "")
        return next(map(int, re.findall(r"Noted[^[]*\[m(\d+)\]", receipt)), None)

    def step(self, tool, output="", **given):
        call = {"tool_name": tool, "tool_input": given, "tool_response": output}
        return context_of(self.hook("PostToolBatch", tool_calls=[call]))

    def run(self, command, output=""):
        return self.step("Bash", output, command=command)

    def edit(self, path):
        return self.step("Edit", file_path=str(self.cwd / path))

    def is_paused(self, command):
        return "deny" in str(self.hook("PreToolUse", tool_name="Bash", tool_input={"command": command}))

    def write_memory(self, name, text):
        put(self.memory, {name: text})
        self.step("Write", file_path=str(self.memory / name))

    def end(self):
        self.hook("SessionEnd", reason="other")


def texts(hippo, **query):
    return sorted(memory["text"] for memory in hippo.get("/api/memories", limit=500, **query)["items"])
