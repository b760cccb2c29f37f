import os
import re
from pathlib import Path

import click

from maizescan.cli.common import PATH, model_option, needing, notes_option, threads_option
from maizescan.cli.notes import load_notes
from maizescan.errors import MaizescanError
from maizescan.progress import say

TOKEN_VARIABLE = "MAIZESCAN_TOKEN"

severity_file_option = click.option(
    "--severity-model", type=PATH, metavar="FILE", help="A severity file. Default: the bundled one."
)


@click.command()
@click.option("--host", default="127.0.0.1", help="0.0.0.0 lets other devices in.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", default=8000, help="0 takes any free one.")
@model_option
@severity_file_option
@notes_option
@click.option("--token", help=f"Require this bearer token. Other users can see options: prefer ${TOKEN_VARIABLE}.")
@threads_option
def serve(
    host: str,
    port: int,
    model: Path | None,
    severity_model: Path | None,
    notes: Path | None,
    token: str | None,
    threads: int | None,
) -> None:
    """Serve the web app and the HTTP API."""
    with needing("serve"):
        import python_multipart  # noqa: F401  # Starlette would miss it only at the first upload.

        from maizescan.server import api, listen
    from maizescan.diagnosis import Model

    # Not Click's `envvar`, which takes an empty variable for none and would leave the server open.
    token = os.environ.get(TOKEN_VARIABLE) if token is None else token
    if token is not None and not re.fullmatch("[!-~]+", token):
        raise MaizescanError("A token needs one or more ASCII letters, digits or signs, and no spaces.")
    loaded = Model(model, severity_model=severity_model)
    app = api.create_app(loaded, notes=load_notes(loaded.labels, notes), token=token, threads=threads)
    with listen.open_port(host, port) as listener:
        say(f"Serving at {listen.url_of(listener)} (Ctrl-C stops it).")
        if token is None and not listen.is_loopback(listener):
            say(f"Anyone who can reach this address can use it. To limit that, set {TOKEN_VARIABLE}.")
        listen.run(app, listener)
