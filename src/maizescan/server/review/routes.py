"""What the page asks for. These routes are the page's own, and no public API."""

import base64
import io
import os
import shlex
import subprocess
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import Body, FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse

from maizescan.datasets.store import Change, Entry
from maizescan.datasets.vocabulary import AmbiguousLabelError, UnknownLabelError
from maizescan.diagnosis import DATA_URL
from maizescan.diagnosis.notes import Notes
from maizescan.errors import MaizescanError
from maizescan.photos.decode import load_preview
from maizescan.progress import printable, say
from maizescan.server.icon import icon_png
from maizescan.server.review.guard import OwnPageOnly
from maizescan.server.review.order import most_alike
from maizescan.server.review.review import NoSuchPhotoError, Review
from maizescan.server.site import APP_FOLDER, MEDIA_TYPES

PAGE_FOLDER = Path(__file__).parent / "page"
LIT_HTML = "app/vendor/lit-html.js"
LONGEST_SIDES = {"small": 480, "large": 2000, "full": 10_000}
KEPT_BY_BROWSER = {"Cache-Control": "private, max-age=86400"}  # A photo's id is its content.


def create_app(review: Review, notes: Notes) -> FastAPI:
    app = FastAPI(openapi_url=None, exception_handlers={MaizescanError: _refused, OSError: _refused})
    app.add_middleware(OwnPageOnly)

    def labelling(photo_ids: Iterable[str] | None = None) -> dict[str, Any]:
        """What people have said of those photos, or of all."""
        entries = review.entries()
        return {
            "said": {key: _said(entries.get(key)) for key in (entries if photo_ids is None else photo_ids)},
            "labels": review.labels(),
            "sampled": len(review.sample()),
            "canUndo": bool(review.done),
            "canRedo": bool(review.undone),
        }

    def saved(change: Change) -> Response:
        return JSONResponse(labelling(change.after))

    @app.get("/api/review")
    def everything() -> Response:
        judge, order = review.current, review.order()
        photos = [
            (seen.photo_id, printable(photo.name), printable(photo.field), photo.plot, *seen.answer[:3])
            for photo, seen in zip(review.photos, judge.answers.seen, strict=True)
        ]
        about = {
            "folder": printable(review.folder.name),
            "store": printable(str(review.store.path)),
            "model": judge.model.name,
            "healthy": review.info.healthy_label,
            "notMaize": review.info.not_maize_label,
            "hasFeatures": bool(judge.answers.features.size),
            "unreadable": len(review.unreadable),
            "notes": {label: asdict(note) for label, note in notes.in_language().items()},
        }
        return JSONResponse({"about": about, "photos": photos, "order": order.rows, "drawn": order.drawn} | labelling())

    @app.get("/api/checks")
    def checks() -> list[dict[str, Any]]:
        judges = [review.first] if review.current is review.first else [review.first, review.current]
        return [review.check(judge)._asdict() for judge in judges]

    @app.post("/api/labels")
    def label(texts: Annotated[dict[str, str], Body()], allow_new: Annotated[bool, Body()] = False) -> Response:
        return saved(review.label(texts, allow_new=allow_new))

    @app.post("/api/severity")
    def rate(photos: Annotated[list[str], Body()], percent: Annotated[float | None, Body()] = None) -> Response:
        return saved(review.rate(photos, percent))

    @app.post("/api/undo")
    def undo() -> Response:
        return saved(review.undo())

    @app.post("/api/redo")
    def redo() -> Response:
        return saved(review.redo())

    @app.post("/api/adapt")
    def adapt() -> dict[str, Any]:
        done = review.adapt()
        say(f"Wrote {done.path}. Use it with --model {done.path}")
        path = printable(str(done.path))
        return {
            "path": path,
            "option": (subprocess.list2cmdline if os.name == "nt" else shlex.join)(["--model", path]),
            "added": done.added,
            "leftOut": [printable(f"{photo.name}: {cause}") for photo, cause in done.left_out.items()],
            "report": asdict(done.report),
        }

    @app.get("/api/photos/{photo_id}")
    def record(photo_id: str) -> dict[str, Any]:
        return review.current.model.diagnose(review.path_of(photo_id), severity=True).to_dict() | {"path": None}

    @app.get("/api/photos/{photo_id}/alike")
    def alike(photo_id: str) -> Response:
        if not (features := review.current.answers.features).size:
            raise MaizescanError("This model file is from an earlier release, and cannot tell which photos are alike.")
        return JSONResponse(most_alike(features, review.row_of(photo_id)))

    @app.get("/photos/{photo_id}/overlay")
    def overlay(photo_id: str) -> Response:
        result = review.current.model.diagnose(review.path_of(photo_id), overlays=DATA_URL)
        if not result.overlay:
            raise MaizescanError(result.reason)
        return Response(base64.b64decode(result.overlay.partition(",")[2]), media_type="image/jpeg")

    @app.get("/photos/{photo_id}/{size}")
    def picture(photo_id: str, size: Literal["small", "large", "full"]) -> Response:
        """Decoded here, so that the page shows what the model saw, whatever the format."""
        jpeg, is_small = io.BytesIO(), size == "small"
        preview = load_preview(review.path_of(photo_id), LONGEST_SIDES[size])
        preview.info.clear()
        preview.save(jpeg, "JPEG", quality=82 if is_small else 93, subsampling=2 if is_small else 0)
        return Response(jpeg.getvalue(), media_type="image/jpeg", headers=KEPT_BY_BROWSER)

    @app.get("/icon.png")
    def icon() -> Response:
        return Response(icon_png(64), media_type="image/png")

    # Laid out as on disk, so that an import in the page is the same to the browser and to the type checker.
    files = {f"review/page/{path.name}": path for path in PAGE_FOLDER.iterdir() if path.suffix in MEDIA_TYPES}
    files |= {"": PAGE_FOLDER / "index.html", LIT_HTML: APP_FOLDER.parent / LIT_HTML}

    @app.get("/{name:path}")
    async def file(name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        return Response(files[name].read_bytes(), media_type=MEDIA_TYPES[files[name].suffix])

    return app


def _said(entry: Entry | None) -> dict[str, Any] | None:
    if entry is None:
        return None
    return {"labels": entry.labels, "plant": entry.plant_labels, "severity": entry.severity_percent}


async def _refused(_: Request, error: Exception) -> Response:
    """An `OSError` is most likely a full disk, or a drive that was pulled out."""
    problem: dict[str, Any] = {"detail": printable(str(error)), "isUnknown": isinstance(error, UnknownLabelError)}
    if isinstance(error, AmbiguousLabelError):
        problem["candidates"] = error.candidates
    return JSONResponse(problem, 404 if isinstance(error, NoSuchPhotoError) else 422)
