"""The web app's files, for the server and for a static site. Needs only the base install."""

import base64
import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from maizescan import __version__
from maizescan.diagnosis import Model
from maizescan.diagnosis.notes import SEVERITY_LIMITS, Notes
from maizescan.diagnosis.result import SEVERITY_REASONS
from maizescan.server.icon import icon_png
from maizescan.server.translation import app_words
from maizescan.tables.read import name_key

FORMAT_VERSION = 1
APP_FOLDER = Path(__file__).parent / "app"
PAGE, SETTINGS, SERVICE_WORKER = "index.html", "site.json", "service-worker.js"
MODELS_FOLDER = "models"

# Not from `mimetypes`, which on Windows takes whatever the registry says, and browsers refuse mistyped modules.
MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
}

# If a static site was once at the server's address, browsers would show it from their cache for ever.
RETIRING_SERVICE_WORKER = (
    b"self.oninstall = () => self.skipWaiting();\nself.onactivate = () => self.registration.unregister();\n"
)


def describe(model: Model) -> dict[str, Any]:
    severity = model.severity_model
    return {
        **asdict(model.info),
        "input_side": model.input_side,
        "severity": {**asdict(severity.info), "input_side": severity.input_side, "reasons": SEVERITY_REASONS},
    }


def served_files(notes: Notes) -> dict[str, bytes]:
    """The app that sends each photo to the API."""
    return _common_files("server", notes) | {SERVICE_WORKER: RETIRING_SERVICE_WORKER}


def static_files(model: Model, runtime: dict[str, bytes], notes: Notes) -> dict[str, bytes]:
    """The app that runs `model` on the device. `SETTINGS` comes first, and the service worker last."""
    files = _common_files("device", notes) | runtime
    description = describe(model)
    for described, file in ((description, model.file), (description["severity"], model.severity_model)):
        graph = file.for_download()
        # Named by content, so that no cache can pair one model's labels with another's graph.
        described["file"] = f"{MODELS_FOLDER}/{hashlib.sha256(graph).hexdigest()[:16]}.onnx"
        files[described["file"]] = graph
    files["model.json"] = _json(description)

    script = files.pop(SERVICE_WORKER)
    hashes = {name: integrity(content, "sha256") for name, content in files.items()}
    return files | {SERVICE_WORKER: b"const FILE_HASHES = %b;\n\n%b" % (_json(hashes), script)}


def integrity(content: bytes, algorithm: str) -> str:
    """A hash as browsers and npm write it."""
    return f"{algorithm}-{base64.b64encode(hashlib.new(algorithm, content).digest()).decode()}"


def _common_files(mode: Literal["server", "device"], notes: Notes) -> dict[str, bytes]:
    written = {
        path.relative_to(APP_FOLDER).as_posix(): path.read_bytes()
        for path in sorted(APP_FOLDER.rglob("[!.]*"))
        if path.suffix in MEDIA_TYPES
    }
    written |= {f"text/{code}.json": _json(app_words(code, language)) for code, language in notes.languages.items()}
    drawings = {label: f"guide/drawings/{name_key(label)}.svg" for label in notes.in_language()}
    settings = {
        "generator": "maizescan",
        "format_version": FORMAT_VERSION,
        "version": __version__,
        "mode": mode,
        "severity_limits": SEVERITY_LIMITS,
        "drawings": {label: file for label, file in drawings.items() if notes.is_maize and file in written},
        "languages": {
            code: {
                "name": language.name,
                "direction": "rtl" if language.right_to_left else "ltr",
                "headings": language.headings,
                "notes": {label: asdict(note) for label, note in notes.in_language(code).items()},
            }
            for code, language in notes.languages.items()
        },
    }
    return {SETTINGS: _json(settings), **written, **{f"icon-{side}.png": icon_png(side) for side in (192, 512)}}


def _json(content: object) -> bytes:
    return json.dumps(content, ensure_ascii=False, indent=1).encode()
