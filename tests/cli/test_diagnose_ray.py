"""Against a real Ray cluster on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from helpers import COMMAND, EXAMPLE, ROOT, assert_refused, leaf, maizescan, maizescan_process, save

# Ray reads these when it is imported. Despite its name, the first keeps it on loopback.
os.environ |= {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(),
}
pytest.importorskip("ray", reason="needs the ray extra")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(scope="module")
def cluster():
    port = free_port()
    with tempfile.TemporaryDirectory() as home:  # Ray needs a short path.
        # With reporting off, Ray still asks which cloud it is in unless this file says, and reports that it is off.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
        quiet = {"HOME": home, "RAY_USAGE_STATS_ENABLED": "0", "RAY_USAGE_STATS_REPORT_URL": "nowhere:"}
        options = [f"--port={port}", f"--temp-dir={home}", "--num-cpus=2", "--object-store-memory=200000000"]
        options += ["--head", "--block", "--include-dashboard=false", "--disable-usage-stats"]
        command = [sys.executable, "-u", "-m", "ray.scripts.scripts", "start", *options]
        head = psutil.Popen(command, env=os.environ | quiet, stdout=subprocess.PIPE, text=True, cwd=home)
        try:
            assert any("Ray runtime started" in line for line in head.stdout)
            yield f"127.0.0.1:{port}", head
        finally:
            for process in [head, *head.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            head.communicate()


def test_records_and_pictures_are_those_of_a_local_run(cluster, tmp_path, trained):
    for side in ("here", "there"):
        plot = shutil.copytree(ROOT / "examples", tmp_path / side / "plot")
        save(leaf("red spot", 1), plot / "more" / "drawing-rust.png")
        shutil.copy(EXAMPLE, plot / "not utf-8 \udcff.jpg")
        (plot / "broken.jpg").write_text("not a photo")
    command = ["diagnose", "plot", "--output", "out.jsonl", "--masks", "seen", "--overlays", "seen", "--model", trained]
    here = maizescan(*command, cwd=tmp_path / "here")
    there = maizescan_process(*command, "--ray", cluster[0], cwd=tmp_path / "there")
    assert (there.returncode, there.stdout, there.stderr) == (1, "", here.stderr)

    def written(side):
        files = [tmp_path / side / "out.jsonl", *(tmp_path / side / "seen").iterdir()]
        return {file.name: file.read_bytes() for file in files}

    assert len(written("here")) == 13
    assert written("there") == written("here")


def test_no_record_is_lost_or_doubled_when_workers_are_killed(cluster, tmp_path):
    address, head = cluster
    photos = [save(leaf("red spot", seed), tmp_path / f"{seed}.png") for seed in range(7)]
    (tmp_path / "plot").mkdir()
    for number in range(600):
        (tmp_path / "plot" / f"{number}.png").symlink_to(photos[number % 7])
    command = ["diagnose", tmp_path / "plot", "--format", "jsonl"]
    output, killed = tmp_path / "out.jsonl", 0
    with subprocess.Popen([*COMMAND, *command, "--ray", address, "--output", output]) as process:
        while process.poll() is None and not killed:
            time.sleep(0.02)
            for worker in head.children(recursive=True) if output.exists() and output.stat().st_size else []:
                with suppress(psutil.NoSuchProcess):
                    if "_diagnose_task" in " ".join(worker.cmdline()):  # Ray names a worker after its task.
                        worker.kill()
                        killed += 1
    assert killed
    assert process.returncode == 0
    assert output.read_text() == maizescan(*command).stdout


@pytest.mark.parametrize("address", ["local", "ray://127.0.0.1:10001", "", None])
def test_a_wrong_address_is_refused_before_results_are_replaced(tmp_path, address):
    (tmp_path / "out.jsonl").write_text('{"path": "earlier"}\n')
    ray = f"--ray={f'127.0.0.1:{free_port()}' if address is None else address}"
    finished = maizescan_process("diagnose", EXAMPLE, "--output", tmp_path / "out.jsonl", ray)
    assert_refused(finished, "No Ray cluster answers" if address is None else "HOST:PORT")
    assert "earlier" in (tmp_path / "out.jsonl").read_text()


def test_a_photo_that_kills_its_worker_gets_an_error_record(cluster, monkeypatch):
    from maizescan import MaizescanError, Model
    from maizescan.diagnosis import cluster as module

    def dying_on(fatal):
        def task(paths, order):
            if fatal is None or fatal in paths:
                os._exit(1)
            from maizescan.diagnosis.cluster import _diagnose_task

            return _diagnose_task(paths, order)

        monkeypatch.setattr(module, "_diagnose_task", task)
        paths = [str(EXAMPLE), "fatal.jpg", *[str(EXAMPLE)] * 14] if fatal else [str(EXAMPLE)]
        return list(module.diagnose_on_cluster(Model(), paths, severity=False, overlays=None, masks=None))

    monkeypatch.setattr(module, "RETRIES", 1)
    with module.connected(cluster[0]):
        results = dying_on("fatal.jpg")
        with pytest.raises(MaizescanError, match="even when they are given no photo"):
            dying_on(None)
    assert (results[1].path, results.pop(1).reason_code) == ("fatal.jpg", "crashed")
    assert results == [Model().diagnose(EXAMPLE)] * 15
