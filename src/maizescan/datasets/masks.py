"""Photos with masks of their lesions, of their leaves, or of both."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from scipy.ndimage import maximum_filter, minimum_filter

from maizescan.datasets.labels import find_label
from maizescan.datasets.manifest import read_mask_manifest
from maizescan.datasets.mask_classes import ROBOFLOW_LIST, MaskClasses, classes_for
from maizescan.datasets.sample import Sample
from maizescan.diagnosis.model_file import LEAF, LESION
from maizescan.errors import MaizescanError, first_line, some_of
from maizescan.photos.formats import MASK_ENDING
from maizescan.photos.sizes import Size
from maizescan.progress import say

Region = NDArray[np.bool_]
Values = NDArray[np.int32]

DARKEST_MARK = 64  # of 255; below this is a JPEG's ringing
MOST_CLASSES = 32
MARK = np.uint8(255)


def load_masked_samples(manifest: Path) -> list[Sample]:
    if not manifest.is_file():
        raise MaizescanError(
            f"There is no manifest at {manifest}. Masks are listed in a CSV file with 'path' and 'mask'."
        )
    samples = read_mask_manifest(manifest)
    if not any(sample.mask for sample in samples):
        raise MaizescanError(f"{manifest} lists no masks.")
    with_leaf = _showing_the_leaf({sample.mask for sample in samples if sample.mask})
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


def _showing_the_leaf(masks: set[Path]) -> set[Path]:
    """A mask of 0 and 1 marks lesions, unless its name, its classes or others in the set show that 1 is the leaf."""
    levels = {mask: set(_present(_levels(mask))) for mask in sorted(masks)}
    classes = {folder: classes_for(folder) for folder in {mask.parent for mask in masks}}
    for notice in sorted({str(listed) for listed in classes.values() if listed}):
        say(notice)
    named = {mask for mask in masks if mask.name.endswith(MASK_ENDING) or classes[mask.parent]}
    plain = {mask: found for mask, found in levels.items() if mask not in named}
    numbered = next((mask for mask, found in plain.items() if LESION < max(found) < DARKEST_MARK), None)
    both = next((mask for mask, found in plain.items() if {LEAF, LESION} <= found), None)
    if both and numbered:  # Then 1 and 2 are classes like that one, and not the leaf and its lesions.
        raise _unknown_classes(both, [LEAF, LESION], f", and {numbered.name} has {max(plain[numbered])}")
    set_has_leaves = any({LEAF, LESION} <= found for found in levels.values())
    return {
        mask
        for mask, found in levels.items()
        if LEAF in found and max(found) <= LESION and (set_has_leaves or mask in named)
    }


def _levels(file: Path) -> NDArray[np.uint8]:
    """0, 1 and 2 where the mask may tell the leaf from its lesions; otherwise 0, and one level for its marks."""
    try:
        with Image.open(file) as stored:
            is_lossy, image = stored.format == "JPEG", ImageOps.exif_transpose(stored)
    except Exception as error:  # Decoders raise nearly any type.
        raise MaizescanError(f"The mask {file} cannot be read: {first_line(error)}") from None
    if not file.name.endswith(MASK_ENDING) and (classes := classes_for(file.parent)):
        return _listed_levels(file, image, classes)

    values = _numbers(image, by_palette=image.mode == "P" and np.asarray(image).max() == LESION)
    marks = [value for value in _present(values) if value]
    if set(marks) <= {LEAF, LESION} or (len(marks) == 1 and marks[0] < DARKEST_MARK):
        return values.astype(np.uint8)
    if len(marks) == 1:
        return (values > 0) * MARK
    # Several values are classes, unless they are the soft edges of bright marks.
    if not is_lossy and len(marks) <= MOST_CLASSES and len(solid := _solid_values(values)) > 1:
        raise _unknown_classes(file, solid)
    bright: Region = _colours(image).max(2) >= DARKEST_MARK
    if not bright.any():
        raise _unknown_classes(file, marks)
    return bright * MARK


def _listed_levels(file: Path, image: Image.Image, classes: MaskClasses) -> NDArray[np.uint8]:
    values = _packed(_colours(image)) if classes.by_colour else _numbers(image, by_palette=image.mode == "P")
    present = _present(values)
    if unknown := [value for value in present if value not in classes.names]:
        raise MaizescanError(f"The mask {file} has the value {_spelled(unknown)}, which {classes.file} does not list.")
    return np.array(list(map(classes.level, present)), np.uint8)[np.searchsorted(present, values)]


def _numbers(image: Image.Image, *, by_palette: bool) -> Values:
    """The number that each pixel holds; or its colour, if that is all it has."""
    if by_palette or image.mode.startswith("I") or image.mode in ("1", "L"):
        return np.asarray(image.convert("L") if image.mode == "1" else image, np.int32)
    colours = _colours(image)
    return colours[..., 0].astype(np.int32) if (colours == colours[..., :1]).all() else _packed(colours)


def _colours(image: Image.Image) -> NDArray[np.uint8]:
    layers = np.asarray(image.convert("RGBA"))
    colours: NDArray[np.uint8] = layers[..., :3] * (layers[..., 3:] > 0)
    return colours


def _packed(colours: NDArray[np.uint8]) -> Values:
    return colours.astype(np.int32) @ np.array([2**16, 2**8, 1], np.int32)


def _present(values: NDArray[np.integer]) -> list[int]:
    flat = values.ravel()
    run_starts = flat[1:][flat[1:] != flat[:-1]]  # Far fewer to sort.
    return [int(value) for value in np.unique(np.append(run_starts, flat[0]))]


def _solid_values(values: Values) -> list[int]:
    """Those that fill a block of 3 x 3 pixels somewhere, which an edge never does."""
    solid = (minimum_filter(values, 3) == maximum_filter(values, 3)) & (values > 0)
    return [int(value) for value in np.unique(values[solid])]


def _spelled(values: list[int]) -> str:
    return some_of(f"#{value:06x}" if max(values) > 255 else value for value in values)


def _unknown_classes(file: Path, values: list[int], more: str = "") -> MaizescanError:
    return MaizescanError(
        f"The mask {file} has the values {_spelled(values)}{more}, and nothing says which are lesions. "
        f"Put the labelling tool's list of classes beside it ({ROBOFLOW_LIST}, labelmap.txt or class_names.txt), "
        "or draw lesions white on black."
    )


def _marked(levels: NDArray[np.uint8]) -> Region:
    return levels > 0


def _resized(region: Region, size: Size) -> Region:
    # Nearest keeps the area of specks on average; a threshold on a smooth resize would erase them.
    return np.array(Image.fromarray(region).resize(size, Image.Resampling.NEAREST))
