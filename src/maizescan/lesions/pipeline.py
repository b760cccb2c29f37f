"""The way of one photo: decode, find its scale, find its leaves, mark and measure their lesions, draw."""

import math
import os
from functools import cache, partial

import cv2
import numpy as np
from PIL import Image

from maizescan.diagnosis.model_file import SeverityModel
from maizescan.errors import MaizescanError
from maizescan.lesions.leaves import Outline, find_leaves
from maizescan.lesions.mask import lesion_mask
from maizescan.lesions.overlay import draw_outlines, draw_overlay
from maizescan.lesions.regions import Region, scaled, size_of
from maizescan.lesions.result import REASONS, Leaf, Lesion, MeasuredPhoto, Scale, Unmeasurable
from maizescan.lesions.scanner import scanner_dpi
from maizescan.lesions.shapes import Shape, shapes_in
from maizescan.lesions.sheet import MM_PER_INCH, flattened
from maizescan.photos.decode import Photo, PhotoError, Pixels, decode, read_whole
from maizescan.photos.sizes import Size, fitted

MOST_PIXELS = 18_000_000  # an A3 scan at 300 dpi
FINEST_DPI = 300  # A spot of 1 mm is then 12 pixels across.
DPI_RANGE = (25, 10_000)

LEAST_WIDTH = 40  # pixels across a leaf
LEAST_BRIGHTNESS, LEAST_COLOUR = 20, 4  # levels of 255
LEAST_LESION_MM2, LEAST_LESION_PX = 0.1, 4
USUAL_WIDTH_MM = 70  # stands in for a scale, only to say what is too small to be a lesion


def measure(
    photo: Photo,
    *,
    dpi: float | None = None,
    overlay: bool = False,
    mask: bool = False,
    severity_model: str | os.PathLike[str] | SeverityModel | None = None,
) -> MeasuredPhoto:
    """Measure each leaf and lesion in a path, bytes, binary file object, PIL image or uint8 RGB array.

    `dpi` is a scan's resolution. With `overlay`, the result holds a numbered picture, and with `mask` an array.
    A photo that cannot be read or measured gives a result with a `reason`, not an exception.
    """
    if not isinstance(severity_model, SeverityModel):
        severity_model = _bundled() if severity_model is None else SeverityModel(severity_model)
    return measure_photo(photo, severity_model, dpi=dpi, overlay=overlay, mask=mask)


@cache
def _bundled() -> SeverityModel:
    return SeverityModel()


def check_dpi(dpi: float | None) -> None:
    if dpi is not None and not DPI_RANGE[0] <= dpi <= DPI_RANGE[1]:
        raise MaizescanError(f"The dpi must be from {DPI_RANGE[0]} to {DPI_RANGE[1]}, not {dpi:g}.")


def measure_photo(
    photo: Photo,
    model: SeverityModel,
    *,
    dpi: float | None = None,
    overlay: bool = False,
    mask: bool = False,
    title: str = "",
) -> MeasuredPhoto:
    """`measure`, with a model that is open. `title` heads the overlay. May run on any thread."""
    check_dpi(dpi)
    path = os.fspath(photo) if isinstance(photo, str | os.PathLike) else None
    result = partial(MeasuredPhoto, photo=path, model=model.info.full_name)
    try:
        pixels, scale, per_mm = _picture(photo, dpi)
        outlines, is_plain = find_leaves(pixels, model)
        if scale == "scanner" and not is_plain:  # A field photo, on which an editor wrote a number.
            scale = per_mm = None
        regions = np.zeros(pixels.shape[:2], np.uint8)
        leaves: list[tuple[Leaf, tuple[float, float]]] = []
        reason = "no_leaf"
        for outline in outlines:
            if flaw := _flaw(pixels, outline):
                reason = flaw
                continue
            lesions, shapes = lesions_on(pixels, outline, model, per_mm)
            regions[outline.box] |= outline.region.view(np.uint8) + lesions
            leaves.append((_leaf(len(leaves) + 1, outline, shapes, per_mm), _centre(outline)))
        if not leaves:
            raise Unmeasurable(reason)
    except PhotoError as error:
        return result(reason_code=error.code, reason=error.message)
    except Unmeasurable as error:
        return result(reason_code=str(error), reason=REASONS[str(error)])
    return result(
        leaves=[leaf for leaf, _ in leaves],
        scale=scale,
        pixels_per_mm=per_mm and round(per_mm, 4),
        plain_ground=is_plain,
        overlay=draw_overlay(pixels, regions, leaves, title) if overlay else None,
        mask=regions if mask else None,
    )


