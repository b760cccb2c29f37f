import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import chain, islice
from pathlib import Path

import click

from maizescan.cli.common import PATH, SOME_UNREADABLE, model_option, needing, severity_model_option, threads_option
from maizescan.cli.diagnose.results import Format, csv_columns, format_for, results_writer, sole_writer
from maizescan.cli.diagnose.resume import (
    Call,
    Earlier,
    check_same_severity_model,
    drop_outdated,
    photos_left,
    read_earlier,
)
from maizescan.errors import MaizescanError, some_of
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
@click.option("--resume", is_flag=True, help="Keep the records that --output holds, and add those of the other photos.")
@click.option("--ray", "address", metavar="ADDRESS", help="Diagnose on this Ray cluster: HOST:PORT, or auto.")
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
    resume: bool,
    address: str | None,
) -> None:
    """Tell what is wrong with the leaf in each photo.

    A PATH is a photo, a folder, or - for a list of paths on standard input.
    """
    from maizescan.cli.diagnose.inputs import photo_batches
    from maizescan.cli.diagnose.replace import added_columns, keeping_earlier, refuse_to_overwrite
    from maizescan.diagnosis import Diagnosis, Model

    format = format or format_for(output)
    if resume and (output is None or format is Format.table):
        raise MaizescanError("--resume needs an --output file of CSV or JSON Lines.")
    if address is not None and threads:
        raise MaizescanError("--threads is for this machine. With --ray, each core of the cluster takes one photo.")
    batches, total = photo_batches(paths)
    loaded = Model(model, severity_model=severity_model)
    hold = click.get_current_context().with_resource  # until the command ends
    hold(sole_writer(output))

    severity = any((severity, severity_model, overlays, masks))
    earlier = Earlier()
    added = added_columns(output) if output and format is Format.csv else None
    if resume and output:
        call = Call(loaded.name, severity, overlays is not None, masks is not None)
        earlier = read_earlier(output, format, csv_columns(loaded.labels) + (added.names if added else []), call)
    if output and earlier.length:
        left = photos_left(chain.from_iterable(batches), earlier, output)
        check_same_severity_model(earlier, loaded, output)
        batches, total = [left], len(left)
        say(f"Resuming after {earlier.findings.total()} records, with {total} to go.")
        if earlier.outdated:
            say(f"These changed, and are diagnosed again: {some_of([photo for photo, _ in earlier.outdated], 3)}")
    elif output:
        refuse_to_overwrite(output, paths)

    # A wrong severity file, folder or cluster is refused here, before earlier results are replaced.
    diagnosed = partial(loaded.diagnose_many, threads=threads, severity=severity, overlays=overlays, masks=masks)
    diagnosed([])
    results: Iterator[Diagnosis] = chain.from_iterable(map(diagnosed, batches))
    if address is not None:
        with needing("ray"):
            from maizescan.diagnosis.cluster import connected, diagnose_on_cluster
        hold(connected(address))
        everything = list(chain.from_iterable(batches))
        results = diagnose_on_cluster(loaded, everything, severity=severity, overlays=overlays, masks=masks)
        results = chain(list(islice(results, 1)), results)

    on_screen = not output and sys.stdout.isatty()
    # A bar would garble what another program prints from our pipe, and hold back rows that someone awaits.
    room_for_bar = (format is Format.table and total) if on_screen else (output or sys.stdout.seekable())
    with_bar = bool(room_for_bar) and (total is None or total >= LONG_WORK)
    findings, errors = earlier.findings, earlier.errors
    loses_records = not earlier.length or earlier.outdated
    with (
        keeping_earlier(output, afresh=not earlier.length) if output and loses_records else nullcontext(),
        results_writer(
            format,
            output,
            loaded.labels,
            severity=severity,
            above_a_bar=with_bar and on_screen,
            kept_bytes=drop_outdated(earlier, output) if output else 0,
            added=added,
        ) as write,
    ):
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
