import shutil
import zipfile

import pytest
from surveys import counts, exif, export, photo, record, sheet, table

from maizescan import MaizescanError
from maizescan.survey.inputs import archives

JUNE_14 = ("Hill / North", "2026-06-14")


def test_a_bare_folder_has_fields_for_subfolders_and_exif_for_the_rest(survey, tmp_path):
    tags = exif("2026:06:14 23:59:00", (1, 15, 0, "S"), (36, 48, 0, "E"))
    photo(tmp_path / "farm/North/1.jpg", "rust", exif=tags)
    photo(tmp_path / "farm/North/DCIM/2.jpg", "healthy", exif=tags)
    photo(tmp_path / "farm/North/tag.jpg", "not_maize", exif=tags)
    photo(tmp_path / "farm/3.png", "unsure")
    finished = survey([tmp_path / "farm", tmp_path / "farm/North"])
    assert counts(finished) == {("farm", "None"): (1, 0, 1), ("North", "2026-06-14"): (2, 1, 0)}
    assert {plant.position for plant in finished.plants} == {(-1.25, 36.8), None}


def test_a_pattern_and_a_field_book(survey, tmp_path):
    for name in (
        "14.06.2026/01/1_a",
        "14.06.2026/01/1_b",
        "14.06.2026/01/12_a",
        "03.07.2026/2/1_a",
        "03.07.2026/9/1_a",
    ):
        photo(tmp_path / "trial" / f"{name}.png", "rust")
    photo(tmp_path / "trial/stray.png", "rust")
    book = tmp_path / "book.csv"
    book.write_text("Trial of 2026\n\nPlot No;Rep;Cultivar;Lat;Lon\n1;I;A;-1,5;36,5\n2;I;B;;\n3;II;A;;\n")
    finished = survey(tmp_path / "trial", pattern="{date}\\{plot}\\{plant}_*", field_book=book)
    plants = {(*plant.first.plot_id[2:], plant.first.plant, str(plant.first.date)) for plant in finished.plants}
    assert plants >= {("I", "1", "A", "1", "2026-06-14"), ("I", "1", "A", "12", "2026-06-14")}
    assert plants >= {("I", "2", "B", "1", "2026-07-03"), ("", "9", "", "1", "2026-07-03")}
    assert {plant.position for plant in finished.plants if plant.first.plot == "1"} == {(-1.5, 36.5)}
    assert [each.observation.name for each in finished.unreadable] == ["stray.png"]
    assert "These plots are not in the field book: 9." in finished.notices
    assert "These plots of the field book have no photos: 3." in finished.notices


@pytest.mark.parametrize(
    ("options", "book", "message"),
    [
        ({"pattern": "{plot}/{plant}*"}, None, "where each name ends"),
        ({"pattern": "{row}/*"}, None, "has no {row}"),
        ({"pattern": "{date}/{plot}/*"}, None, "No photo .* fits"),
        ({}, "plot,variety\n1,A", "no photo has one"),
        ({"pattern": "{plot}/*"}, "plot,variety\n7,A", "none of the photos' plots"),
        ({"pattern": "{plot}/*"}, "plot,block\n1,I\n1,II", "more than one line: 2, 3"),
        ({"thresholds": {"smut": 5}}, None, "no class 'smut'"),
        ({"thresholds": 150}, None, "at most 100"),
    ],
)
def test_a_wrong_call_says_why_and_writes_nothing(survey, tmp_path, out, options, book, message):
    photo(tmp_path / "trial/1/a.png", "rust")
    (tmp_path / "book.csv").write_text(book or "")
    with pytest.raises(MaizescanError, match=message):
        survey(tmp_path / "trial", field_book=book and tmp_path / "book.csv", **options)
    assert not out.exists()


