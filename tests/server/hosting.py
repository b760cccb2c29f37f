"""Put the app on loopback, as `maizescan serve` and as a static host do."""

import re
import signal
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from helpers import COMMAND


@contextmanager
def serving(*options, command="serve", **popen_options):
    """The process has a `url`. Afterwards it has a `log` too."""
    call = [*COMMAND, command, "--port", "0", *map(str, options)]
    with subprocess.Popen(
        call, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", **popen_options
    ) as process:
        try:
            greeting = process.stdout.readline()
            assert greeting.startswith(("Serving at", "Reviewing at")), greeting
            process.url = re.search(r"http://\S+", greeting)[0]
            yield process
        finally:
            process.send_signal(signal.SIGTERM)
            process.log = process.communicate(timeout=60)[0]


class _Files(SimpleHTTPRequestHandler):
    def send_head(self):
        self.server.requests.append(self.path)
        self.server.may_answer.wait()
        if self.server.is_down:
            return None  # The connection closes with no answer.
        return super().send_head()

    def end_headers(self):
        self.send_header("Cache-Control", "no-store")  # So that only the app's own cache can make it work offline.
        super().end_headers()

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64  # A browser opens more connections at once than the default, and waits a second for each.


@contextmanager
def listening(handler):
    with _Server(("127.0.0.1", 0), handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.may_answer = threading.Event()
        server.may_answer.set()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.may_answer.set()
            server.shutdown()


@contextmanager
def static_host(folder):
    """The server has a `url`, the `requests` so far, and the switches `is_down` and `may_answer`."""
    with listening(partial(_Files, directory=folder)) as server:
        server.requests, server.is_down = [], False
        yield server
