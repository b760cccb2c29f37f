import zipfile

import pytest

from maizescan import MaizescanError
from maizescan.tables import read
from maizescan.tables.read import read_table

MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
KINDS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
HEADER = {"A3": "Photo", "B3": "plot", "C3": "date"}


def workbook(path, *worksheets, merged=""):
    """Each worksheet maps a cell's address to text or a number. Numbers in column C are shown as dates."""

    def cell(address, value):
        if isinstance(value, str):
            return f'<row><c r="{address}" t="inlineStr"><is><t>{value}</t></is></c></row>'
        return f'<row><c r="{address}" s="{int(address[0] == "C")}"><v>{value}</v></c></row>'

    def relations(*targets):
        listed = "".join(
            f'<Relationship Id="r{n}" Type="{KINDS}/{kind}" Target="{to}"/>' for n, (kind, to) in enumerate(targets)
        )
        return f"<Relationships>{listed}</Relationships>"

    numbers = range(len(worksheets))
    tabs = "".join(f'<sheet name="Tab {n}" sheetId="{n + 1}" r:id="r{n}"/>' for n in numbers)
    merges = f'<mergeCells><mergeCell ref="{merged}"/></mergeCells>' if merged else ""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", relations(("officeDocument", "xl/workbook.xml")))
        archive.writestr("xl/workbook.xml", f'<workbook {MAIN} xmlns:r="{KINDS}"><sheets>{tabs}</sheets></workbook>')
        archive.writestr(
            "xl/_rels/workbook.xml.rels", relations(*(("worksheet", f"worksheets/{n}.xml") for n in numbers))
        )
        styles = '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>'
        archive.writestr("xl/styles.xml", f"<styleSheet {MAIN}>{styles}</styleSheet>")
        for number, cells in enumerate(worksheets):
            data = "".join(cell(*each) for each in cells.items())
            archive.writestr(
                f"xl/worksheets/{number}.xml", f"<worksheet {MAIN}><sheetData>{data}</sheetData>{merges}</worksheet>"
            )
    return path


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
        ([{"ZZ1000000": "far away"}], "more than the limit"),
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