def test_plot_01_beside_plot_1_needs_a_field_book(survey, tmp_path):
    path = sheet(tmp_path, [{"kind": "rust", "plot": plot} for plot in ("01", "1", "1.1", "1.10")])
    with pytest.raises(MaizescanError, match=r"line 3 has plot '1', and .*line 2 has '01'"):
        survey(path)
    book = tmp_path / "book.csv"
    for listed, expected in {"1,A": ["1", "1.1", "1.10"], "1,A\n01,B": ["01", "1", "1.1", "1.10"]}.items():
        book.write_text(f"plot,variety\n{listed}")
        assert sorted({course.plot.plot for course in survey(path, field_book=book).plots}) == expected


def test_a_sheet_as_people_save_it_gives_the_same_tables(survey, tmp_path, out):
    for name, kind in {"a": "rust", "b": "healthy", "c": "healthy"}.items():
        photo(tmp_path / "north" / f"{name}.png", kind)
    (tmp_path / "clean.csv").write_text(
        "photo,field,plot,variety,plant,date,latitude,longitude\n"
        "north/a.png,Río,7,A,1,2026-06-03,-1.25,36.8\nnorth/b.png,Río,7,A,1,2026-06-03,-1.25,36.8\n"
        "north/c.png,Río,7,A,1,2026-06-14,,\n",
        encoding="utf-8",
    )
    (tmp_path / "saved.csv").write_text(
        "Maize survey;;\n\nPHOTO;Field ;Plot;Variety;Plant;Date;Lat;Long\n"
        "north\\a.png;Río;7;A;1;03/06/2026;-1,25;36,8\n;;;\n"
        "C:\\Survey\\north\\B.PNG;RI\u0301O;7;;1;3 June 2026;1°15'S;36,8\nnorth/c.png; río;7;a;1;14.06.26;NA;NA\n"
        "north\\a.png;Río;7;A;1;03/06/2026;-1,25;36,8\n",
        encoding="utf-8-sig",
    )
    results = []
    for name in ("clean.csv", "saved.csv"):
        survey(tmp_path / name)
        results.append([table(out / each) for each in ("photos.csv", "plants.csv", "plots.csv", "incidence.csv")])
    assert results[0] == results[1]
    assert len(results[0][1]) == 2


def test_block_and_variety_on_a_first_row_alone_split_no_plot_or_plant(survey, tmp_path):
    cells = [("I", "A"), ("", ""), ("II", "B"), ("", "")]
    rows = [{"kind": "rust", "Plot No.": 1, "Plant #": 1, "block": block, "variety": name} for block, name in cells]
    plants = survey(sheet(tmp_path, rows)).plants
    assert [(*plant.first.plot_id[2:], len(plant.photos)) for plant in plants] == [
        ("I", "1", "A", 2),
        ("II", "1", "B", 2),
    ]

    names = [(1, "A"), (1, ""), (2, ""), (3, "B"), (3, "B")]  # B is repeated, so a blank is not the cell above.
    finished = survey(sheet(tmp_path, [{"kind": "rust", "plant": plant, "variety": name} for plant, name in names]))
    assert [(plant.first.variety, len(plant.photos)) for plant in finished.plants] == [("A", 2), ("", 1), ("B", 2)]
    assert any(notice.startswith("Plants with no variety") for notice in finished.notices)


def test_a_folder_beside_its_sheet_adds_only_the_photos_that_the_sheet_lacks(survey, tmp_path):
    path = sheet(tmp_path, [{"kind": "rust", "field": "photos", "plant": 1}] * 2)
    photo(tmp_path / "photos/unlisted.png", "healthy")
    assert counts(survey([tmp_path / "photos", path])) == {("photos", "None"): (2, 1, 0)}


def test_a_trials_folder_names_its_field_and_two_are_not_pooled_in_silence(survey, tmp_path):
    trials = [photo(tmp_path / name / "101/a.png", "rust").parents[1] for name in ("Kitale", "Embu")]
    assert counts(survey(trials[0], pattern="{plot}/*")) == {("Kitale", "None"): (1, 1, 0)}
    assert "The folders Embu, Kitale count as one field." in " ".join(survey(trials, pattern="{plot}/*").notices)


