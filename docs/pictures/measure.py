"""Drawn leaves on a tilted marker sheet, beside their overlay: `python docs/pictures/measure.py`."""

import io
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

import maizescan
from maizescan.lesions.sheet import draw_sheet

HERE = Path(__file__).parent
PAGE, CAMERA, SHOWN = (1680, 2376), (1950, 2600), (720, 720)  # The page has 8 pixels to a millimetre.


def blade(name, length):
    """The middle of an example drawing, mirrored to that length, and the outline of a leaf's tip."""
    tissue = np.asarray(Image.open(HERE.parents[1] / f"examples/drawing-{name}.jpg"))[:, 75:290]
    pixels = Image.fromarray(np.pad(tissue, ((0, 480), (0, 0), (0, 0)), "symmetric")).resize((370, length))
    along, across = np.linspace(1, 0, length)[:, None], np.linspace(-1, 1, 370)
    return pixels, Image.fromarray(np.abs(across) < 0.97 * (1 - along**4) ** 0.7 + 0.015 * np.sin(40 * along))


page = draw_sheet("a4").convert("RGB").resize(PAGE, Image.Resampling.BOX).point(lambda level: 25 + level * 0.84)
for place, (name, length) in enumerate({"blight": 1950, "healthy": 1700, "rust": 1850}.items()):
    pixels, outline = blade(name, length)
    page.paste(pixels, (250 + 405 * place, 2230 - length), outline)
corners, seen = [(0, 0), (PAGE[0], 0), PAGE, (0, PAGE[1])], [(380, 190), (1690, 270), (1850, 2460), (90, 2360)]
tilt = cv2.getPerspectiveTransform(np.float32(corners), np.float32(seen))
photo = cv2.warpPerspective(np.asarray(page), tilt, CAMERA, borderValue=(120, 92, 66))

overlay = Image.open(io.BytesIO(maizescan.measure(photo, overlay=True).overlay))
left, right = (ImageOps.contain(each, SHOWN, Image.Resampling.LANCZOS) for each in (Image.fromarray(photo), overlay))
pair = Image.new("RGB", (left.width + 16 + right.width, SHOWN[1]), "white")
pair.paste(left)
pair.paste(right, (left.width + 16, 0))
pair.save(HERE / "measure.webp", quality=85)
