"""A survey and its label store."""

import hashlib
import os
import time

import pytest
from surveys import as_csv, counts, export, photo, record, sheet, table

from maizescan import MaizescanError
from maizescan.datasets.load import load_samples
from maizescan.datasets.store import STORE_NAME, Entry, LabelStore, content_id


@pytest.fixture
def farm(tmp_path):
    for number, kind in enumerate(["rust", "healthy", "unsure"]):
        photo(tmp_path / f"farm/North/{number}.tif", kind)
    return tmp_path / "farm"


def edit(file, change):
    file.write_text(as_csv(change(table(file))), encoding="utf-8", newline="")


def type_in(out, cells):
    edit(
        out / "photos.csv",
        lambda rows: [row | {"correction": cells.get(n, row["correction"])} for n, row in enumerate(rows)],
    )


def label(store, path, *labels, **details):
    LabelStore(store).set([Entry(photo_id=content_id(path), path=path, labels=labels, **details)])


def corrections(finished):
    return ["|".join(each.correction) for each in finished.photos]


def taught(data):
    return sorted(sample.label for sample in load_samples(data))


def test_a_filtered_or_deleted_sheet_loses_no_label(survey, farm, out):
    survey(farm)
    type_in(out, {0: "MSV", 1: "common rust"})
    survey(farm)
    edit(out / "photos.csv", lambda rows: [rows[2] | {"correction": "healthy"}])
    assert corrections(survey(farm)) == ["maize_streak", "rust", "healthy"]
    stored = (out / STORE_NAME).stat()
    (out / "photos.csv").unlink()
    assert corrections(survey(farm)) == ["maize_streak", "rust", "healthy"]
    assert (out / STORE_NAME).stat().st_mtime_ns == stored.st_mtime_ns
    assert taught(out) == ["healthy", "maize_streak", "rust"]
    (out / STORE_NAME).unlink()
    assert corrections(survey(farm)) == ["maize_streak", "rust", "healthy"]


def test_a_label_follows_its_photo_and_no_other_of_that_name_and_size(survey, farm, out, tmp_path):
    survey(farm)
    type_in(out, {2: "rust"})
    away = (farm / "North/2.tif").rename(tmp_path / "away.tif")
    assert photo(farm / "South/2.tif", "healthy", 0.1).stat().st_size == away.stat().st_size
    finished = survey(farm)
    assert corrections(finished) == ["", "", ""]
    assert any("keeps 1 label of photos that are missing" in notice for notice in finished.notices)
    away.rename(farm / "South/9.tif")
    assert corrections(survey(farm)) == ["", "", "", "rust"]
    assert [row["path"] for row in table(out / STORE_NAME)] == ["../farm/South/9.tif"]


def test_a_correction_of_release_0_1_0_does_not_pass_to_another_scan(survey, farm, out):
    survey(farm)
    released_id = hashlib.sha256(f"2.tif {(farm / 'North/2.tif').stat().st_size}".encode()).hexdigest()[:12]
    (out / "spare-corrections.csv").write_text(f"photo,photo_id,correction\n../farm/South/2.tif,p{released_id},rust\n")
    assert corrections(survey(farm)) == ["", "", ""]
    photo(farm / "South/2.tif", "faint rust")
    assert corrections(survey(farm)) == ["", "", "", "rust"]


def test_a_sort_of_only_some_columns_is_refused(survey, farm, out):
    survey(farm)
    type_in(out, {0: "healthy"})
    edit(out / "photos.csv", lambda rows: [row | {"photo_id": rows[n - 1]["photo_id"]} for n, row in enumerate(rows)])
    with pytest.raises(MaizescanError, match="line 2: the photo and its photo_id do not belong together"):
        survey(farm)
    assert not (out / STORE_NAME).exists()


def test_copies_of_a_picture_share_a_label_and_may_not_disagree(survey, farm, out):
    photo(farm / "South/3.tif", "rust")
    survey(farm)
    type_in(out, {0: "healthy", 3: "maize streak"})
    with pytest.raises(MaizescanError, match=r"3\.tif is the same picture as 0\.tif"):
        survey(farm)
    type_in(out, {3: ""})
    assert corrections(survey(farm)) == ["healthy", "", "", "healthy"]


def test_unreadable_photos_that_are_alike_keep_their_own_labels(survey, farm, out):
    for field in ("West", "Yard"):
        (farm / field).mkdir()
        (farm / field / "1.jpg").touch()
    survey(farm)
    type_in(out, {3: "rust"})
    assert [corrections(survey(farm))[3:] for _ in range(2)] == [["rust", ""]] * 2


