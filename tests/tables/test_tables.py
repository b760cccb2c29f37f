import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maizescan import MaizescanError
from maizescan.tables.read import read_table
from maizescan.tables.write import write_csv


def read(tmp_path, content):
    (tmp_path / "sheet.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(tmp_path / "sheet.csv", ["path"])


@pytest.mark.parametrize(
    "text",
    [
        'path,label\n"a, b.jpg",rouillé\n',
        "\ufeffPATH;Label\r\na, b.jpg;rouillé\r\n",
        "path\tlabel\ra, b.jpg\trouillé",
        'Survey, 2027; north\n\n path , label ,\n,,\n"a, b.jpg", rouillé ,\n\n',
        "sep=;\nPath;;\npath;label\na, b.jpg;rouillé\npath;label\n",
    ],
)
def test_a_sheet_as_people_save_it(tmp_path, text):
    assert [row.cells for row in read(tmp_path, text).rows] == [{"path": "a, b.jpg", "label": "rouillé"}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("path,label\na.jpg,rouillé\n".encode("cp1252"), "CSV UTF-8"),
        ("a.jpg,rust\n", "no header row"),
        ("path,label,Label\n", "more than one column is named label"),
        ("path,label\n\na, b.jpg,rust\n", "line 3: 3 cells under 2 columns"),
        ('path,label\n"a.jpg,rust\nb.jpg,rust\n', "line 2: a quotation mark"),
    ],
)
def test_a_sheet_that_cannot_be_read_says_why(tmp_path, content, message):
    with pytest.raises(MaizescanError, match=message):
        read(tmp_path, content)


@given(st.text("=+-@'\",;é a1\t", max_size=6))
def test_text_is_never_a_formula_and_reads_back(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("csv") / "out.csv"
    write_csv(path, ["path", "note", "number"], [{"path": "a", "note": text, "number": -1}])
    with path.open(encoding="utf-8-sig", newline="") as file:
        _, (_, note, number) = csv.reader(file)
    assert not note.lstrip().startswith(("=", "+", "-", "@"))
    assert number == "-1"
    if text == text.strip():
        assert read_table(path, ["path"]).rows[0].cells["note"] == text
