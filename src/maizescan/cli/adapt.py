from pathlib import Path

import click

from maizescan.cli.common import PATH, data_argument, model_option, needing, threads_option
from maizescan.errors import some_of
from maizescan.progress import say


@click.command()
@data_argument
@click.option("--output", type=PATH, required=True, metavar="FILE", help="The new model file, ending in .onnx.")
@model_option
@threads_option
@click.option("--overwrite", is_flag=True, help="Replace the file that is there.")
def adapt(data: Path, output: Path, model: Path | None, threads: int | None, overwrite: bool) -> None:
    """Teach a model your place, or a new label, from a few photos.

    DATA is a folder of class folders, a CSV manifest, or the labels that `review` or `survey` keeps.
    """
    with needing("report"):
        from maizescan.decision import adapt as adapting
        from maizescan.decision.report import print_report

    done = adapting.adapt(data, output, model=model, overwrite=overwrite, threads=threads)
    for path, cause in done.left_out.items():
        say(f"Left out {path}. {cause}")
    print_report(done.report)
    added = f", which adds {some_of(done.added)} to the labels" if done.added else ""
    say(f"Wrote {output}{added}. Use it with --model {output}")
