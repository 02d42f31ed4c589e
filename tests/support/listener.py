"""A loopback server that hears notifications.

Tests import this before pytest loads it as a plugin, hence PYTEST_DONT_REWRITE.
"""

import json
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue
from threading import Event, Thread

import pytest

TOKEN = "plainlookingword"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.heard.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.may_answer.wait()
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def listener(machine, monkeypatch):
    """The user's policy names its `url`. It answers with `status`, once it `may_answer`."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name in ("CI", "GITHUB_ACTIONS"):
            monkeypatch.delenv(name)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.may_answer, server.status = Queue(), Event(), 200
        server.may_answer.set()
        server.url = f"json://127.0.0.1:{server.server_port}/{TOKEN}"
        server.policy = machine.state / "policy.yaml"
        machine.state.mkdir(exist_ok=True)
        server.policy.write_text(f"notify:\n  - {server.url}\nretention: 90d\n")
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.may_answer.set()
        server.shutdown()
