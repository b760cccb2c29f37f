"""The peers, in an environment of the benchmark's own: Ultralytics is AGPL, and neither is a dependency."""

import json
import os
import subprocess
import sysconfig
import venv
from contextlib import contextmanager
from pathlib import Path

WORKER = Path(__file__).parent / "worker.py"


def python_with_peers(folder):
    """It also sees this environment, so both sides have the same PyTorch, Pillow and ONNX Runtime."""
    python, done = folder / "bin/python", folder / "installed"
    if not done.exists():
        venv.create(folder, with_pip=True)
        (packages,) = folder.glob("lib/python*/site-packages")
        (packages / "ours.pth").write_text(f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})")
        install = [python, "-m", "pip", "install", "--quiet"]
        subprocess.run([*install, "ultralytics-opencv-headless", "pi-heif"], check=True)
        subprocess.run([*install, "--no-deps", "openvino"], check=True)  # Without its telemetry package.
        done.touch()
    return python


def offline(python):
    """Ultralytics' settings stay in the benchmark's folder, and it neither reports nor installs."""
    switches = {"YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false", "YOLO_VERBOSE": "false"}
    return os.environ | switches | {"YOLO_CONFIG_DIR": str(python.parents[1])}


@contextmanager
def worker(python, program):
    """A function that has one of `worker.py`'s programs do a job, and gives its answer. The start is paid once."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([python, "-P", WORKER, program], env=offline(python), **pipes) as process:

        def ask(**job):
            print(json.dumps(job, default=str), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield ask