def test_an_ambiguous_date_names_its_row_and_the_option(survey, tmp_path):
    path = sheet(tmp_path, [{"kind": "rust", "date": "2026-06-01"}, {"kind": "rust", "date": "03/06/2026"}])
    with pytest.raises(MaizescanError, match=r"line 3: .*3 June 2026 \(--date-order dmy\)"):
        survey(path)
    assert str(survey(path, date_order="mdy").plants[1].first.date) == "2026-03-06"


def test_photos_that_cannot_be_read_are_listed_and_are_no_plants(survey, tmp_path, out):
    photo(tmp_path / "good.png", "rust")
    (tmp_path / "broken.jpg").write_text("not a photo")
    (tmp_path / "sheet.csv").write_text("photo,plant\ngood.png,1\nbroken.jpg,2\ngone.jpg,3\n,4\nno\0/5.jpg,5\n")
    assert list(counts(survey(tmp_path / "sheet.csv")).values()) == [(1, 1, 0)]
    assert [row["status"] for row in table(out / "photos.csv")] == ["diagnosed", *["error"] * 4]
    assert "gone.jpg" in (out / "report.html").read_text("utf-8")


def test_plant_1_of_two_sheets_is_two_plants_and_a_photo_column_is_enough(survey, tmp_path):
    sheets = [sheet(tmp_path, [{"kind": "rust", "plant": 1}], name) for name in ("one.csv", "two.csv")]
    assert len(survey([*sheets, sheet(tmp_path, [{"kind": "rust"}])]).plants) == 3


def test_a_visit_may_take_several_days(survey, tmp_path):
    path = sheet(tmp_path, [{"kind": "rust", "date": f"2026-06-{day}"} for day in (10, 11, 12, 17)])
    assert "--visit-days" in " ".join(survey(path).notices)
    finished = survey(path, visit_days=3)
    assert [date for _, date in counts(finished)] == ["2026-06-10", "2026-06-17"]
    assert "--visit-days" not in " ".join(finished.notices)


def test_a_day_that_goes_on_with_other_plots_is_the_same_visit(survey, tmp_path):
    rated = [(10, 1), (11, 2), (12, 3), (13, 1), (20, 2)]
    finished = survey(
        sheet(tmp_path, [{"kind": "rust", "date": f"2026-06-{day}", "plot": plot} for day, plot in rated])
    )
    assert [photo.observation.date.day for photo in finished.photos] == [10, 10, 10, 13, 20]
    assert "count as its visit: 2026-06-11" in " ".join(finished.notices)


@pytest.mark.parametrize("order", [1, -1])
def test_overlapping_exports_count_each_record_once_as_last_changed(survey, tmp_path, order):
    older = [record(1, "rust"), record(2, "rust", updated="2026-06-14T12:00:00+03:00")]
    newer = [
        *(record(1, "rust"), record(2, None, correction="healthy", updated="2026-06-14T10:00:00Z")),
        record(3, "healthy", plant=1, date="2026-06-15T00:01:00+03:00"),
        *(record(4, "unsure", plant=1, visit="second scout"), record(5, "rust", farm="Lake", visit="third")),
    ]
    zips = [export(tmp_path / "older.zip", older), export(tmp_path / "newer.zip", newer, top="again/")][::order]
    finished = survey(zips)
    assert counts(finished) == {JUNE_14: (3, 1, 1), ("Lake / North", "2026-06-14"): (1, 1, 0)}
    assert (len(finished.photos), finished.unreadable, survey(zips).newly_diagnosed) == (5, [], 0)


