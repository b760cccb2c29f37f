"""Sheets and field books under their owners' headers, with their owners' slips."""

from datetime import date, timedelta

import pytest
from helpers import maizescan
from hypothesis import given
from hypothesis import strategies as st
from surveys import counts, exif, photo, sheet, table
from workbooks import workbook

from maizescan import MaizescanError
from maizescan.survey.inputs.seasons import stray_dates


@pytest.fixture
def trial(survey, tmp_path, out):
    """Plots 1 and 2 with a field book, to the rows of plots.csv and the notices."""
    for plot in (1, 2):
        photo(tmp_path / f"trial/{plot}/a.png", "rust")

    def run(book, **options):
        (tmp_path / "book.csv").write_text(book)
        finished = survey(tmp_path / "trial", pattern="{plot}/*", field_book=tmp_path / "book.csv", **options)
        return [row for row in table(out / "plots.csv") if row["condition"] == "rust"], " ".join(finished.notices)

    return run


@pytest.mark.parametrize(
    "header",
    ["Plot No.,Entry No", "PLOT,entry", "observationUnitName,germplasmName", "plot_name,accession_name", "plot,line"],
)
def test_breeders_names_for_plot_and_variety(trial, header):
    rows, notices = trial(f"{header}\n1,A\n2,B\n")
    assert [row["variety"] for row in rows] == ["A", "B"]
    assert f"'{header.partition(',')[2]}' as the variety" in notices


@pytest.mark.parametrize(("treatments", "varieties"), [("GH", ["G", "H"]), ("GG", ["7", "8"])])
def test_a_treatment_is_the_variety_only_if_it_names_the_entry(trial, treatments, varieties):
    rows, _ = trial("PLOT,ENTRY,TREATMENT\n1,7,{}\n2,8,{}\n".format(*treatments))
    assert [row["variety"] for row in rows] == varieties


def test_blocks_stay_within_replicates_and_other_columns_reach_the_plots(trial, survey, out, tmp_path):
    rows, _ = trial("plot,rep,block,gen,Pedigree,severity,notes,notes\n1,1,1,A,=a/b,3,x,y\n2,2,1,#REF!,c/d,4,,\n")
    names = ("replicate", "block", "variety", "Pedigree", "input_severity", "notes", "notes 2")
    assert [[row[name] for name in names] for row in rows] == [
        ["1", "1_1", "A", "'=a/b", "3", "x", "y"],
        ["2", "2_1", "", "c/d", "4", "", ""],
    ]
    again = out.rename(tmp_path / "first") / "photos.csv"
    assert [plant.first.block for plant in survey(again).plants] == ["1_1", "2_1"]


def test_a_column_can_be_chosen_and_a_wrong_choice_is_refused(trial):
    assert "If it is one of Cruce, add --column variety=NAME" in trial("plot,Cruce\n1,A\n2,B\n")[1]
    book = "Parcela,Cruce,entry\n1,A,7\n2,B,8\n"
    rows, _ = trial(book, columns={"plot": "parcela", "variety": "Cruce"})
    assert [(row["variety"], row["entry"]) for row in rows] == [("A", "7"), ("B", "8")]
    with pytest.raises(MaizescanError, match=r"variety=Cross: no sheet .* Parcela, Cruce, entry"):
        trial(book, columns={"plot": "parcela", "variety": "Cross"})
    with pytest.raises(MaizescanError, match="'Parcela' is none of ours"):
        trial(book, columns={"Parcela": "plot"})


def test_the_command_takes_columns(model, tmp_path, out):
    path = sheet(tmp_path, [{"kind": "rust", "Shamba": "North", "site": "Kitale"}])
    options = ("--output", out, "--model", model.path, "--no-severity", "--column")
    assert maizescan("survey", path, *options, "field=Shamba").returncode == 0
    assert table(out / "plants.csv")[0]["field"] == "North"
    assert "OURS=THEIRS" in maizescan("survey", path, *options, "Shamba").stderr


def typed(folder, header, *lines):
    names = header.split(",")
    return sheet(folder, [{"kind": "rust", **dict(zip(names, line.split(","), strict=True))} for line in lines])


