import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import COMMAND, EXAMPLE, assert_refused, maizescan, save, texture
from hypothesis import given
from hypothesis import strategies as st
from stand_ins import severity_file

from maizescan import Model
from maizescan.cli.diagnose.results import Format, csv_columns, results_writer
from maizescan.cli.diagnose.resume import Call, photos_left, read_earlier

MODEL = Model()
NAMES = ["a.jpg", "=é.jpg", 'two\nlines, "quoted".jpg', "bad\udcff.jpg", "a.jpg", "'=b.jpg", "z.jpg"]


@pytest.fixture
def plot(tmp_path):
    (tmp_path / "plot").mkdir()
    for number in range(4):
        shutil.copy(EXAMPLE, tmp_path / "plot" / f"{number}.jpg")
    (tmp_path / "plot" / "1.jpg").write_text("not a photo")
    return tmp_path / "plot"


def write(output, format, names, kept_bytes=0):
    record = MODEL.diagnose(EXAMPLE)
    with results_writer(format, output, MODEL.labels, severity=False, above_a_bar=False, kept_bytes=kept_bytes) as add:
        for name in names:
            add(replace(record, path=name))


@given(st.sampled_from([Format.csv, Format.jsonl]), st.floats(0, 1), st.sampled_from(["", "two\n"]))
def test_cut_at_any_byte_it_resumes_to_the_same_file(format, share, cut_after):
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "results")
        write(output, format, NAMES)
        whole = output.read_bytes()
        cut = whole.find(cut_after.encode()) + len(cut_after) if cut_after else round(share * len(whole))
        output.write_bytes(whole[:cut])
        earlier = read_earlier(output, format, csv_columns(MODEL.labels), Call(MODEL.name, False, False, False))
        left = photos_left(NAMES, earlier, output)
        assert len(left) == len(NAMES) - earlier.findings.total()
        assert cut - earlier.length < 900  # No whole record is done again.
        write(output, format, left, earlier.length)
        assert output.read_bytes() == whole


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_a_killed_batch_goes_on(tmp_path, name):
    listing = "".join(f"{shutil.copy(EXAMPLE, tmp_path / f'{number}.jpg')}\n" for number in range(6))
    command = ["diagnose", "-", "--output", tmp_path / name, "--resume"]
    with subprocess.Popen([*COMMAND, *command], stdin=subprocess.PIPE, text=True) as process:
        process.stdin.write(listing[: len(listing) // 2])
        process.stdin.flush()
        while not (tmp_path / name).exists() or (tmp_path / name).read_text().count(".jpg") < 3:
            assert process.poll() is None
            time.sleep(0.02)
        assert_refused(maizescan(*command, input=listing), "still writing")
        process.kill()
    (tmp_path / "0.jpg").unlink()  # If it were read again, it would be an error.
    resumed = maizescan(*command, input=listing)
    assert resumed.returncode == 0
    assert "after 3 records, with 3 to go" in resumed.stderr
    assert "6 photos" in resumed.stderr
    assert [(tmp_path / name).read_text().count(f"{number}.jpg") for number in range(6)] == [1] * 6


def test_errors_count_and_only_those_at_the_end_are_tried_again(plot):
    (plot / "3.jpg").write_text("")
    maizescan("diagnose", "plot", "--output", "out.csv", cwd=plot.parent)
    for name in ("1.jpg", "3.jpg"):
        shutil.copy(EXAMPLE, plot / name)
    (plot.parent / "out.csv").touch()  # Or the two would count as changed.
    resumed = maizescan("diagnose", "./plot/0.jpg", "--output", "out.csv", "--resume", cwd=plot.parent)
    assert resumed.returncode == 1
    assert [",error," in row for row in (plot.parent / "out.csv").read_text().splitlines()[1:]] == [0, 1, 0, 0]


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
@pytest.mark.parametrize("changed", [[0], [1, 3], [0, 1, 2, 3]])
def test_a_photo_that_changed_gets_a_new_record_and_the_old_one_is_kept_aside(plot, name, changed):
    output, fresh = plot.parent / name, plot.parent / f"fresh-{name}"
    maizescan("diagnose", plot, "--output", output)
    before = output.read_bytes()
    for number in changed:
        save(texture(number), plot / f"{number}.jpg")
        os.utime(plot / f"{number}.jpg", (1000, 1000))  # As when an older photo is copied over it.
    resumed = maizescan("diagnose", plot, "--output", output, "--resume")
    assert resumed.returncode == maizescan("diagnose", plot, "--output", fresh).returncode
    assert "4 photos" in resumed.stderr
    assert f"with {len(changed)} to go" in resumed.stderr
    assert sorted(output.read_bytes().splitlines()) == sorted(fresh.read_bytes().splitlines())
    assert output.with_stem("out.earlier").read_bytes() == before


def test_only_the_same_severity_model_may_go_on(plot):
    other = severity_file(plot.parent / "severity.onnx")
    command = ["diagnose", plot / "0.jpg", "--output", plot.parent / "out.csv", "--resume", "--severity"]
    assert maizescan(*command).returncode == maizescan(*command, plot / "2.jpg").returncode == 0
    assert_refused(maizescan(*command, plot / "3.jpg", "--severity-model", other), "another severity model")


def test_what_cannot_be_continued_is_refused_and_left_as_it_was(plot, trained):
    output = plot.parent / "out.csv"
    maizescan("diagnose", plot, "--output", output)
    before = output.read_bytes()
    for arguments, words in [
        ([plot, "--severity"], "without --severity"),
        ([plot, "--model", trained], "for this model"),
        ([plot, "--format", "jsonl"], "not jsonl"),
        ([plot, "--format", "table"], "CSV or JSON Lines"),
        ([EXAMPLE], "none of these photos"),
    ]:
        assert_refused(maizescan("diagnose", *arguments, "--output", output, "--resume"), words)
        assert output.read_bytes() == before
    output.write_bytes(before.replace(MODEL.name.encode(), b"maize 0"))
    assert_refused(maizescan("diagnose", plot, "--output", output, "--resume"), "by the model maize 0")
    assert_refused(maizescan("diagnose", plot, "--resume"), "--output")
    for saved_again in (before.replace(b"\r\n", b"\r"), before.replace(b",", b";")):
        output.write_bytes(saved_again)
        assert_refused(maizescan("diagnose", plot, "--output", output, "--resume"), "spreadsheet")
        assert output.read_bytes() == saved_again
