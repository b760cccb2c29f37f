"""Write small Excel workbooks."""

import zipfile

MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
KINDS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def workbook(path, *worksheets, merged="", titles=None, from_1904=False):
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
    titles = titles or [f"Tab {n}" for n in numbers]
    epoch = f'<workbookPr date1904="{int(from_1904)}"/>'
    tabs = "".join(f'<sheet name="{titles[n]}" sheetId="{n + 1}" r:id="r{n}"/>' for n in numbers)
    merges = f'<mergeCells><mergeCell ref="{merged}"/></mergeCells>' if merged else ""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", relations(("officeDocument", "xl/workbook.xml")))
        archive.writestr(
            "xl/workbook.xml", f'<workbook {MAIN} xmlns:r="{KINDS}">{epoch}<sheets>{tabs}</sheets></workbook>'
        )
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


def cells_of(text):
    """A worksheet of text, from the lines of a CSV file."""
    rows = enumerate(text.splitlines(), 1)
    return {f"{chr(65 + n)}{line}": cell for line, row in rows for n, cell in enumerate(row.split(",")) if cell}