def test_names_on_a_groups_first_row_alone(survey, tmp_path):
    lines = ["North,101,1,2026-06-14", ",,2,", ",102,1,", ",,2,", "South,201,1,2026-06-15", ",,2,"]
    finished = survey(typed(tmp_path, "field,plot,plant,date", *lines))
    assert counts(finished) == {("North", "2026-06-14"): (4, 4, 0), ("South", "2026-06-15"): (2, 2, 0)}
    assert "blank cells under field, plot, date" in " ".join(finished.notices)
    assert list(counts(survey(typed(tmp_path, "field,plant", "North,1", '",2')))) == [("North", "None")]


def test_an_odd_blank_is_unknown_unless_it_would_merge_plants(survey, tmp_path):
    finished = survey(typed(tmp_path, "field,plant", "North,1", "South,1", ",1", "West,1"))
    assert [plant.first.field for plant in finished.plants] == ["North", "South", "", "West"]
    with pytest.raises(MaizescanError, match="line 6: the field is blank, as on line 4"):
        survey(typed(tmp_path, "field,plant", "North,1", "North,2", ",3", "South,1", ",3"))


@pytest.mark.parametrize("year", [2099, 2006, 2025])
def test_a_mistyped_year_names_its_row(survey, tmp_path, year):
    with pytest.raises(MaizescanError, match=f"line 3: the date {year}-06-21 is far from the others"):
        survey(typed(tmp_path, "date", "2026-06-14", f"{year}-06-21", "2026-06-28"))


@given(st.lists(st.integers(0, 150), min_size=2, max_size=8), st.integers(1, 4))
def test_seasons_that_follow_each_other_have_no_strays(days, seasons):
    assert not stray_dates(date(2020 + year, 3, 1) + timedelta(day) for year in range(seasons) for day in days)


def test_a_reset_clock_makes_no_visit_even_on_most_photos(survey, tmp_path):
    for number, day in enumerate(["2015:01:03", "2015:01:03", "2015:01:15", "2026:06:14"]):
        photo(tmp_path / f"North/{number}.jpg", "rust", exif=exif(f"{day} 09:00:0{number}"))
    finished = survey(tmp_path / "North")
    assert counts(finished) == {("North", "None"): (3, 3, 0), ("North", "2026-06-14"): (1, 1, 0)}
    assert "0.jpg (2015-01-03)" in " ".join(finished.notices)


def test_a_plain_number_in_a_workbook_that_counts_from_1904(survey, tmp_path):
    photo(tmp_path / "a.png", "rust")
    path = workbook(tmp_path / "mac.xlsx", {"A1": "photo", "B1": "date", "A2": "a.png", "B2": 44725}, from_1904=True)
    assert survey(path).plants[0].first.date == date(2026, 6, 14)


def test_a_variety_on_its_first_row_alone_merges_no_plants(survey, tmp_path):
    finished = survey(typed(tmp_path, "variety,plant", "A,1", ",2", "B,1", ",2"))
    assert [plant.first.variety for plant in finished.plants] == ["A", "A", "B", "B"]


def test_a_heading_between_the_rows_is_no_missing_photo(survey, tmp_path):
    for name in "ab":
        photo(tmp_path / f"{name}.png", "rust")
    (tmp_path / "sheet.csv").write_text("field,plant,photo\nNorth,,\n,1,a.png\nSouth,,\n,1,b.png\n,2,\n")
    finished = survey(tmp_path / "sheet.csv")
    assert counts(finished) == {("North", "None"): (1, 1, 0), ("South", "None"): (1, 1, 0)}
    assert [each.observation.line for each in finished.unreadable] == [6]


def test_a_wrong_year_that_was_copied_down_is_named(survey, tmp_path):
    finished = survey(typed(tmp_path, "date", "2026-06-14", "2026-06-21", "2024-06-28", "2024-06-28"))
    assert "2024-06-28 (sheet.csv, line 4)" in " ".join(finished.notices)


def test_a_position_in_one_cell_is_read_or_named(survey, tmp_path):
    cells = ["-0.5 36.0 1900 4", "-0,5 36,0", "0.5S 36E", "0°30'S, 36°0'E", "POINT (36 -0.5 1900)", "(-0.5, 36.0)"]
    finished = survey(sheet(tmp_path, [{"kind": "rust", "GPS": cell} for cell in [*cells, "by the gate"]]))
    assert [plant.position for plant in finished.plants] == [(-0.5, 36)] * 6 + [None]
    assert "was not used: 8." in " ".join(finished.notices)
