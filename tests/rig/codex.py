"""The real Codex client, talking to a mock of the Responses API on loopback."""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.rig.npm import npm_install

VERSION = "0.177.4"
CONFIG = """\
model_provider = "mock"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
otel.metrics_exporter = "none"
features = {{plugins=false, remote_plugin=false, apps=false, daemon_auto_start=false}}
model_providers.mock = {{name="mock", base_url="http://127.0.0.1:{port}/v1", env_key="MOCK_KEY"}}
"""


def client_program():
    """Our own copy from npm. The platform package's program runs without Node."""
    return min(npm_install("codex", {"@openai/codex": VERSION}).glob("@openai/codex-*/vendor/*/bin/codex"))


def script(code):
    """A reply that calls tools, as current models do: from JavaScript."""
    return {"type": "custom_tool_call", "name": "exec", "input": code}


def shell(command):
    return script(f"text(await tools.exec_command({json.dumps({'cmd': command})}))")


def patch(*lines):
    text = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
    return script(f"text(await tools.apply_patch({json.dumps(text)}))")


class MockApi(ThreadingHTTPServer):
    """Answers with the next of `replies`, then with "Done.".

    A reply is text, an item of the API, or a function of the request that gives either.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests = []
        self.replies = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        reply = self.server.replies.pop(0) if self.server.replies else "Done."
        if callable(reply):
            reply = reply(request)
        if isinstance(reply, str):
            item = {
                "type": "message",
                "role": "assistant",
                "content": [{"type": "output_text", "text": reply}],
            }
        else:
            item = {**reply, "call_id": f"call_{os.urandom(4).hex()}"}
        usage = {"input_tokens": 10, "output_tokens": 10, "total_tokens": item.pop("total_tokens", 20)}
        events = [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": os.urandom(4).hex(), "usage": usage}},
        ]
        body = "".join(f"event: {it['type']}\ndata: {json.dumps(it)}\n\n" for it in events).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class Codex:
    """The client in a scratch home. It is given no HIPPO_* variable."""

    def __init__(self, folder):
        self.api = MockApi()
        self.config = folder / "codex"
        self.config.mkdir(exist_ok=True)
        (self.config / "config.toml").write_text(CONFIG.format(port=self.api.server_port))
        self.project = folder / "project"
        self.project.mkdir(exist_ok=True)
        self.shown = ""
        self.env = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(folder),
            "CODEX_HOME": str(self.config),
            "MOCK_KEY": "not-a-key",
        }

    def say(self, text, *replies, resume=False):
        """Run one prompt. Returns the input of each request that the model got, as JSON text."""
        self.api.requests, self.api.replies = [], list(replies)
        command = [client_program(), "exec", "--skip-git-repo-check"]
        if resume:
            command += ["resume", "--last"]
        done = subprocess.run(
            [*command, text],
            env=self.env,
            cwd=self.project,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done
        self.shown = done.stderr + done.stdout
        return [json.dumps(request["input"], ensure_ascii=False) for request in self.api.requests]

    def hooks(self):
        """Each hook as the client itself lists it, with the key and the hash that trust is kept by."""
        messages = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "tests", "version": "1"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.project)]}},
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([client_program(), "app-server"], env=self.env, text=True, **pipes) as server:
            server.stdin.writelines(f"{json.dumps(message)}\n" for message in messages)
            server.stdin.flush()
            answer = next(it for it in map(json.loads, server.stdout) if it.get("id") == 2)
            server.terminate()
        return answer["result"]["data"][0]["hooks"]

    def trust_hooks(self):
        """What the client writes when its user says yes."""
        with (self.config / "config.toml").open("a") as config:
            for hook in self.hooks():
                config.write(
                    f'[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"\n'
                )
