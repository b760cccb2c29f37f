"""Draw a model's evidence over the photo."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageEnhance, ImageOps

from maizescan.photos.decode import Photo, load_preview

LONGEST_SIDE = 800
MOST_OPAQUE = 0.65
PALETTE = ImageOps.colorize(
    Image.frombytes("L", (256, 1), bytes(range(256))), black="#10206a", mid="#e0282d", white="#ffee3c"
).tobytes()


def with_heat(plain: Image.Image, grid: NDArray[np.float32]) -> Image.Image:
    """Blue through red to yellow: none to the strongest in this photo."""
    strength = grid.clip(0) / max(float(grid.max()), 1e-9)
    heat = Image.fromarray((255 * strength).astype(np.uint8)).resize(plain.size, Image.Resampling.BICUBIC)
    heat.putpalette(PALETTE)
    # Greyed, so that a rust-coloured leaf cannot pass for heat.
    return Image.blend(ImageEnhance.Color(plain).enhance(0.2), heat.convert("RGB"), MOST_OPAQUE)


def draw_heatmap(photo: Photo, grid: NDArray[np.float32]) -> Image.Image:
    """The photo beside its heat map."""
    plain = load_preview(photo, LONGEST_SIDE)
    wide = plain.width > 1.5 * plain.height
    second = (0, plain.height) if wide else (plain.width, 0)
    pair = Image.new("RGB", (plain.width + second[0], plain.height + second[1]))
    pair.paste(plain)
    pair.paste(with_heat(plain, grid), second)
    return pair
