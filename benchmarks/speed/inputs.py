"""Photos of each size and format. The corpus has few large ones, so field photos of `test` are enlarged."""

import random

import numpy as np
import pillow_heif
from PIL import Image, ImageChops

from maizescan.files import replacing

pillow_heif.register_heif_opener()

SIZES = {"256 px": ((256, 256), 64), "1 MP": ((1155, 866), 12), "12 MP": ((4000, 3000), 4)}  # and how many
HEIC = {"format": "HEIF", "quality": 55, "enc_params": {"preset": "ultrafast"}}
FORMATS = {
    "JPEG": (".jpg", {"format": "JPEG", "quality": 90}),
    "PNG": (".png", {"format": "PNG"}),
    "HEIC": (".heic", HEIC | {"tile_size": 512, "thumbnails": [320]}),  # as an iPhone lays it out
    "HEIC, large preview": (".heic", HEIC | {"tile_size": 512, "thumbnails": [512]}),  # enough for a second look
    "HEIC, no preview": (".heic", HEIC | {"tile_size": 512}),
}


def enlarged(path, size):
    """With a sensor's grain, without which it would decode unnaturally fast."""
    with Image.open(path) as photo:
        smooth = photo.convert("RGB").resize(size, Image.Resampling.BICUBIC)
    if max(size) <= max(photo.size):
        return smooth
    grain = Image.fromarray(np.random.default_rng(0).integers(0, 13, size[::-1], dtype=np.uint8))
    return ImageChops.add(smooth, grain.convert("RGB"), offset=-6)


def made_photos(rows, corpus, folder):
    """In each kind, sick and healthy leaves take turns."""
    in_field = [row for row in rows if (row["split"], row["setting"]) == ("test", "field")]
    sick = [row["path"] for row in in_field if row["label"] in ("rust", "northern_leaf_blight")]
    healthy = [row["path"] for row in in_field if row["label"] == "healthy"]
    chance = random.Random(1)
    sources = [path for pair in zip(chance.sample(sick, 32), chance.sample(healthy, 32), strict=True) for path in pair]
    photos = {}
    for name, (suffix, options) in FORMATS.items():
        for size_name, (size, count) in SIZES.items():
            if name.endswith("preview") and size_name != "12 MP":
                continue
            kind = f"{size_name} {name}"
            photos[kind] = [folder / kind / f"{number}{suffix}" for number in range(count)]
            for source, file in zip(sources, photos[kind], strict=False):
                if not file.exists():
                    with replacing(file) as draft:
                        enlarged(source, size).save(draft, **options)
    photos["12 MP JPEG, from a camera"] = sorted(corpus.glob("camera/*.jpg"))  # They show sorghum.
    return photos
