from pathlib import Path

import click

from maizescan.cli.common import PATH, SOME_UNREADABLE, model_option, needing
from maizescan.errors import MaizescanError
from maizescan.progress import printable, say


@click.command()
@click.argument("photo", type=PATH)
@click.option("--run", type=PATH, metavar="RUN", help="Use this run, and also draw what its layers respond to.")
@model_option
@click.option("--label", metavar="NAME", help="Whose evidence to show. Default: the likeliest label's.")
@click.option("--output", type=PATH, default=".", metavar="DIR", help="The folder for the pictures.")
def explain(photo: Path, run: Path | None, model: Path | None, label: str | None, output: Path) -> None:
    """Draw a heat map of where in a photo the model found its evidence."""
    from maizescan.datasets.labels import require_label
    from maizescan.diagnosis import Model
    from maizescan.diagnosis.heatmap import draw_heatmap
    from maizescan.diagnosis.pictures import save_own_picture
    from maizescan.diagnosis.result import ranked
    from maizescan.files import unused_name

    if run and model:
        raise MaizescanError("Give --run or --model, not both.")
    if not photo.exists():
        raise MaizescanError(f"There is no such file: {photo}")
    loaded = Model(run or model)
    result = loaded.diagnose(photo)
    if result.status == "error":
        say(f"maizescan: {photo}: {result.reason}")
        raise SystemExit(SOME_UNREADABLE)
    label = require_label(label, loaded.labels, "The model") if label else ranked(result.probabilities)[0]
    say(f"Finding: {result.label or result.status}. {result.reason or ''}".strip())
    say(f"Showing the evidence for {label}.")

    pictures = {"evidence": draw_heatmap(photo, loaded.evidence(photo)[label])}
    if run:
        with needing("train"):
            from maizescan.training.explain import draw_layers
        pictures |= draw_layers(run, photo)
    output.mkdir(parents=True, exist_ok=True)
    for name, picture in pictures.items():
        path = unused_name(output / f"{photo.stem}-{name}.png")
        save_own_picture(picture, path)
        print(printable(str(path)))
