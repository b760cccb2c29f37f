import os
import shutil

import pytest
from stand_ins import severity_file
from surveys import as_csv, counts, exif, model_file, photo, sheet, table

from maizescan import MaizescanError, Model
from maizescan.datasets.manifest import read_manifest
from maizescan.survey import cache, run, run_survey
from maizescan.survey.output import OutputFolder

CACHE = ".maizescan-survey/cache.jsonl"


@pytest.fixture
def farm(tmp_path):
    for number, kind in enumerate(["rust", "healthy", "unsure"]):
        photo(tmp_path / "farm/North" / f"{number}.png", kind, exif=exif("2026:06:14 09:00:00"))
    return tmp_path / "farm"


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def type_in(out, corrections):
    """As a spreadsheet saves it: sorted another way, with semicolons."""
    rows = table(out / "photos.csv")
    for number, correction in corrections.items():
        rows[number]["correction"] = correction
    lines = as_csv([row | {"reason": ""} for row in rows[::-1]]).replace(",", ";")
    (out / "photos.csv").write_text(lines, encoding="utf-8", newline="")


def only_visit(finished, condition="rust"):
    (visit,) = counts(finished, condition).values()
    return visit


def test_only_new_and_changed_photos_are_diagnosed_again(survey, farm, out):
    assert survey(farm).newly_diagnosed == 3
    first = files_in(out)
    assert survey(farm).newly_diagnosed == 0
    assert files_in(out) == first
    photo(farm / "North/1.png", "rust", exif=exif("2026:06:14 09:00:00"))
    photo(farm / "North/3.png", "rust", exif=exif("2026:06:14 09:00:00"))
    finished = survey(farm)
    assert (finished.newly_diagnosed, only_visit(finished)) == (2, (4, 3, 1))
    assert not (out / "edited").exists()


def test_another_model_diagnoses_everything_again(survey, farm, model, tmp_path):
    survey(farm)
    other_severity = Model(model.path, severity_model=severity_file(tmp_path / "severity.onnx", side=32))
    assert survey(farm, model=other_severity).newly_diagnosed == 3
    assert survey(farm, severity=False).newly_diagnosed == 3
    other = Model(model_file(tmp_path / "model.onnx", version="2"))
    assert survey(farm, model=other, severity=False).newly_diagnosed == 3


def test_a_cache_that_is_damaged_or_of_another_format_is_rebuilt(survey, farm, out):
    survey(farm)
    version = f'"format_version": {cache.FORMAT_VERSION}'
    (out / CACHE).write_text((out / CACHE).read_text().replace(version, f"{version}0"))
    assert survey(farm).newly_diagnosed == 3
    for damage in (b"damaged" * 100, b"\0\xff\n" * 100):
        (out / CACHE).write_bytes(damage)
        assert [survey(farm).newly_diagnosed for _ in range(2)] == [3, 0]


@pytest.mark.parametrize("ending", [b"", b"\0\0\n"])
def test_a_cache_that_was_cut_short_loses_only_its_last_photo(survey, farm, out, ending):
    survey(farm)
    (out / CACHE).write_bytes((out / CACHE).read_bytes()[:-20] + ending)
    assert [survey(farm).newly_diagnosed for _ in range(2)] == [1, 0]


def test_two_surveys_cannot_write_in_one_folder_at_once(survey, farm, out):
    survey(farm)
    with OutputFolder(out, []).locked(), pytest.raises(MaizescanError, match="Another survey"):
        survey(farm)


