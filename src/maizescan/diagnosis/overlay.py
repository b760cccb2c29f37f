"""Draw the picture by which a person checks a severity and each condition."""

from contextlib import suppress
from functools import cache, lru_cache
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFont

from maizescan.diagnosis.heatmap import with_heat
from maizescan.diagnosis.model_file import BACKGROUND, LESION, Evidence
from maizescan.diagnosis.result import Condition, Diagnosis, as_percent, severity_text
from maizescan.photos.decode import Pixels

SMALLEST_PANEL = 320  # room for a title. A photo is enlarged no further, since each pixel costs time.
MARGIN = 12
LINE_WIDTH = 2
HEADLINE_SIZE, TEXT_SIZE = 28, 20
LINE_SPACING = 1.35
SYSTEM_FONTS = ("DejaVuSans.ttf", "Arial Unicode.ttf", "arial.ttf")  # Linux, macOS, Windows

# No leaf, soil or lesion has these colours, and they differ in lightness for those who confuse hues.
LEAF_COLOUR, LESION_COLOUR = "#00e5ff", "#ff00c8"
PAPER, INK = "#16181c", "#ffffff"
# What is laid over the ground, the leaf, a lesion, a lesion's rim and the leaf's rim, each with its opacity.
# A lesion's tint is faint, so that the lesion can still be judged through it.
MARKS = ((PAPER, 0.55), (PAPER, 0), (LESION_COLOUR, 0.3), (LESION_COLOUR, 1), (LEAF_COLOUR, 1))
PALETTE = bytes(level for colour, opacity in MARKS for level in (*ImageColor.getrgb(colour), round(255 * opacity)))


class Panel(NamedTuple):
    title: list[tuple[str, str]]  # words, each with its colour
    picture: Image.Image


def draw_overlay(preview: Image.Image, result: Diagnosis, mask: Pixels, evidence: Evidence) -> Image.Image:
    """The untouched photo, what was counted as leaf and lesion, and where each condition is, under a caption."""
    scale = max(1, SMALLEST_PANEL / max(preview.size))
    photo = preview.resize((ceil(preview.width * scale), ceil(preview.height * scale)), Image.Resampling.BILINEAR)
    panels = [Panel([("Photo", INK)], photo)]
    if result.severity_percent is not None:  # Marks would suggest a measurement where the record refuses one.
        legend = [("Counted as ", INK), ("leaf", LEAF_COLOUR), (" and ", INK), ("lesion", LESION_COLOUR)]
        panels.append(Panel(legend, _with_regions(photo, mask)))
    panels += [
        _condition_panel(photo, condition, evidence.get(condition.label))
        for condition in result.conditions
        if condition.box or condition.label in evidence
    ]
    return _sheet(_caption(result), panels)


def _caption(result: Diagnosis) -> list[tuple[str, int]]:
    """Paragraphs, each with its font size."""
    finding = " + ".join(condition.label for condition in result.conditions) or result.label or result.status
    if result.severity_percent is None:
        severity = f"Severity not measured. {result.severity_reason}"
    else:
        severity = (
            f"Lesions cover {severity_text(result.severity_percent)} of the visible leaf "
            f"(Horsfall-Barratt class {result.severity_class})."
        )
    doubt = [(result.reason, TEXT_SIZE)] if result.reason else []
    return [(_in_words(finding), HEADLINE_SIZE), *doubt, (severity, TEXT_SIZE)]


def _in_words(label: str) -> str:
    return label[:1].upper() + label[1:].replace("_", " ")


def _with_regions(photo: Image.Image, mask: Pixels) -> Image.Image:
    levels = np.asarray(Image.fromarray(mask * np.uint8(100)).resize(photo.size, Image.Resampling.BILINEAR))
    leaf, lesion = levels > 100 * BACKGROUND + 50, levels > 100 * LESION - 50
    kinds = leaf.view(np.uint8) + lesion + _rim(lesion, 1)
    kinds[_rim(leaf, LINE_WIDTH)] = len(MARKS) - 1
    marks = Image.fromarray(kinds)
    marks.putpalette(PALETTE, "RGBA")
    picture, marks = photo.copy(), marks.convert("RGBA")
    picture.paste(marks, mask=marks)
    return picture


