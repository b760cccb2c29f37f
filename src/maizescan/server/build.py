"""Write the app as a static site."""

import json
from pathlib import Path

from maizescan.diagnosis import Model
from maizescan.diagnosis.notes import Notes
from maizescan.errors import MaizescanError
from maizescan.files import replacing
from maizescan.server import site
from maizescan.server.runtime import runtime_files


def build_site(folder: Path, model: Model, notes: Notes | None = None) -> int:
    """Write into a new or empty folder, or over an earlier build, and return the size of the site in bytes."""
    if folder.exists() and not _is_free(folder):
        raise MaizescanError(f"{folder} is neither an empty folder nor an earlier build of the app. Name another.")
    files = site.static_files(model, runtime_files(), notes or Notes(model.labels))
    # A browser takes an update only once the service worker changes, so that is written last.
    for name, content in files.items():
        with replacing(folder / name) as draft:
            draft.write_bytes(content)
    (folder / ".nojekyll").touch()  # Or GitHub Pages, publishing from a branch, may leave files out.
    for graph in (folder / site.MODELS_FOLDER).glob("[0-9a-f]" * 16 + ".onnx"):
        if graph.relative_to(folder).as_posix() not in files:
            graph.unlink()
    return sum(map(len, files.values()))


def _is_free(folder: Path) -> bool:
    try:
        return bool(json.loads((folder / site.SETTINGS).read_bytes())["generator"] == "maizescan")
    except (OSError, ValueError, KeyError, TypeError):
        return folder.is_dir() and all(entry.name.startswith(".") for entry in folder.iterdir())
