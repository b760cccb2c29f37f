"""Draw the picture by which a person checks each leaf and lesion against its row."""

import io

import cv2
import numpy as np
from PIL import Image, ImageColor

from maizescan.diagnosis.model_file import BACKGROUND, LESION
from maizescan.diagnosis.overlay import INK, LEAF_COLOUR, LESION_COLOUR, PAPER, lettering
from maizescan.diagnosis.result import severity_text
from maizescan.lesions.regions import resized, resized_region, scaled, size_of
from maizescan.lesions.result import Leaf
from maizescan.photos.decode import Pixels
from maizescan.photos.sizes import Size

FEWEST_PIXELS, MOST_PIXELS = 500_000, 2_200_000
NUMBERED = 50  # on each leaf; more numbers would hide it
MARGIN, TEXT_SIZE, LINE = 12, 22, 30
NARROWEST = 640


def draw_outlines(pixels: Pixels, mask: Pixels, size: Size) -> Image.Image:
    picture = resized(pixels, size)
    for region, colour, thickness in ((mask != BACKGROUND, LEAF_COLOUR, 2), (mask == LESION, LESION_COLOUR, 1)):
        contours, _ = cv2.findContours(
            resized_region(region, size).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE
        )
        cv2.drawContours(picture, contours, -1, ImageColor.getrgb(colour), thickness)
    return Image.fromarray(picture)


def draw_overlay(pixels: Pixels, mask: Pixels, leaves: list[tuple[Leaf, tuple[float, float]]], title: str) -> bytes:
    """A JPEG. Each leaf comes with the place for its number."""
    zoom = float(np.sqrt(np.clip(mask.size, FEWEST_PIXELS, MOST_PIXELS) / mask.size))
    size = scaled(size_of(mask), zoom)
    lines = [title] * bool(title) + [_summary(leaf) for leaf, _ in leaves]
    top = 2 * MARGIN + LINE * len(lines)
    page = Image.new("RGB", (max(NARROWEST, size[0]), top + size[1]), PAPER)
    page.paste(draw_outlines(pixels, mask, size), (0, top))
    for row, line in enumerate(lines):
        page.paste(INK, (MARGIN, MARGIN + row * LINE), lettering(line, TEXT_SIZE))

    def label(number: int, x: float, y: float, font_size: int, colour: str) -> None:
        stencil = lettering(str(number), font_size)
        stencil = stencil.crop(stencil.getbbox())
        left = int(np.clip(x * zoom, 2, size[0] - stencil.width - 2))
        upper = top + int(np.clip(y * zoom - stencil.height / 2, 2, size[1] - stencil.height - 2))
        page.paste(PAPER, (left - 2, upper - 2, left + stencil.width + 2, upper + stencil.height + 2))
        page.paste(colour, (left, upper), stencil)

    for leaf, place in leaves:
        for lesion in leaf.lesions[:NUMBERED]:
            label(lesion.lesion, lesion.x_px + lesion.width_px / 2 + 4 / zoom, lesion.y_px, 14, INK)
        label(leaf.leaf, *place, 48, LEAF_COLOUR)
    jpeg = io.BytesIO()
    page.save(jpeg, "JPEG", quality=88, subsampling=0)  # So that thin lines keep their colour.
    return jpeg.getvalue()


def _summary(leaf: Leaf) -> str:
    area = "" if leaf.leaf_cm2 is None else f" of {leaf.leaf_cm2:.1f} sq cm"
    count = len(leaf.lesions)
    return f"Leaf {leaf.leaf}: {count} lesion{'s' * (count != 1)}, {severity_text(leaf.severity_percent)}{area}"
