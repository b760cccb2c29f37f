import pytest
from workbooks import workbook

from maizescan import MaizescanError
from maizescan.tables import read
from maizescan.tables.read import read_table

HEADER = {"A3": "Photo", "B3": "plot", "C3": "date"}


def test_a_workbook_reads_as_its_csv_would(tmp_path):
    cells = {"A2": "A title", **HEADER, "A4": "a.jpg", "B4": 101, "C4": 46176, "A5": "b.jpg", "A7": "c.jpg", "B7": "01"}
    path = workbook(tmp_path / "sheet.XLSX", {"A1": "Notes"}, cells, merged="B4:B5")
    assert [(row.line, *row.cells.values()) for row in read_table(path, ["photo"]).rows] == [
        (4, "a.jpg", "101", "2026-06-03"),
        (5, "b.jpg", "101", ""),
        (7, "c.jpg", "01", ""),
    ]


@pytest.mark.parametrize(
    ("worksheets", "message"),
    [
        ([HEADER, HEADER], "several worksheets: Tab 0, Tab 1"),
        ([{"A1": "Notes"}], "no header row"),
        ([{"ZZ1000000": "far away"}], "cell ZZ1000000, .* more than the limit"),
        ([{"A1": "x" * 20_000}], "unpacks to more than the limit"),
    ],
)
def test_a_workbook_that_cannot_be_read_says_why(tmp_path, monkeypatch, worksheets, message):
    monkeypatch.setattr(read, "MAX_BYTES", 10_000)
    with pytest.raises(MaizescanError, match=message):
        read_table(workbook(tmp_path / "sheet.xlsx", *worksheets), ["photo"])


def test_another_file_under_a_workbooks_name(tmp_path):
    (tmp_path / "sheet.xlsx").write_text("photo,plot\n")
    with pytest.raises(MaizescanError, match="cannot be read as a workbook"):
        read_table(tmp_path / "sheet.xlsx", ["photo"])
