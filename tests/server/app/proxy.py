"""The HTTP API in this process, behind a proxy that fails on demand."""

from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler

from fastapi.testclient import TestClient
from server.hosting import listening

from maizescan.server.api import create_app


class _Relay(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.may_answer.wait()
        fault = self.server.fault
        if fault == "down":
            return
        answer = self.server.files.get(self.path)
        if answer is None:
            answer = self.server.api.request(self.command, self.path, content=body, headers=dict(self.headers))
            if self.path.endswith(".js"):  # Every new phone asks for all of them again.
                self.server.files[self.path] = answer
        status, kind, content = answer.status_code, answer.headers.get("Content-Type", ""), answer.content
        if fault in ("502", "login page"):
            status, kind, content = 502 if fault == "502" else 200, "text/html", b"<h1>Proxy</h1>"
        with suppress(ConnectionError):  # The app may have given up.
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", len(content))
            self.end_headers()
            self.wfile.write(content[: len(content) // 2] if fault == "cut" else content)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def behind_a_proxy(model, **options):
    """The server has a `url`, its `api`, a `fault` to set, and the switch `may_answer`."""
    with TestClient(create_app(model, **options)) as api, listening(_Relay) as server:
        server.api, server.fault, server.files = api, None, {}
        yield server
