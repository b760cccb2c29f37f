"""`diagnose --output` on earlier results, and on a full disk."""

import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import COMMAND, EXAMPLE, assert_refused, maizescan
from surveys import as_csv, table

from maizescan import Model
from maizescan.cli.diagnose import diagnose


@pytest.fixture
def plot(tmp_path):
    (tmp_path / "plot").mkdir()
    for number in (1, 2, 3):
        shutil.copy(EXAMPLE, tmp_path / "plot" / f"{number}.jpg")
    return tmp_path / "plot"


def files_beside(output):
    return {path.name: path.read_bytes() for path in output.parent.iterdir() if path.is_file()}


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.txt"])
def test_the_same_command_again_leaves_one_file_also_with_more_photos(plot, tmp_path, name):
    for _ in range(2):
        assert maizescan("diagnose", plot, "--output", tmp_path / name).returncode == 0
        shutil.copy(EXAMPLE, plot / "0.jpg")
    assert list(files_beside(tmp_path / name)) == [name]


@pytest.mark.parametrize("separator", ",;")
def test_added_columns_follow_their_photos(plot, tmp_path, separator):
    output = tmp_path / "out.csv"
    maizescan("diagnose", plot, "--output", output)
    rows = [{"Scout": f"=é{n}", **row, "p_value": n} for n, row in enumerate(table(output), 1)]
    output.write_text(as_csv(rows[::-1]).replace(",", separator), "utf-8")
    edited = output.read_bytes()
    shutil.copy(EXAMPLE, plot / "0.jpg")
    for _ in range(2):
        assert maizescan("diagnose", plot, "--output", output).returncode == 0
    shutil.copy(EXAMPLE, plot / "4.jpg")
    assert "with 1 to go" in maizescan("diagnose", plot, "--output", output, "--resume").stderr
    assert [row["Scout"] + row["p_value"] for row in table(output)] == ["", "'=é11", "'=é22", "'=é33", ""]
    assert files_beside(output) == {"out.csv": output.read_bytes(), "out.earlier.csv": edited}


def test_records_that_the_new_run_lacks_are_kept_aside(plot, tmp_path):
    output = tmp_path / "out.jsonl"
    maizescan("diagnose", plot, "--output", output)
    long_run = output.read_bytes()
    assert "kept as" in maizescan("diagnose", plot / "1.jpg", "--output", output).stderr
    maizescan("diagnose", EXAMPLE, "--output", output)
    assert (tmp_path / "out.earlier.jsonl").read_bytes() == long_run
    assert len(files_beside(output)) == 3


def test_ctrl_c_after_a_forgotten_resume_brings_the_long_run_back(plot, tmp_path, monkeypatch):
    output = tmp_path / "out.csv"
    maizescan("diagnose", plot, "--output", output)
    before = files_beside(output)

    def stopped(model, photos, real=Model.diagnose_many, **options):
        yield from real(model, photos[:1], **options)
        raise KeyboardInterrupt

    monkeypatch.setattr(Model, "diagnose_many", stopped)
    with pytest.raises(KeyboardInterrupt), diagnose.make_context("", [str(plot), f"--output={output}"]) as context:
        diagnose.invoke(context)
    assert files_beside(output) == before


def test_an_empty_list_leaves_the_results(plot, tmp_path):
    output = tmp_path / "out.csv"
    maizescan("diagnose", plot, "--output", output)
    before = files_beside(output)
    assert_refused(maizescan("diagnose", "-", "--output", output), "no photos")
    assert files_beside(output) == before


def test_our_own_pictures_are_not_diagnosed(plot):
    assert maizescan("explain", "1.jpg", cwd=plot).returncode == 0
    (plot / "1-evidence.png").rename(plot / "renamed.png")
    shutil.copy(EXAMPLE, plot / "2-evidence.png")  # A photo, whatever its name.
    listing = "".join(f"{path}\n" for path in plot.iterdir())
    for finished in (maizescan("diagnose", plot), maizescan("diagnose", "-", input=listing)):
        assert ("renamed" in finished.stdout, "2-evidence" in finished.stdout) == (False, True)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_names_the_file():
    assert_refused(maizescan("diagnose", EXAMPLE, "--output", "/dev/full"), "/dev/full: No space")
    with Path("/dev/full").open("w") as full:
        finished = subprocess.run([*COMMAND, "diagnose", EXAMPLE], stdout=full, stderr=subprocess.PIPE, text=True)
    assert_refused(finished, "standard output: No space")