def outlined(photo: Photo, model: SeverityModel, longest_side: int) -> Image.Image | None:
    """A small picture of what is counted, without words or numbers. None if the photo cannot be measured."""
    mask = measure_photo(photo, model, mask=True).mask
    return None if mask is None else draw_outlines(_picture(photo, None)[0], mask, fitted(size_of(mask), longest_side))


def _picture(photo: Photo, dpi: float | None) -> tuple[Pixels, Scale | None, float | None]:
    """The pixels that are measured, where their scale comes from, and how many make a millimetre."""
    if hasattr(photo, "read") and not isinstance(photo, Image.Image):
        photo = read_whole(photo)  # type: ignore[arg-type]
    scale: Scale = "dpi" if dpi else "scanner"
    dpi = dpi or scanner_dpi(photo)

    def size_for(size: Size) -> Size:
        return scaled(size, min(1, FINEST_DPI / (dpi or FINEST_DPI), math.sqrt(MOST_PIXELS / math.prod(size))))

    decoded = decode(photo, size_for)
    size, image = decoded.size, decoded.resized(size_for(decoded.size))
    del decoded
    pixels = np.asarray(image)
    del image
    if sheet := flattened(pixels, FINEST_DPI / MM_PER_INCH):
        return sheet[0], "markers", sheet[1]
    return (pixels, scale, dpi / MM_PER_INCH * pixels.shape[1] / size[0]) if dpi else (pixels, None, None)


def _flaw(pixels: Pixels, outline: Outline) -> str | None:
    """On such a leaf no lesion would be found, and it would pass for healthy."""
    if outline.width < LEAST_WIDTH:
        return "too_far"
    colour = cv2.mean(pixels[outline.box], outline.region.view(np.uint8))[:3]
    if max(colour) < LEAST_BRIGHTNESS:
        return "too_dark"
    return "no_colour" if np.ptp(colour) < LEAST_COLOUR else None


def lesions_on(
    pixels: Pixels, outline: Outline, model: SeverityModel, per_mm: float | None
) -> tuple[Region, list[Shape]]:
    """Within the outline's box."""
    least_area = LEAST_LESION_MM2 * (per_mm or outline.width / USUAL_WIDTH_MM) ** 2
    marked = lesion_mask(pixels[outline.box], outline.region, outline.width, model)
    return shapes_in(marked, max(LEAST_LESION_PX, least_area))


def _leaf(number: int, outline: Outline, shapes: list[Shape], per_mm: float | None) -> Leaf:
    def real(pixels: float, power: int, unit_mm: int = 1) -> float | None:
        return None if per_mm is None else round(pixels / (per_mm * unit_mm) ** power, 4 if unit_mm > 1 else 2)

    rows, columns = outline.box
    lesions = [
        Lesion(
            lesion=rank,
            area_mm2=real(shape.area, 2),
            length_mm=real(shape.length, 1),
            width_mm=real(shape.width, 1),
            area_px=shape.area,
            length_px=round(shape.length, 1),
            width_px=round(shape.width, 1),
            x_px=round(columns.start + shape.x),
            y_px=round(rows.start + shape.y),
        )
        for rank, shape in enumerate(shapes, 1)
    ]
    area, lesion_area = int(np.count_nonzero(outline.region)), sum(shape.area for shape in shapes)
    return Leaf(
        leaf=number,
        severity_percent=round(100 * lesion_area / area, 4),
        lesions=lesions,
        leaf_cm2=real(area, 2, unit_mm=10),
        lesion_cm2=real(lesion_area, 2, unit_mm=10),
        leaf_px=area,
        lesion_px=lesion_area,
        whole=outline.whole,
    )


def _centre(outline: Outline) -> tuple[float, float]:
    moments = cv2.moments(outline.region.view(np.uint8))
    rows, columns = outline.box
    return columns.start + moments["m10"] / moments["m00"], rows.start + moments["m01"] / moments["m00"]
