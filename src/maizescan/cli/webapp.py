from pathlib import Path

import click

from maizescan.cli.common import PATH, model_option, notes_option
from maizescan.cli.notes import load_notes
from maizescan.cli.serve import severity_file_option
from maizescan.progress import say


@click.group()
def app() -> None:
    """Build the phone app, which works with no signal."""


@app.command()
@click.argument("folder", type=PATH, metavar="DIR")
@model_option
@severity_file_option
@notes_option
def build(folder: Path, model: Path | None, severity_model: Path | None, notes: Path | None) -> None:
    """Write the app as a static site for any HTTPS host. Needs npm."""
    from maizescan.diagnosis import Model
    from maizescan.server.build import build_site

    loaded = Model(model, severity_model=severity_model)
    size = build_site(folder, loaded, load_notes(loaded.labels, notes))
    say(f"Wrote {folder} ({size / 1e6:.1f} MB). Publish it on any HTTPS host: docs/publishing.md tells how.")
