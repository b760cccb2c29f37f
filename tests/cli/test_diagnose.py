import csv
import io
import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from helpers import COMMAND, EXAMPLE, assert_refused, maizescan, maizescan_process, records

from maizescan import diagnose
from maizescan.diagnosis.bundled import BUNDLED

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals or file names")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "plot").mkdir()
    for name in ("=é 2.jpg", "=é 10.jpg"):
        shutil.copy(EXAMPLE, tmp_path / "plot" / name)
    return tmp_path / "plot"


def started(*arguments, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*COMMAND, "diagnose", *map(str, arguments)], encoding="utf-8", **pipes | options)


def test_json_lines_are_the_python_record():
    finished = maizescan_process("diagnose", EXAMPLE, "--format", "jsonl")
    assert (finished.returncode, finished.stderr) == (0, "")
    assert records(finished) == [diagnose(EXAMPLE).to_dict()]


def test_a_bad_file_gets_its_row_and_the_batch_goes_on(folder):
    (folder / "=é 3.jpg").write_bytes(EXAMPLE.read_bytes()[:5000])
    finished = maizescan("diagnose", folder)
    header, first, second, last = [line for line in finished.stdout.splitlines() if not line.startswith(" ")]
    assert finished.returncode == 1
    assert header.split() == ["FINDING", "SURE", "PHOTO"]
    assert (first[-6:], second[:5], last[-6:]) == (" 2.jpg", "error", "10.jpg")
    assert "3.jpg\n  The file is truncated" in finished.stdout
    assert "1 error" in finished.stderr


def test_csv_for_a_spreadsheet(folder):
    assert maizescan("diagnose", "=é 2.jpg", "--output", "../out.csv", cwd=folder).returncode == 0
    content = (folder.parent / "out.csv").read_bytes()
    (row,) = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert content.startswith(b"\xef\xbb\xbf")
    assert row["path"] == "'=é 2.jpg"
    assert float(row["p_rust"]) == diagnose(EXAMPLE).probabilities["rust"]

    with (folder.parent / "redirected.csv").open("wb") as file:
        started("=é 2.jpg", "--format", "csv", stdout=file, cwd=folder).communicate()
    assert (folder.parent / "redirected.csv").read_bytes() == content
    assert maizescan_process("diagnose", EXAMPLE, "--format", "csv").stdout.startswith("path,")


def test_a_list_on_standard_input(folder):
    finished = maizescan("diagnose", "-", "--format", "jsonl", input=f"\ufeff{EXAMPLE}\r\n\n{folder}\ngone.jpg")
    paths = [str(EXAMPLE), str(folder / "=é 2.jpg"), str(folder / "=é 10.jpg"), "gone.jpg"]
    assert [record["path"] for record in records(finished)] == paths
    assert finished.returncode == 1


@posix_only
@pytest.mark.parametrize("format", ["table", "csv", "jsonl"])
def test_odd_bytes_in_a_name_stop_nothing(tmp_path, format):
    try:
        shutil.copy(EXAMPLE, tmp_path / os.fsdecode(b"caf\xe9\x1b[2J.jpg"))
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    finished = maizescan_process("diagnose", tmp_path, "--format", format)
    assert (finished.returncode, "caf" in finished.stdout) == (0, True)
    assert format == "csv" or "\x1b" not in finished.stdout


@posix_only
def test_answers_stream_and_ctrl_c_is_quiet():
    with started("-", "--format", "jsonl", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        print(EXAMPLE, file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["path"] == str(EXAMPLE)
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, "")


@posix_only
def test_a_closed_pipe_is_quiet():
    with started(*[EXAMPLE] * 600, "--format", "jsonl") as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (141, "")


def test_wrong_calls_get_one_line(tmp_path):
    assert_refused(maizescan("diagnose", EXAMPLE, "gone.jpg"), "no such file", "gone.jpg")
    assert_refused(maizescan("diagnose", tmp_path), "no photos", tmp_path.name)
    assert_refused(maizescan("diagnose", EXAMPLE, "--model", EXAMPLE), "not a maizescan model")
    assert_refused(maizescan("diagnose", EXAMPLE, "--output", EXAMPLE / "out.csv"), EXAMPLE.name)


def test_output_replaces_earlier_results_and_never_an_input(folder):
    shutil.copy(BUNDLED["maize"].model, folder / "model.onnx")
    (folder / "list.txt").write_text(f"{EXAMPLE}\n")
    for name in ("out.csv", "out.jsonl", "out.txt") * 2:
        assert maizescan("diagnose", EXAMPLE, "--output", folder / name).returncode == 0
    before = {path: path.read_bytes() for path in folder.iterdir()}

    assert_refused(maizescan("diagnose", folder, "--output", folder / "=é 2.jpg"), "photo")
    assert_refused(maizescan("diagnose", ".", "--model", "model.onnx", "--output", "model.onnx", cwd=folder), "input")
    assert_refused(maizescan("diagnose", "-", "--output", "list.txt", input=f"{EXAMPLE}\n", cwd=folder), "input")
    assert_refused(maizescan("diagnose", "./out.csv", "--output", "out.csv", cwd=folder), "input")
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def without(modules, *arguments, **options):
    script = f"import sys; sys.modules.update(dict.fromkeys({modules})); from maizescan.cli import main; main()"
    return subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)], capture_output=True, text=True, check=False, **options
    )


def test_the_base_install_diagnoses_and_names_a_missing_extra(tmp_path):
    extras = ["torch", "timm", "pydantic", "sklearn", "scipy", "cv2", "matplotlib", "onnx", "jinja2"]
    assert without(extras, "diagnose", EXAMPLE).returncode == 0
    assert without(extras, "explain", EXAMPLE, "--output", tmp_path).returncode == 0
    for name, bundled in BUNDLED.items():
        assert without(extras, "export", name, cwd=tmp_path).returncode == 0
        assert (tmp_path / f"{name}.onnx").read_bytes() == bundled.model.read_bytes()
    assert_refused(without(extras, "train", tmp_path, "--output", tmp_path / "run"), "[train]")
    assert_refused(without(extras, "evaluate", tmp_path), "[report]")


def test_the_report_extra_needs_no_pytorch(leaves, trained):
    blocked = ["timm", "torchvision", "maizescan.training"]
    assert without(blocked, "evaluate", leaves, "--model", trained).returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="looks where ONNX Runtime keeps its device id on Linux")
def test_onnx_runtimes_telemetry_is_off(tmp_path):
    assert maizescan_process("diagnose", EXAMPLE, env={"HOME": str(tmp_path)}).returncode == 0
    assert not list(tmp_path.iterdir())
