"""Exports of ODK Central, KoboToolbox and Field Book, laid out as those tools write them."""

import shutil
from urllib.parse import quote

import pytest
from helpers import ROOT
from surveys import as_csv, counts, exif, photo, table
from workbooks import cells_of, workbook

from maizescan import MaizescanError
from maizescan.tables.read import read_table

TWO_FIELDS = {("North", "2026-06-14"): (2, 1, 0), ("South", "2026-06-15"): (1, 0, 0)}
SENT = "2026-06-20T06:31:00.000Z"


def zipped(folder):
    path = shutil.make_archive(folder, "zip", folder)
    shutil.rmtree(folder)
    return path


@pytest.fixture
def central(tmp_path):
    """Leaves repeat within plants, which have no numbers. The third submission was rejected."""
    folder = tmp_path / "export"
    for name, kind in {"a": "rust", "b": "rust", "c": "healthy", "d": "healthy", "e": "rust", "f": "rust"}.items():
        photo(folder / f"media/{name}.png", kind)
    (folder / "form.csv").write_text(
        "SubmissionDate,start,planting-date,site-field,site-photo,site-gps-Latitude,site-gps-Longitude,KEY,ReviewState\n"
        f"{SENT},2026-06-14T23:30:00.000-05:00,2026-03-01,North,f.png,-0.31,36.08,uuid:1,\n"
        f"{SENT},2026-06-15T00:30:00.000+03:00,2026-03-01,South,,-0.32,36.08,uuid:2,approved\n"
        f"{SENT},2026-06-15T09:30:00.000+03:00,2026-03-01,South,,-0.32,36.08,uuid:3,rejected\n"
    )
    plants = ["uuid:1/plants[1]", "uuid:1/plants[2]", "uuid:2/plants[1]", "uuid:3/plants[1]"]
    (folder / "form-plants.csv").write_text(as_csv([{"PARENT_KEY": key[:6], "KEY": key} for key in plants]))
    leaves = zip("abcde", [plants[0], *plants], strict=True)
    rows = [{"pic": f"{name}.png", "PARENT_KEY": key, "KEY": f"{key}/leaves[{name}]"} for name, key in leaves]
    (folder / "form-leaves.csv").write_text(as_csv(rows))
    return folder


@pytest.mark.parametrize("given", ["form.csv", "form-leaves.csv", "*.csv", "folder", "zip", "zip in a folder"])
def test_an_odk_central_export_however_it_is_given(survey, central, given):
    if given.startswith("zip"):
        path = zipped(central)
        inputs = [path, shutil.copy(path, central.with_name("again.zip"))] if given == "zip" else central.parent
    else:
        inputs = central if given == "folder" else list(central.glob(given))
    finished = survey(inputs)
    assert counts(finished) == TWO_FIELDS
    assert [(len(plant.photos), plant.position[0]) for plant in finished.plants] == [(2, -0.31), (1, -0.31), (1, -0.32)]
    assert "left out 1 submission, rejected" in " ".join(finished.notices)
    assert survey(inputs).newly_diagnosed == 0


def test_a_repeat_without_its_submission_names_the_row(survey, central):
    (central / "form-plants.csv").unlink()
    with pytest.raises(MaizescanError, match=r"form-leaves.csv, line 2: the submission .* is missing"):
        survey(central / "form.csv")


def test_a_zipped_form_reaches_no_file_outside_itself(survey, central, tmp_path):
    private, _ = (photo(tmp_path / name, "rust") for name in ("private.png", "other.png"))
    leaves = central / "form-leaves.csv"
    leaves.write_text(leaves.read_text().replace("a.png", str(private)).replace("b.png", "../other.png"))
    assert len(survey(zipped(central)).unreadable) == 2


