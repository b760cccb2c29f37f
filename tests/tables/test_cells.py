from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maizescan import MaizescanError
from maizescan.tables.cells import is_missing
from maizescan.tables.coordinates import read_degrees
from maizescan.tables.dates import DateOrder, read_dates

ORDERS = {
    DateOrder.dmy: ["%d/%m/%Y", "%d.%m.%y", "%d-%m-%Y %H:%M", "%d. %m. %Y", "%d_%m_%y"],
    DateOrder.mdy: ["%m/%d/%Y", "%m/%d/%y %I:%M %p"],
    DateOrder.ymd: ["%y-%m-%d"],
    None: [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y%m%d_%H%M%S", "%Y:%m:%d %H:%M:%S", "%Y-%m-%dT23:30:00-05:00"),
        *("%Y-%m-%d 09_31_12.123+03_00", "%Y-%m-%d-09-31-12", "%Y-%m-%d 23:31:12.123-07:00", "%Y-%m-%d+03:00"),
        *("%d %b %Y", "%d-%b-%y", "%A, %B %d, %Y", "%d%b%Y"),
    ],
}
SPELLINGS = [(order, spelling) for order, spellings in ORDERS.items() for spelling in spellings]


def dates(*texts, order=None):
    return list(read_dates({text: f"line {line}" for line, text in enumerate(texts, 2)}, order).values())


@given(st.dates(date(2001, 1, 1), date(2060, 1, 1)))
def test_a_date_is_read_right_or_refused_never_misread(day):
    for order, spelling in SPELLINGS:
        text = day.strftime(spelling)
        assert dates(text, order=order) == [day]
        try:
            assert dates(text) == [day]
        except MaizescanError as error:
            assert f"--date-order {order}" in str(error)


def test_one_plain_date_settles_the_others_unless_they_disagree():
    assert dates("03/06/2026", "14/06/2026", "46187") == [date(2026, 6, 3), date(2026, 6, 14), date(2026, 6, 14)]
    with pytest.raises(MaizescanError, match=r"line 4: .* ambiguous"):
        dates("14/06/2026", "06/14/2026", "03/06/2026")


@pytest.mark.parametrize(("cell", "text"), [("2026-03-06", "14/06/2026"), ("46087", "06/14/2026")])
def test_date_cells_that_a_spreadsheet_may_have_turned_round(cell, text):
    with pytest.raises(MaizescanError, match=r"line 2: the date reads 6 March 2026, .* 3 June 2026, .*line 3"):
        dates(cell, text)
    assert dates("2026-06-03", text) == [date(2026, 6, 3), date(2026, 6, 14)]


def test_cells_with_no_value():
    assert all(map(is_missing, ["NA", "#REF!", "#N/A", "#DIV/0!", "#NAME?", "#¡VALOR!", "#NV", "Err:502", "<NA>"]))
    assert not any(map(is_missing, ["#12", "None", "0", "Na 1"]))


@pytest.mark.parametrize("text", ["14 June", "June 2026", "31/02/2026", "14", "visit 2", "2026-06", "0026-06-14"])
def test_part_of_a_date_is_not_a_date(text):
    with pytest.raises(MaizescanError, match=r"line 2: .* is not a date"):
        dates(text)


@pytest.mark.parametrize(
    "text", ["-1.25", "-1,25", "\u22121.25", "1.25 s", "S 1.25°", "1°15'00\"S", "-1.25E+00", "1º 15' S"]
)
def test_a_latitude_as_people_write_it(text):
    assert read_degrees(text, "latitude", "") == -1.25


@pytest.mark.parametrize("text", ["91", "1.25 E", "-1.25 S", "1°75'S", "inf", "-1.250.000", "9861234", "(1.25)"])
def test_what_is_no_latitude_is_refused(text):
    with pytest.raises(MaizescanError, match=r"line 2: .* is not a latitude"):
        read_degrees(text, "latitude", "line 2")
