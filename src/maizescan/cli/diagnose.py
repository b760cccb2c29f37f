import sys
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import click

from maizescan.cli.common import PATH, SOME_UNREADABLE, model_option, severity_model_option, threads_option
from maizescan.cli.results import Format, format_for, refuse_to_overwrite, results_writer
from maizescan.errors import MaizescanError
from maizescan.progress import say, track

LONG_WORK = 20  # photos


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@model_option
@click.option(
    "--format", type=click.Choice(Format, case_sensitive=False), help="Default: table, or what --output implies."
)
@click.option("--output", type=PATH, metavar="FILE", help="Write the results to this file.")
@click.option("--severity", is_flag=True, help="Also measure the share of the leaf that lesions cover.")
@severity_model_option
@click.option("--overlays", type=PATH, metavar="DIR", help="Add a picture of each finding here; implies --severity.")
@click.option("--masks", type=PATH, metavar="DIR", help="Add each leaf and lesion mask here; implies --severity.")
@threads_option
def diagnose(
    paths: Sequence[str],
    model: Path | None,
    format: Format | None,
    output: Path | None,
    severity: bool,
    severity_model: Path | None,
    overlays: Path | None,
    masks: Path | None,
    threads: int | None,
) -> None:
    """Tell what is wrong with the leaf in each photo.

    A PATH is a photo, a folder, or - for a list of paths on standard input.
    """
    from maizescan.cli.inputs import photo_batches
    from maizescan.diagnosis import Model

    format = format or format_for(output)
    batches, total = photo_batches(paths)
    loaded = Model(model, severity_model=severity_model)
    if output:
        refuse_to_overwrite(output, paths)

    severity = any((severity, severity_model, overlays, masks))
    diagnosed = partial(loaded.diagnose_many, threads=threads, severity=severity, overlays=overlays, masks=masks)
    diagnosed([])  # A wrong severity file or folder is refused here, before earlier results are replaced.
    results = chain.from_iterable(map(diagnosed, batches))
    on_screen = not output and sys.stdout.isatty()
    # A bar would garble what another program prints from our pipe, and hold back rows that someone awaits.
    room_for_bar = (format is Format.table and total) if on_screen else (output or sys.stdout.seekable())
    with_bar = bool(room_for_bar) and (total is None or total >= LONG_WORK)
    findings: Counter[str] = Counter()
    errors = 0
    with results_writer(format, output, loaded.labels, severity=severity, above_a_bar=with_bar and on_screen) as write:
        for result in track(results, "Diagnosing", total) if with_bar else results:
            write(result)
            findings[result.label or result.status] += 1
            errors += result.status == "error"

    if not findings:
        raise MaizescanError("Standard input named no photos.")
    if output or overlays or masks or errors or (format is Format.table and findings.total() > 1):
        counts = ", ".join(f"{count} {finding}" for finding, count in findings.most_common())
        photos = f"{findings.total()} photo{'s' * (findings.total() > 1)}"
        written = {f"{output}": output, f"overlays in {overlays}": overlays, f"masks in {masks}": masks}
        wrote = ", ".join(words for words, path in written.items() if path)
        say(f"{photos}: {counts}." + (f" Wrote {wrote}." if wrote else ""))
    if errors:
        raise SystemExit(SOME_UNREADABLE)