def test_a_form_with_a_submission_for_each_plant(survey, tmp_path):
    photo(tmp_path / "media/a.jpg", "rust", exif=exif("2026:06:14 09:00:00"))
    for name in ("b", "c", "d", "me"):
        photo(tmp_path / f"media/{name}.jpg", "healthy")
    (tmp_path / "form.csv").write_text(
        "SubmissionDate,site-field,leaf-plant,leaf-photo,farmer-photo,KEY,SubmitterName\n"
        f"{SENT},North,1,a.jpg,me.jpg,uuid:1,one\n{SENT},North,1,b.jpg,,uuid:2,two\n"
        f"{SENT},North,1,c.jpg,,uuid:3,three\n{SENT},North,1,d.jpg,,uuid:4,three\n{SENT},North,2,,,uuid:5,three\n"
    )
    with pytest.raises(MaizescanError, match=r"'leaf-photo', 'farmer-photo'.* --column photo="):
        survey(tmp_path / "form.csv")
    finished = survey(tmp_path / "form.csv", columns={"photo": "leaf-photo"})
    assert counts(finished) == {("North", "2026-06-14"): (1, 1, 0), ("North", "2026-06-20"): (2, 0, 0)}
    assert not finished.unreadable


@pytest.mark.parametrize("media_zipped", [False, True])
def test_a_kobo_export_whose_photos_share_a_name(survey, tmp_path, media_zipped):
    for name, kind in {"u1/my_leaf": "rust", "u1/2": "healthy", "u2/my_leaf": "healthy"}.items():
        photo(tmp_path / f"media/someone/attachments/{name}.png", kind)
    if media_zipped:
        zipped(tmp_path / "media")
    main = (
        "today,site/Field name,site/gps,site/_gps_latitude,site/_gps_longitude,seen,seen/plot,_uuid,_index\n"
        "2026-06-14,North,-0.31 36.08 0 5,-0.31,36.08,plot,1,u1,1\n2026-06-15,South,,,,,0,u2,2"
    )
    repeat = "walk/Plant number,walk/Take a picture,walk/Take a picture_URL,_index,_parent_table_name,_parent_index\n"
    rows = [(1, "my leaf", 1), (2, "2", 1), (1, "my leaf", 2), (2, "2", 2)]
    repeat += "\n".join(f"{n},{name}.png,https://example.org/{name}.png,{n},A long title,{up}" for n, name, up in rows)
    finished = survey(workbook(tmp_path / "kobo.xlsx", cells_of(main), cells_of(repeat), titles=["A long", "walk"]))
    assert counts(finished) == TWO_FIELDS
    assert [each.observation.line for each in finished.unreadable] == [5]  # It is not the other submission's 2.png.
    assert (finished.plants[0].position, finished.plants[0].first.plot) == ((-0.31, 36.08), "")


def test_a_kobo_csv_that_lost_its_repeats_says_so(survey, tmp_path):
    (tmp_path / "kobo.csv").write_text("today;field;_uuid;_index\n2026-06-14;North;u1;1\n")
    with pytest.raises(MaizescanError, match="export XLS"):
        survey(tmp_path / "kobo.csv")


@pytest.mark.parametrize("tool", ["odk", "kobo"])
def test_the_shipped_form_needs_no_options(survey, tmp_path, tool):
    questions = [row.cells for row in read_table(ROOT / "examples/maize-survey-form.xlsx", ["type"]).rows]
    answers = {"farm": "Hill", "field": "North", "date": "2026-06-14", "growth_stage": "mature", "plant": "7"}
    answers |= {"stop": "2"} | {f"photo{n}": photo(tmp_path / f"media/{n}.png", "rust").name for n in (1, 2, 3)}
    main, plants = {}, {}
    cells = main
    for question in questions:
        header = question["label"] if tool == "kobo" and question["label"] else question["name"]
        if question["type"].endswith("_repeat"):
            cells = plants if question["type"] == "begin_repeat" else main
        elif question["type"] == "geopoint":
            spelling = "_{}_{}" if tool == "kobo" else "{}-{}"
            cells |= {spelling.format(header, "latitude"): -0.31, spelling.format(header, "longitude"): 36.08}
        else:
            cells[header] = answers[question["name"]]
    if tool == "odk":
        (tmp_path / "f-plants.csv").write_text(as_csv([plants | {"PARENT_KEY": "uuid:1", "KEY": "uuid:1/plants[1]"}]))
        (path := tmp_path / "f.csv").write_text(as_csv([{"SubmissionDate": SENT, **main, "KEY": "uuid:1"}]))
    else:
        rows = [main | {"_uuid": "u1", "_index": 1}, plants | {"_index": 1, "_parent_index": 1}]
        path = workbook(tmp_path / "f.xlsx", *(cells_of(as_csv([row])) for row in rows))
    finished = survey(path)
    (plant,) = finished.plants
    named = ("farm", "field", "date", "growth_stage", "plant", "stop")
    assert [str(getattr(plant.first, name)) for name in named] == [answers[name] for name in named]
    assert (len(plant.photos), plant.position) == (3, (-0.31, 36.08))
    assert not [notice for notice in finished.notices if "column" in notice]


