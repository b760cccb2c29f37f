import threading
import webbrowser
from importlib.util import find_spec
from pathlib import Path

import click

from maizescan.cli.common import PATH, model_option, needing, notes_option, threads_option
from maizescan.cli.notes import load_notes
from maizescan.errors import some_of
from maizescan.progress import say


@click.command()
@click.argument("folder", type=PATH, metavar="PHOTOS|SURVEY_DIR")
@model_option
@click.option("--labels", type=PATH, metavar="FILE", help="The label store. Default: the one in that folder.")
@notes_option
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", default=0, help="0 takes any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@threads_option
def review(
    folder: Path,
    model: Path | None,
    labels: Path | None,
    notes: Path | None,
    port: int,
    no_browser: bool,
    threads: int | None,
) -> None:
    """Look through your photos, label a few, and adapt the model to them.

    It opens a page that only you can reach. Give a folder of photos, or the output folder of a survey.
    """
    with needing("report,serve"):
        for name in ("onnx", "scipy", "sklearn"):  # Adapting needs them, and would miss them only after the labelling.
            if not find_spec(name):
                raise ModuleNotFoundError(name=name)
        from maizescan.server import listen
        from maizescan.server.review.address import at_secret_path
        from maizescan.server.review.review import Review
        from maizescan.server.review.routes import create_app
    from maizescan.diagnosis import Model

    loaded = Model(model)
    advice = load_notes(loaded.labels, notes)
    with listen.open_port("127.0.0.1", port) as listener:
        opened = Review(folder, loaded, labels=labels, threads=threads)
        if opened.unreadable:
            say(f"Left out, as they cannot be read: {some_of(opened.unreadable, 3)}. `maizescan diagnose` says why.")
        if opened.copies:
            say(f"Identical copies are shown once, and share a label: {opened.copies} are hidden.")
        hidden, url = at_secret_path(create_app(opened, advice)), listen.url_of(listener)
        say(f"Reviewing at {url}{hidden.path} (Ctrl-C stops it). Each label is saved at once in {opened.store.path}")
        if not no_browser:  # A browser in the terminal would wait for the page, and we for it.
            threading.Thread(target=webbrowser.open, args=[url + hidden.single_use_path], daemon=True).start()
        listen.run(hidden.app, listener)
