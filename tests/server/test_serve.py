"""`maizescan serve` as a process, over real connections."""

import http.client
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing

import httpx2
import pytest
import uvicorn
from helpers import EXAMPLE, assert_refused, maizescan, maizescan_process
from server.hosting import serving

from maizescan import Model
from maizescan.server.api import create_app
from maizescan.server.limits import Limits
from maizescan.server.listen import open_port, url_of


def begin_upload(url, length):
    connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=60)
    headers = {"Content-Type": "multipart/form-data; boundary=b", "Content-Length": str(length)}
    connection.request("POST", "/v1/diagnose", b"--b\r\n", headers)
    return closing(connection)


def test_it_listens_on_loopback_and_keeps_and_logs_nothing(tmp_path, severity_file):
    environment = {**os.environ, "TMPDIR": str(tmp_path), "MAIZESCAN_TOKEN": "s3cret"}
    with serving("--severity-model", severity_file, cwd=tmp_path, env=environment) as server:
        assert server.url.startswith("http://127.0.0.1:")
        files = {"files": ("-1.29,36.82.jpg", EXAMPLE.read_bytes() + bytes(9_000_000))}
        with httpx2.Client(base_url=server.url, trust_env=False, timeout=60) as client:
            assert client.post("/v1/diagnose", files=files).status_code == 401
            (record,) = client.post("/v1/diagnose", files=files, headers={"Authorization": "Bearer s3cret"}).json()
    assert record["probabilities"] == Model().diagnose(EXAMPLE).probabilities
    assert server.log == ""
    assert [path for path in tmp_path.rglob("*") if path.is_file() and path.stat().st_size] == []


def test_a_huge_request_is_refused_before_it_is_sent(severity_file):
    with serving("--severity-model", severity_file) as server:
        with begin_upload(server.url, 999):
            pass  # One that is broken off leaves no trace either.
        with begin_upload(server.url, 10**10) as connection:
            assert connection.getresponse().status == 413
    assert server.log == ""


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_ctrl_c_during_an_upload_prints_nothing(severity_file):
    default = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with serving("--severity-model", severity_file, **default) as server, begin_upload(server.url, 999):
        assert httpx2.get(f"{server.url}/health", trust_env=False, timeout=60).is_success
        while server.poll() is None:  # The first waits for the upload, and the second does not.
            server.send_signal(signal.SIGINT)
            time.sleep(0.5)
    assert server.log == ""


def test_a_silent_upload_is_ended(severity_file):
    app = create_app(Model(severity_model=severity_file), limits=Limits(silent_seconds=0.01))
    server = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with open_port("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=[[listener.dup()]])
        thread.start()
        try:
            with begin_upload(url_of(listener), 999) as connection:
                assert connection.getresponse().status == 408
        finally:
            server.should_exit = True
            thread.join()


def test_a_port_in_use_is_one_line(severity_file):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert_refused(maizescan("serve", "--port", port, "--severity-model", severity_file), f"port {port}")


def test_an_empty_token_does_not_leave_the_server_open():
    assert_refused(maizescan_process("serve", "--port", 0, env={**os.environ, "MAIZESCAN_TOKEN": ""}), "token")


@pytest.mark.parametrize("missing", ["fastapi", "uvicorn", "python_multipart"])
def test_a_missing_extra_is_one_line(missing):
    program = f"import sys; sys.modules[{missing!r}] = None; from maizescan.cli import main; main()"
    finished = subprocess.run([sys.executable, "-c", program, "serve"], capture_output=True, text=True, check=False)
    assert_refused(finished, "'serve' extra", missing)
