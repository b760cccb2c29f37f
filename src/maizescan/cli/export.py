import shutil
from pathlib import Path

import click

from maizescan.cli.common import PATH, needing
from maizescan.errors import MaizescanError
from maizescan.files import replacing
from maizescan.progress import say

SUFFIXES = {"onnx": ".onnx", "litert": ".tflite"}


@click.command()
@click.argument("run", type=PATH, default="maize")
@click.option("--format", type=click.Choice(list(SUFFIXES), case_sensitive=False), default="onnx")
@click.option("--output", type=PATH, metavar="FILE", help="Default: beside the model; if bundled, in this folder.")
@click.option("--int8", is_flag=True, help="With litert: a third of the size, for slightly different answers.")
def export(run: Path, format: str, output: Path | None, int8: bool) -> None:
    """Write a model as an ONNX or LiteRT file.

    RUN is a run's folder, a model file, or a bundled model: maize (the default) or severity. A run's model.onnx is
    made from its best epoch, as `train` does at its end.
    """
    from maizescan.diagnosis.bundled import FOLDER, file_at

    suffix, file = SUFFIXES[format], file_at(run, "maize")
    bundled = file.parent == FOLDER
    if run.is_file() and format == "onnx":
        raise MaizescanError(f"{run} is not a run's folder. To convert a model file, add --format litert.")
    output = output or (run.with_suffix(suffix) if bundled or run.is_file() else run / f"model{suffix}")
    if int8 and format != "litert":
        raise MaizescanError("--int8 is for --format litert. For ONNX, export.try_int8 in the recipe decides.")
    if output.suffix.lower() != suffix:
        raise MaizescanError(f"--output {output} must end in {suffix}.")
    if output.exists() and output.resolve() != (run / f"model{suffix}").resolve():
        raise MaizescanError(f"{output} exists. Delete it, or choose another --output.")

    if not bundled and format == "onnx":
        with needing("train"):
            from maizescan.training.export import export_run
            from maizescan.training.run import Run
        Run(run).best_checkpoint()
        with Run(run).locked():
            export_run(Run(run))
    if format == "litert":
        if (run / "run.json").exists() and not file.exists():
            raise MaizescanError(f"{run} is not finished. Resume it, or end it early with: maizescan export {run}")
        with needing("litert"):
            from maizescan.litert.export import export_litert
        export_litert(file, output, int8=int8)
    elif output.resolve() != file.resolve():
        with replacing(output) as draft:
            shutil.copyfile(file, draft)
        say(f"Wrote {output}.")