def _rim(region: NDArray[np.bool_], width: int) -> NDArray[np.bool_]:
    """The outermost pixels of the region. The frame counts as an edge, so a leaf that fills it is outlined too."""
    core = region
    for _ in range(width):
        padded = np.pad(core, 1)
        core = core & padded[:-2, 1:-1] & padded[2:, 1:-1] & padded[1:-1, :-2] & padded[1:-1, 2:]
    return region & ~core


def _condition_panel(photo: Image.Image, condition: Condition, grid: NDArray[np.float32] | None) -> Panel:
    picture = photo.copy() if grid is None else with_heat(photo, grid)
    if condition.box:
        left, top, right, bottom = np.multiply(condition.box, [photo.width - 1, photo.height - 1] * 2).round().tolist()
        corners = (min(left, right), min(top, bottom), max(left, right), max(top, bottom))
        draw = ImageDraw.Draw(picture)
        draw.rectangle(corners, outline=PAPER, width=2 * LINE_WIDTH + 1)  # Dark and light, to show on anything.
        draw.rectangle(corners, outline=INK, width=LINE_WIDTH + 1)
    return Panel([(f"{_in_words(condition.label)}: evidence, {as_percent(condition.score)} sure", INK)], picture)


@cache
def _font(size: int, *, ascii_only: bool) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own font has only ASCII, and a user's class names may be in any alphabet."""
    for name in () if ascii_only else SYSTEM_FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)


# Laying out text is slow, and nearly all of it is the same from photo to photo.
@lru_cache(maxsize=4096)
def _length(text: str, size: int) -> int:
    return ceil(_font(size, ascii_only=text.isascii()).getlength(text))


@lru_cache(maxsize=128)
def lettering(text: str, size: int) -> Image.Image:
    stencil = Image.new("L", (_length(text, size) + size, 2 * size))
    ImageDraw.Draw(stencil).text((0, 0), text, 255, _font(size, ascii_only=text.isascii()))
    return stencil


def _sheet(caption: list[tuple[str, int]], panels: list[Panel]) -> Image.Image:
    photo = panels[0].picture
    longest_title = max(sum(_length(words, TEXT_SIZE) for words, _ in panel.title) for panel in panels)
    title_height = round(TEXT_SIZE * LINE_SPACING)
    cell_width = max(photo.width, longest_title, SMALLEST_PANEL) + MARGIN
    cell_height = title_height + photo.height + MARGIN
    # Near to square, without a last row that is mostly empty.
    columns = min(
        range(1, len(panels) + 1),
        key=lambda columns: (-len(panels) % columns, abs(columns - sqrt(1.5 * len(panels) * cell_height / cell_width))),
    )
    width = MARGIN + columns * cell_width
    lines = [(line, size) for text, size in caption for line in _wrapped(text, size, width - 2 * MARGIN)]
    caption_height = 2 * MARGIN + sum(round(size * LINE_SPACING) for _, size in lines)

    sheet = Image.new("RGB", (width, caption_height + ceil(len(panels) / columns) * cell_height), PAPER)
    top = MARGIN
    for line, size in lines:
        sheet.paste(INK, (MARGIN, top), lettering(line, size))
        top += round(size * LINE_SPACING)
    for position, panel in enumerate(panels):
        row, column = divmod(position, columns)
        left, top = MARGIN + column * cell_width, caption_height + row * cell_height
        sheet.paste(panel.picture, (left, top + title_height))
        for words, colour in panel.title:
            sheet.paste(colour, (left, top), lettering(words, TEXT_SIZE))
            left += _length(words, TEXT_SIZE)
    return sheet


def _wrapped(text: str, size: int, width: int) -> list[str]:
    if _length(text, size) <= width:
        return [" ".join(text.split())]
    lines: list[str] = []
    for word in text.split():
        if lines and _length(f"{lines[-1]} {word}", size) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