@pytest.mark.parametrize(("module", "step", "left"), [(cache, "read_taken", 1), (run, "write_report", 0)])
def test_an_interrupted_run_leaves_the_last_report_and_keeps_its_work(
    survey, farm, out, monkeypatch, module, step, left
):
    survey(farm)
    before = files_in(out)
    for name in ("8.png", "9.png"):
        photo(farm / "South" / name, "rust")
    original = getattr(module, step)

    def interrupted(path, **options):
        if path.name != "8.png":
            raise KeyboardInterrupt
        return original(path, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(module, step, interrupted)
        survey(farm)
    assert files_in(out) == before
    assert survey(farm).newly_diagnosed == left


def test_a_sheet_whose_photos_are_all_gone_leaves_the_last_report(survey, tmp_path, out):
    path = sheet(tmp_path, [{"kind": "rust"}])
    survey(path)
    before = files_in(out)
    shutil.rmtree(tmp_path / "photos")
    with pytest.raises(MaizescanError, match="No photo can be read"):
        survey(path)
    assert files_in(out) == before


def test_corrections_typed_into_the_output_win_and_last(survey, farm, out):
    assert [each.link for each in survey(farm).needing_a_look] == ["../farm/North/2.png"]
    type_in(out, {0: "Healthy", 1: "NA", 2: "rust | Maize streak"})
    for _ in range(2):
        finished = survey(farm)
        assert (only_visit(finished), only_visit(finished, "maize_streak")) == ((3, 1, 0), (3, 1, 0))
    assert [row["correction"] for row in table(out / "photos.csv")] == ["healthy", "", "rust|maize_streak"]
    assert finished.needing_a_look == []

    samples = read_manifest(out / "training.csv")
    assert [(sample.path.resolve().name, sample.labels) for sample in samples if sample.path.is_file()] == [
        ("0.png", ("healthy",)),
        ("2.png", ("rust", "maize_streak")),
    ]
    type_in(out, {0: "", 2: ""})
    assert only_visit(survey(farm)) == (3, 1, 1)
    assert not (out / "training.csv").exists()


def test_a_sheets_correction_can_be_changed_in_the_sheet(survey, tmp_path):
    for correction, affected in [("rust", 1), ("", 0), ("tar spot", 0)]:
        path = sheet(tmp_path, [{"kind": "healthy", "Corrected label": correction}, {"kind": "healthy"}])
        finished = survey(path, other_conditions=["Tar spot"])
        assert only_visit(finished) == (2, affected, 0)
    assert (finished.incidence[-1].tally.affected, finished.incidence[-1].high) == (1, 100)


@pytest.mark.parametrize(("typed", "message"), [("helthy", "line 4: the correction"), ("healthy|rust", "contradicts")])
def test_a_mistyped_correction_stops_the_run_and_loses_nothing(survey, farm, out, typed, message):
    survey(farm)
    type_in(out, {0: typed})
    before = files_in(out)
    with pytest.raises(MaizescanError, match=message):
        survey(farm)
    assert files_in(out) == before


def test_other_edits_to_the_output_are_kept_aside(survey, farm, out):
    survey(farm)
    (out / "plots.csv").write_text("my notes")
    survey(farm)
    assert files_in(out / "edited") == {"plots.csv": b"my notes"}


def test_no_input_or_strangers_file_is_replaced(survey, model, farm, tmp_path, out):
    path = sheet(tmp_path, [{"kind": "rust"}], "plots.csv")
    with pytest.raises(MaizescanError, match="is an input"):
        run_survey(path, tmp_path, model=model)
    with pytest.raises(MaizescanError, match=r"plots\.csv, which no survey wrote"):
        run_survey(farm, tmp_path, model=model)
    survey(farm)
    with pytest.raises(MaizescanError, match="is an input"):
        survey(out / "photos.csv")
    assert counts(run_survey(out / "photos.csv", tmp_path / "copy", model=model)) == counts(survey(farm))


def test_a_photo_changed_behind_its_old_time_is_noticed(survey, tmp_path):
    path = photo(tmp_path / "farm/a.bmp", "healthy")
    survey(path.parent)
    before = path.stat()
    photo(path, "rust")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert only_visit(survey(path.parent)) == (1, 1, 0)


def test_a_report_is_kept_if_the_next_run_lacks_one_of_its_visits(survey, tmp_path, out, capsys):
    june, july = (sheet(tmp_path, [{"kind": "rust", "date": f"2026-0{month}-14"}], f"{month}.csv") for month in (6, 7))
    survey(june)
    survey([june, july])
    assert not (out / "earlier").exists()
    survey(july)
    survey(july)
    assert [row["date"] for row in table(out / "earlier/plants.csv")] == ["2026-06-14", "2026-07-14"]
    assert [path.name for path in out.glob("earlier*")] == ["earlier"]
    assert "Unnamed field (2026-06-14)" in capsys.readouterr().err
