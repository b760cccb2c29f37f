import pytest

from maizescan.tables.read import Wanted, parse_csv
from maizescan.tables.totals import without_totals

SHEET = "field,photo,plant\nNorth,a.jpg,1\nNorth,b.jpg,2\n"
BOOK = "variety,plot\nH614,1\nSC403,2\n"


def lines_left(text, key):
    notices = []
    table = without_totals(parse_csv("s.csv", text.encode(), Wanted([key])), [key], notices.append)
    return [row.line for row in table.rows], notices


@pytest.mark.parametrize(
    "foot",
    [
        "Total,,",
        "2,2,Total",
        "TOTAL:,2,2",
        ",Total,2",
        "Grand total,2 photos,",
        "North,Total photos: 2,",
        "Moyenne,#DIV/0!,1.5",
    ],
)
def test_a_total_is_left_out_and_named(foot):
    notice = "s.csv: these lines hold totals or means, and were left out: 4."
    assert lines_left(SHEET + foot, "photo") == ([2, 3], [notice])


def test_several_totals_may_stand_above_a_note():
    assert lines_left(f"{SHEET}Total,2,\nMean,,1.5\nChecked by Ann,,", "photo")[0] == [2, 3, 6]


@pytest.mark.parametrize(
    "foot", ["Total,c.jpg,3", "Total,3.jpg,", "North,total.jpg,", "North,Total loss/1,", "North,,3"]
)
def test_a_row_of_a_photo_or_a_plant_stays(foot):
    assert lines_left(SHEET + foot, "photo") == ([2, 3, 4], [])


def test_a_field_called_total_keeps_its_heading():
    assert lines_left(f"{SHEET}Total farm,,\n,c.jpg,1", "photo") == ([2, 3, 4, 5], [])


def test_a_count_of_plots_is_told_from_the_plot_of_a_treatment_called_total():
    assert lines_left(f"{BOOK}Total,2", "plot")[0] == [2, 3]
    assert lines_left(f"{BOOK}Total,3", "plot")[0] == [2, 3, 4]
    assert lines_left(f"{BOOK}Total,4\nTotal,3", "plot")[0] == [2, 3, 4, 5]


def test_a_word_for_a_total_may_be_a_place_or_a_remark():
    assert lines_left("field,photo,plant\nJumla,a.jpg,1\nJumla,,2", "photo") == ([2, 3], [])
    assert lines_left("plot,variety,notes\n1,H614,\n3,DK80,\n2,SC403,total loss", "plot") == ([2, 3, 4], [])
