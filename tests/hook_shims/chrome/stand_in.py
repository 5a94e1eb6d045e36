"""A stand-in for claude.ai on loopback, over TLS as the extension's manifest demands."""

import os
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.web.npm_tools import node_modules

WITH_COMPOSER = '<body><script src="/editor.js"></script>'
WITH_DRAFT = '<body data-draft="My own words"><script src="/editor.js"></script>'
WITHOUT_COMPOSER = "<body>Down for maintenance"
SIGNED_OUT = (
    '<body><script>history.replaceState(null, "", "/login")</script><script src="/editor.js"></script>'
)


class StandIn(ThreadingHTTPServer):
    """Serves `html` at /new, and collects what is sent in `sent`."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.html = WITH_COMPOSER
        self.sent = []
        self.editor = _bundled(Path(__file__).with_suffix(".js"))
        self.socket = _tls(folder).wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def handle_error(self, *_):
        """Chromium drops its first connection on seeing the certificate."""


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        if self.path == "/editor.js":
            self._send("text/javascript", self.server.editor)
        else:
            self._send("text/html", f"<!doctype html>{self.server.html}".encode())

    def do_POST(self):
        self.server.sent.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self._send("text/plain", b"")

    def _send(self, kind, body):
        self.send_response(200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.end_headers()
        self.wfile.write(body)


def _bundled(script):
    modules = node_modules()
    [esbuild] = modules.glob("@esbuild/*/bin/esbuild")
    env = os.environ | {"NODE_PATH": str(modules)}
    return subprocess.run([esbuild, "--bundle", script], env=env, check=True, capture_output=True).stdout


def _tls(folder):
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=stand-in"]
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context
