import pytest
from helpers import maizescan
from surveys import model_file, photo, sheet

from maizescan.datasets.store import Entry, LabelStore, content_id
from maizescan.survey import run


@pytest.fixture
def command(tmp_path, out):
    path = sheet(tmp_path, [{"kind": kind, "field": "North"} for kind in ("rust", "healthy")])
    model = model_file(tmp_path / "model.onnx")
    return lambda *options: maizescan("survey", path, "--output", out, "--model", model, "--no-severity", *options)


def test_with_nothing_changed_the_report_stays_and_its_summary_is_printed_again(command, monkeypatch):
    first = command()
    monkeypatch.setattr(run, "write_report", None)
    second = command()
    assert second.stdout == first.stdout
    assert second.stderr == first.stderr.replace("2 diagnosed now, 0 before", "0 diagnosed now, 2 before")


def retyped(path, old, new):
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def labelled(folder):
    leaf = folder / "photos/sheet-0.png"
    LabelStore(folder / "out").set([Entry(photo_id=content_id(leaf), path=leaf, labels=("healthy",))])


CHANGES = {
    "photo": lambda folder: photo(folder / "photos/sheet-0.png", "healthy"),
    "sheet": lambda folder: retyped(folder / "sheet.csv", "North", "South"),
    "correction": lambda folder: retyped(folder / "out/photos.csv", "sheet-0.png,,", "sheet-0.png,healthy,"),
    "store": labelled,
    "model": lambda folder: model_file(folder / "model.onnx", measured_answers={}),
}


@pytest.mark.parametrize("change", CHANGES)
def test_any_change_gives_new_figures(command, tmp_path, out, change):
    command()
    before = (out / "incidence.csv").read_bytes()
    CHANGES[change](tmp_path)
    command()
    assert (out / "incidence.csv").read_bytes() != before


def test_another_option_or_a_deleted_file_gives_a_new_report(command, out):
    command()
    command("--title", "Long rains")
    assert "Long rains" in (out / "report.html").read_text("utf-8")
    (out / "plots.csv").unlink()
    command("--title", "Long rains")
    assert (out / "plots.csv").is_file()


def test_a_typed_label_that_is_withdrawn_in_the_store_leaves_the_report(command, tmp_path, out):
    other = tmp_path / "photos/sheet-1.png"
    command()
    LabelStore(out).set([Entry(photo_id=content_id(other), path=other, labels=("healthy",))])
    command()
    before = (out / "incidence.csv").read_bytes()
    CHANGES["correction"](tmp_path)
    command()
    LabelStore(out).remove([content_id(tmp_path / "photos/sheet-0.png")])
    command()
    assert (out / "incidence.csv").read_bytes() == before
