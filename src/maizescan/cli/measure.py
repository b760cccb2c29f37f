from pathlib import Path

import click

from maizescan.cli.common import PATH, SOME_UNREADABLE, needing
from maizescan.errors import MaizescanError
from maizescan.progress import printable, say


@click.command()
@click.argument("paths", nargs=-1, metavar="PATH...")
@click.option("--output", type=PATH, required=True, metavar="DIR", help="The folder for the tables and overlays.")
@click.option("--dpi", type=float, metavar="N", help="The scans' resolution. Default: what the scanner recorded.")
@click.option(
    "--sheet",
    type=click.Choice(["a4", "letter"], case_sensitive=False),
    help="Only write the marker sheet, which gives photos their scale, as a PDF to print.",
)
@click.option("--severity-model", type=PATH, metavar="FILE", help="A severity file. Default: the bundled one.")
@click.option("--threads", type=click.IntRange(1, 1024), metavar="N", help="Default: all cores, up to 4.")
def measure(
    paths: tuple[str, ...],
    output: Path,
    dpi: float | None,
    sheet: str | None,
    severity_model: Path | None,
    threads: int | None,
) -> None:
    """Measure each leaf in photos or scans, and count and size its lesions.

    Each PATH is a photo, a scan or a folder of them.
    """
    with needing("report"):
        from maizescan.cli.diagnose.inputs import photo_batches
        from maizescan.diagnosis.model_file import SeverityModel
        from maizescan.files import unused_name
        from maizescan.lesions.report import measure_into
        from maizescan.lesions.sheet import write_sheet

    if bool(sheet) == bool(paths):
        raise MaizescanError("Give photos to measure, or else --sheet to write the marker sheet.")
    if output.is_file():
        raise MaizescanError(f"--output must be a folder, and {output} is a file.")
    if sheet:
        file = unused_name(output / f"marker-sheet-{sheet}.pdf")
        write_sheet(sheet, file)
        print(printable(str(file)))
        return

    photos = [photo for batch in photo_batches(paths)[0] for photo in batch]
    if not photos:
        raise MaizescanError("There are no photos on standard input.")
    totals = measure_into(output, photos, SeverityModel(severity_model), dpi=dpi, threads=threads)
    say(f"Measured {totals.leaves} {'leaf' if totals.leaves == 1 else 'leaves'}: {output / 'leaves.csv'}")
    if totals.without_scale:
        say(
            f"Leaves with sizes in pixels only: {totals.without_scale}. For millimetres, use --dpi or the marker sheet."
        )
    if totals.not_measured:
        say(f"Photos not measured: {totals.not_measured}. See {output / 'not_measured.csv'}")
    if totals.unreadable:
        raise SystemExit(SOME_UNREADABLE)