@pytest.fixture
def field_book(tmp_path):
    folder = tmp_path / "bundle"
    plots = [
        {"plot_id": f"T_0{n}", "row": n, "plot": f"0{n}", "germplasm": name}
        for n, name in [(1, "A"), (2, "B"), (3, "A")]
    ]
    names = [f"{plot['plot_id']}_leaf_2026-06-14 23_31_12.123-07_00.jpg" for plot in plots[:2]]
    database = []
    for plot, name, kind in zip(plots, names, ["rust", "healthy"], strict=False):
        photo(folder / "trial/leaf" / name, kind)
        address = "content://storage/tree/primary%3Afb/document/" + quote(f"primary:fb/plot_data/trial/leaf/{name}", "")
        about = {"timestamp": "2026-06-14 23:31:12.123-07:00", "person": "", "location": "36.08;-0.31", "number": 1}
        database += [plot | {"trait": trait, "value": value} | about for trait, value in [("ht", 9), ("leaf", address)]]
    (folder / "database.csv").write_text(as_csv(database))
    rows = [plot | {"leaf": name} for plot, name in zip(plots, [*names, "NA"], strict=True)]
    (folder / "table.csv").write_text(as_csv(rows))
    (tmp_path / "book.csv").write_text(as_csv(plots))
    return folder


@pytest.mark.parametrize("given", ["database.csv", "table.csv", "zip", "trial"])
def test_a_field_book_export_however_it_is_given(survey, field_book, tmp_path, out, given):
    options = {"pattern": "leaf/{plot}_leaf_{date}", "field_book": tmp_path / "book.csv"} if given == "trial" else {}
    finished = survey(zipped(field_book) if given == "zip" else field_book / given, **options)
    rows = [row for row in table(out / "plots.csv") if row["condition"] == "rust"]
    assert [
        [row[name] for name in ("plot", "plot_id", "row", "variety", "date", "plants", "affected")] for row in rows
    ] == [
        ["01", "T_01", "1", "A", "2026-06-14", "1", "1"],
        ["02", "T_02", "2", "B", "2026-06-14", "1", "0"],
    ]
    assert not finished.unreadable


@pytest.mark.parametrize(
    ("cell", "columns", "position"),
    [
        ("36.08;-0.31", {}, (-0.31, 36.08)),
        ("36.08;-0.31", {"position": "location"}, (36.08, -0.31)),
        ("39.19;-96.58", {}, (39.19, -96.58)),
    ],
)
def test_the_order_of_field_books_coordinates(survey, field_book, cell, columns, position):
    path = field_book / "database.csv"
    path.write_text(path.read_text().replace("36.08;-0.31", cell))
    finished = survey(path, columns=columns)
    assert finished.plants[0].position == position
    assert ("longitude;latitude" in " ".join(finished.notices)) == (position == (-0.31, 36.08))


def test_two_trials_with_the_same_plot_numbers_are_not_pooled(survey, field_book):
    first, second = field_book / "table.csv", field_book / "other.csv"
    second.write_text(first.read_text().replace("\nT_", "\nU_"))
    with pytest.raises(MaizescanError, match="Plot '01' has the id 'U_01'"):
        survey([first, second])


def test_several_photos_in_a_row_with_no_plant_number_get_the_option_that_settles_it(survey, tmp_path):
    for name in ("leaf_1", "b", "c"):
        photo(tmp_path / f"attachments/u1/{name}.png", "rust")
    repeat = "photo1,photo2,_index,_parent_index\nleaf (1).png,b.png,1,1\nhttps://example.org/attachments/c.png,,2,1"
    path = workbook(tmp_path / "kobo.xlsx", cells_of("field,_uuid,_index\nNorth,u1,1"), cells_of(repeat))
    assert "add --column plant=_index" in " ".join(survey(path).notices)
    finished = survey(path, columns={"plant": "_index"})
    assert ([len(plant.photos) for plant in finished.plants], finished.unreadable) == ([2, 1], [])
