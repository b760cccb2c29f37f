"""Add severity and its pictures to diagnoses."""

import io
import os
from dataclasses import replace
from typing import NamedTuple

from PIL import Image

from maizescan.diagnosis.model_file import Evidence
from maizescan.diagnosis.pictures import DataUrls, PictureFolder
from maizescan.diagnosis.result import DATA_URL, SEVERITY_REASONS, Destination, Diagnosis
from maizescan.diagnosis.severity_file import Measurement, SeverityModel
from maizescan.photos.decode import Photo, Pixels, Views, fitted, load_square, load_views
from maizescan.photos.formats import MASK_ENDING, OVERLAY_ENDING

DECIMALS = 4  # enough that one pixel of lesion, which is class 1, does not read as 0
MASK_SIDE = 1024  # at most; a larger one would be slower to write and hold nothing more
PREVIEW_SIDE = 640  # that of an overlay's panels, which then need no second resizing
JPEG_QUALITY = 88
MOST_ENLARGEMENT = 1.5  # of a JPEG that was decoded for the classifier


class Measured(NamedTuple):
    """A record, and its pictures, which have no names yet."""

    result: Diagnosis
    mask: bytes | None = None
    overlay: bytes | None = None


class SeverityJob:
    """What one call asks for beyond the diagnosis."""

    def __init__(self, model: SeverityModel, *, overlays: Destination | None, masks: Destination | None) -> None:
        self._model = model
        self._overlays = _opened(overlays, OVERLAY_ENDING, "image/jpeg")
        self._masks = _opened(masks, MASK_ENDING, "image/png")
        self.draws_overlays = overlays is not None

    def load(self, photo: Photo, classifier_side: int) -> Views:
        side, preview_side = self._model.input_side, PREVIEW_SIDE if self.draws_overlays else None
        if side <= MOST_ENLARGEMENT * classifier_side:
            return load_views(photo, [classifier_side, side], preview_side)
        # The scale that suits so small a classifier would blur the lesions, so this is worth a second decoding.
        views = load_views(photo, [side], preview_side)
        return views._replace(squares=[load_square(photo, classifier_side), *views.squares])

    def measure(self, result: Diagnosis, views: Views | None, evidence: Evidence) -> Measured:
        """The slow part, which may run on any thread. A photo that could not be read has no `views`."""
        if views is None:
            return Measured(replace(result, severity_reason=SEVERITY_REASONS["unreadable"]))
        measurement = self._model.measure(views.squares[1])
        if code := _why_not(result, measurement, self._model.info.unmeasured_labels):
            result = replace(result, severity_reason=SEVERITY_REASONS[code])
        else:
            percent = round(measurement.percent, DECIMALS)
            result = replace(result, severity_percent=percent, severity_class=measurement.severity_class)
        return Measured(
            result,
            mask=_mask_png(measurement.mask, views.size) if self._masks else None,
            overlay=_overlay_jpeg(views.preview, result, measurement.mask, evidence) if views.preview else None,
        )

    def deliver(self, measured: Measured) -> Diagnosis:
        """Called in the photos' order, so that which of two namesakes gets which name is not left to chance."""
        result, mask, overlay = measured
        if self._masks and mask:
            result = replace(result, mask=self._masks.add(mask, result.path))
        if self._overlays and overlay:
            result = replace(result, overlay=self._overlays.add(overlay, result.path))
        return result

    def wrote(self, photo: Photo) -> bool:
        places = filter(None, (self._masks, self._overlays))
        return isinstance(photo, str | os.PathLike) and any(place.wrote(photo) for place in places)


def _why_not(result: Diagnosis, measurement: Measurement, unmeasured_labels: list[str]) -> str | None:
    """The key in `SEVERITY_REASONS`, if a number would mislead."""
    if result.reason_code in ("too_dark", "no_detail", "not_maize"):
        return result.reason_code
    if any(condition.label in unmeasured_labels for condition in result.conditions):
        return "not_validated"
    return None if measurement.leaf_found else "no_leaf"


def _opened(destination: Destination | None, ending: str, media_type: str) -> PictureFolder | DataUrls | None:
    if destination is None:
        return None
    return DataUrls(media_type) if destination == DATA_URL else PictureFolder(destination, ending)


def _mask_png(mask: Pixels, photo_size: tuple[int, int]) -> bytes:
    file = io.BytesIO()
    Image.fromarray(mask).resize(fitted(photo_size, MASK_SIDE), Image.Resampling.NEAREST).save(file, "PNG")
    return file.getvalue()


def _overlay_jpeg(preview: Image.Image, result: Diagnosis, mask: Pixels, evidence: Evidence) -> bytes:
    from maizescan.diagnosis.overlay import draw_overlay  # Fonts are slow to import.

    file = io.BytesIO()
    # Without subsampling, thin coloured lines keep their colour.
    draw_overlay(preview, result, mask, evidence).save(file, "JPEG", quality=JPEG_QUALITY, subsampling=0)
    return file.getvalue()