def test_a_scouts_label_counts_for_the_plant_but_is_not_taught_on_its_healthy_leaves(survey, tmp_path, out):
    leaves = [record(1, "rust", plant=1, correction="maize_streak"), record(2, "healthy", plant=1)]
    finished = survey(export(tmp_path / "visit.zip", [*leaves, record(3, "unsure", correction="rust")]))
    assert list(counts(finished, "maize_streak").values()) == [(2, 1, 0)]
    assert taught(out) == taught(out / "training.csv") == ["maize_streak", "rust"]
    assert [(row["label"], row["plant_label"]) for row in table(out / STORE_NAME)][1] == ("", "maize_streak")


def test_an_inputs_label_follows_the_input_until_a_person_changes_it_in_the_store(survey, tmp_path, out):
    def run(correction):
        return corrections(survey(sheet(tmp_path, [{"kind": "healthy", "correction": correction}])))

    assert (run("rust"), taught(out)) == (["rust"], ["rust"])
    assert (run(""), table(out / STORE_NAME)) == ([""], [])
    run("rust")
    edit(out / STORE_NAME, lambda rows: [rows[0] | {"label": "MSV"}])
    assert run("rust") == run("healthy") == ["maize_streak"]
    type_in(out, {0: ""})
    assert run("rust") == ["rust"]


def test_labels_from_the_store_may_be_new_carry_a_severity_or_leave_a_photo_out(survey, farm, out):
    survey(farm)
    label(out, farm / "North/0.tif", "rust", severity_percent=61.5)
    label(out, farm / "North/1.tif", "tar_spot")
    label(out, farm / "North/2.tif", "leave_out")
    finished = survey(farm)
    assert list(counts(finished, "tar_spot").values()) == [(2, 1, 0)]
    rows = [(row["correction"], row["severity_percent"]) for row in table(out / "photos.csv")]
    assert rows == [("rust", "61.5"), ("tar_spot", ""), ("leave_out", "")]
    type_in(out, {2: "Tar spot"})
    assert corrections(survey(farm)) == ["rust", "tar_spot", "tar_spot"]

    label(out, farm / "North/1.tif", "helthy")
    with pytest.raises(MaizescanError, match="Did you mean healthy"):
        survey(farm)


@pytest.mark.parametrize(("sheet_is_later_by", "holds"), [(60, "healthy"), (-60, "maize_streak")])
def test_of_two_labels_since_the_last_run_the_later_holds(survey, farm, out, sheet_is_later_by, holds):
    survey(farm)
    type_in(out, {0: "healthy"})
    label(out, farm / "North/0.tif", "maize_streak")
    os.utime(out / "photos.csv", (time.time() + sheet_is_later_by,) * 2)
    finished = survey(farm)
    assert corrections(finished)[0] == holds
    assert any(f"0.tif ({holds}, not" in notice for notice in finished.notices)


def test_a_store_beside_the_photos_or_named_by_the_user_counts(survey, farm, out, tmp_path):
    label(farm, farm / "North/2.tif", "tar_spot")
    assert (corrections(survey(farm)), taught(out)) == (["", "", "tar_spot"], ["tar_spot"])
    type_in(out, {0: "healthy"})
    survey(farm, labels=tmp_path / "ours.csv")
    assert taught(tmp_path / "ours.csv") == ["healthy", "tar_spot"]
    with pytest.raises(MaizescanError, match="writes anew"):
        survey(farm, labels=out / "training.csv")


def test_the_report_gives_the_users_advice_as_text(survey, farm, out, tmp_path):
    (tmp_path / "notes.toml").write_text('[notes.rust.en]\nwhat_to_do = ["Call <b>us</b>."]')
    survey(farm, notes=tmp_path / "notes.toml")
    assert "Call &lt;b&gt;us" in (out / "report.html").read_text("utf-8")


def test_a_photo_deleted_in_the_app_leaves_the_folder_and_the_store_unless_labelled_here(survey, tmp_path, out):
    kinds = ("healthy", "rust", "maize_streak")
    records = [record(n, kind, format_version=2, deleted="", correction="rust") for n, kind in enumerate(kinds)]
    monday = export(tmp_path / "monday.zip", records)
    survey(monday)
    _, labelled_here, kept = paths = [out / f"app-photos/{each['record_id']}.jpg" for each in records]
    LabelStore(out).set([Entry(photo_id=content_id(labelled_here), path=labelled_here, labels=("healthy",))])
    deletions = [each | {"deleted": "yes", "photo": "", "kind": None} for each in records[:2]]
    survey([monday, export(tmp_path / "tuesday.zip", deletions)])
    assert [path.exists() for path in paths] == [False, True, True]
    assert {entry.path.name for entry in LabelStore(out).entries().values()} == {labelled_here.name, kept.name}
