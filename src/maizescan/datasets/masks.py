"""Photos with masks of their lesions, of their leaves, or of both."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from maizescan.datasets.labels import find_label
from maizescan.datasets.manifest import read_mask_manifest
from maizescan.datasets.sample import Sample
from maizescan.diagnosis.model_file import LESION
from maizescan.errors import MaizescanError, first_line
from maizescan.photos.formats import MASK_ENDING
from maizescan.photos.sizes import Size

Region = NDArray[np.bool_]

DARKEST_MARK = 64  # of 255; below this is a JPEG's ringing


def load_masked_samples(manifest: Path) -> list[Sample]:
    if not manifest.is_file():
        raise MaizescanError(
            f"There is no manifest at {manifest}. Masks are listed in a CSV file with 'path' and 'mask'."
        )
    samples = read_mask_manifest(manifest)
    if not any(sample.mask for sample in samples):
        raise MaizescanError(f"{manifest} lists no masks.")
    # A mask of 0 and 1 marks lesions, unless its name or others in the set show that 1 is the leaf.
    highest = {sample.mask: _levels(sample.mask).max() for sample in samples if sample.mask}
    set_has_leaves = LESION in highest.values()
    with_leaf = {
        mask
        for mask, level in highest.items()
        if level <= LESION and (set_has_leaves or mask.name.endswith(MASK_ENDING))
    }
    return [replace(s, leaf_mask=s.leaf_mask or s.mask) if s.mask in with_leaf else s for s in samples]


def load_regions(sample: Sample, size: Size) -> tuple[Region | None, Region | None]:
    """Where the leaf is, and where its lesions are, resized like the photo. None is not known."""
    leaf = lesion = None
    if sample.mask:
        levels = _levels(sample.mask)
        has_leaf = sample.mask == sample.leaf_mask or levels.max() == LESION
        lesion = _resized(levels == LESION if has_leaf else _marked(levels), size)
    elif find_label("healthy", sample.labels):
        lesion = np.zeros(size[::-1], dtype=bool)
    if sample.leaf_mask:
        leaf = _resized(_marked(_levels(sample.leaf_mask)), size)
    if leaf is not None and lesion is not None:
        leaf |= lesion
    return leaf, lesion


def _levels(file: Path) -> NDArray[np.uint8]:
    """The mask's own numbers if they are 0, 1 and 2; otherwise how bright its marks are, in whatever colour."""
    try:
        with Image.open(file) as stored:
            image = ImageOps.exif_transpose(stored)
    except Exception as error:  # Decoders raise nearly any type.
        raise MaizescanError(f"The mask {file} cannot be read: {first_line(error)}") from None
    if image.mode == "L" or (image.mode == "P" and np.asarray(image).max() == LESION):
        return np.asarray(image)
    colours = np.asarray(image.convert("RGBA"))
    levels: NDArray[np.uint8] = colours[..., :3].max(2) * (colours[..., 3] > 0)
    return levels


def _marked(levels: NDArray[np.uint8]) -> Region:
    return levels >= (1 if levels.max() <= LESION else DARKEST_MARK)


def _resized(region: Region, size: Size) -> Region:
    # Nearest keeps the area of specks on average; a threshold on a smooth resize would erase them.
    return np.array(Image.fromarray(region).resize(size, Image.Resampling.NEAREST))
