import shutil
from pathlib import Path

import click

from maizescan.cli.common import PATH, needing
from maizescan.errors import MaizescanError
from maizescan.files import replacing
from maizescan.progress import say

SUFFIXES = {"onnx": ".onnx", "litert": ".tflite"}
BUNDLED = ("maize", "severity")


@click.command()
@click.argument("run", type=PATH, default="maize")
@click.option("--format", type=click.Choice(list(SUFFIXES), case_sensitive=False), default="onnx")
@click.option("--output", type=PATH, metavar="FILE", help="Default: in the run; for a bundled model, in this folder.")
@click.option("--int8", is_flag=True, help="With litert: a third of the size, for slightly different answers.")
def export(run: Path, format: str, output: Path | None, int8: bool) -> None:
    """Write a model as an ONNX or LiteRT file.

    RUN is a run's folder, or a bundled model: maize (the default) or severity. A run's model.onnx is made from its
    best epoch, as `train` does at its end.
    """
    suffix = SUFFIXES[format]
    bundled = str(run) if str(run) in BUNDLED and not (run / "run.json").exists() else None
    output = output or (Path(f"{bundled}{suffix}") if bundled else run / f"model{suffix}")
    if int8 and format != "litert":
        raise MaizescanError("--int8 is for --format litert. For ONNX, export.try_int8 in the recipe decides.")
    if output.suffix.lower() != suffix:
        raise MaizescanError(f"--output {output} must end in {suffix}.")
    if output.exists() and output.resolve() != (run / f"model{suffix}").resolve():
        raise MaizescanError(f"{output} exists. Delete it, or choose another --output.")

    with needing("litert" if format == "litert" else "train"):
        if format == "litert":
            from maizescan.training.export.litert import export_litert
        from maizescan.training.export import export_run
        from maizescan.training.export.finished import Finished
        from maizescan.training.run import Run
        from maizescan.training.severity.export import export_severity

    folder = Run(run)
    if not bundled:
        folder.best_checkpoint()
        if format == "litert" and not folder.model.exists():
            raise MaizescanError(f"{run} is not finished. Resume it, or end it early with: maizescan export {run}")
        if format == "onnx":
            with folder.locked():
                (export_severity if folder.read_recipe().task == "severity" else export_run)(folder)
    model = Finished(bundled or folder)
    if format == "litert":
        export_litert(model, output, int8=int8)
    elif output.resolve() != model.file.resolve():
        with replacing(output) as draft:
            shutil.copyfile(model.file, draft)
        say(f"Wrote {output}.")