def test_a_folder_of_exports_zipped_or_not(survey, tmp_path):
    export(tmp_path / "monday.zip", [record(1, "rust")])
    shutil.unpack_archive(tmp_path / "monday.zip", tmp_path / "monday")
    export(tmp_path / "tuesday.zip", [record(1, "rust"), record(2, "healthy")])
    for _ in range(2):  # The second time, the folder also holds the output and the photos unpacked there.
        assert counts(survey(tmp_path)) == {JUNE_14: (2, 1, 0)}


def test_exports_in_subfolders_count_and_other_zips_are_named(survey, tmp_path):
    for number, name in enumerate(["top.zip", "June/Amina/visit.zip", "July/visit.zip", ".Trash/old.zip"]):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        export(tmp_path / name, [record(number, "rust")])
    shutil.unpack_archive(tmp_path / "July/visit.zip", tmp_path / "July/visit")
    zipfile.ZipFile(tmp_path / "June/camera.zip", "w").close()
    finished = survey(tmp_path)
    assert counts(finished) == {JUNE_14: (3, 3, 0)}
    assert "These zips are not exports of the app, and were not read: camera.zip." in finished.notices


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 3}, "Upgrade maizescan"),
        ({"record_id": "../../elsewhere"}, "line 2: .* is not a record_id"),
        ({"updated": "yesterday"}, "not a time"),
        ({"correction": "helthy"}, "line 2: the correction 'helthy'"),
    ],
)
def test_an_unsound_export_is_refused(survey, tmp_path, out, changes, message):
    with pytest.raises(MaizescanError, match=message):
        survey(export(tmp_path / "export.zip", [record(1, "rust", **changes)]))
    assert not out.exists()


def test_an_export_reaches_no_file_outside_itself(survey, tmp_path, out):
    private = photo(tmp_path / "private.png", "rust")
    records = [record(1, None, photo=str(private)), record(2, "healthy", photo="../../escaped.jpg")]
    finished = survey(export(tmp_path / "export.zip", records))
    assert [each.by_model.status for each in finished.photos] == ["error", "diagnosed"]
    assert [path.parent for path in tmp_path.rglob("*.jpg")] == [out / "app-photos"]


def test_a_zip_past_the_limits_or_cut_short_is_refused(survey, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_MEMBER_BYTES", 100_000)
    path = tmp_path / "export.zip"
    for count, size, message in [(1, 100_001, "larger than the limit"), (9, 99_000, "times its size")]:
        export(path, [record(number, None, photo="zeros.jpg") for number in range(count)])
        with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("zeros.jpg", bytes(size))
        with pytest.raises(MaizescanError, match=message):
            survey(path)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(MaizescanError, match="cannot be read as a zip"):
        survey(path)


def test_totals_at_the_foot_of_a_sheet_and_a_book_are_no_photo_and_no_plot(survey, tmp_path):
    path = sheet(tmp_path, [{"kind": "rust", "field": "North", "plot": 1}, {"kind": "healthy", "plot": 2}])
    path.write_text(path.read_text() + "Total,,2\n")
    (tmp_path / "book.csv").write_text("variety,plot\nH614,1\nSC403,2\nTotal,2\n")
    finished = survey(path, field_book=tmp_path / "book.csv")
    assert [photo.observation.variety for photo in finished.photos] == ["H614", "SC403"]
    assert sum("totals or means" in notice for notice in finished.notices) == 2


@pytest.mark.parametrize("plots", [("Dailekh", "Jumla East"), ("2", "1")])
def test_a_plot_with_photos_is_never_taken_for_a_total(survey, tmp_path, plots):
    for plot, kind in zip(plots, ("rust", "healthy"), strict=True):
        photo(tmp_path / "trial" / plot / "1.png", kind)
    (tmp_path / "book.csv").write_text("variety,plot\nH614,{}\nSoma,{}\n".format(*plots))
    finished = survey(tmp_path / "trial", pattern="{plot}/*", field_book=tmp_path / "book.csv")
    assert {each.observation.variety for each in finished.photos} == {"H614", "Soma"}
