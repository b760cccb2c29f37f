"""Other views of a taught photo: as if it had been framed a little differently, in a little different light."""

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageEnhance, ImageOps

from maizescan.photos.decode import Pixels
from maizescan.photos.sizes import Size

SMALLEST_CROP = 0.7  # of each side. A smaller one would too often miss the only lesion.


def other_view(photo: Image.Image, size: Size, random: Generator) -> Pixels:
    extent = np.array(photo.size) * random.uniform(SMALLEST_CROP, 1)
    corner = random.uniform(0, photo.size - extent)
    view = photo.resize(size, Image.Resampling.BILINEAR, (*corner, *(corner + extent).clip(max=photo.size)))
    if random.random() < 0.5:
        view = ImageOps.mirror(view)
    for change in (ImageEnhance.Color, ImageEnhance.Contrast):
        view = change(view).enhance(random.uniform(0.8, 1.2))
    return np.asarray(view)
