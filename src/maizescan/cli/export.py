from pathlib import Path

import click

from maizescan.cli.common import PATH, needing


@click.command()
@click.argument("run", type=PATH)
@click.option("--format", type=click.Choice(["onnx"], case_sensitive=False), default="onnx", expose_value=False)
def export(run: Path) -> None:
    """Write RUN/model.onnx from a run's best epoch, as `train` does at its end."""
    with needing("train"):
        from maizescan.training.export import export_run
        from maizescan.training.run import Run
        from maizescan.training.severity.export import export_severity

    folder = Run(run)
    folder.best_checkpoint()
    with folder.locked():
        (export_severity if folder.read_recipe().task == "severity" else export_run)(folder)
