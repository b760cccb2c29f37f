"""Made scans and tilted marker sheets, whose leaf areas and lesions are known.

A leaf is a drawn blade filled with a healthy lab photo. Its lesions are real ones, cut out by the masks that people
drew, and spots of 1 to 2 mm cut from those. No two touch, so that they have a true count.
"""

import io
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from maizescan.lesions.sheet import PAPERS, draw_sheet
from maizescan.photos.decode import load_square

DPI = 300
PER_MM = DPI / 25.4
SOURCE_SIDE = 256
GROUNDS = [(246, 246, 244), (246, 246, 244), (18, 18, 20), (60, 100, 190)]  # a white lid, a black one, blue card
BRIGHTEST_LEAF = 205  # Under one lamp, even a midrib is darker than paper.
CAMERA = (3000, 4000)


class Truth(NamedTuple):
    leaf_cm2: float
    severity_percent: float
    lesion_areas_mm2: list[float]


class Made(NamedTuple):
    jpeg: bytes
    leaves: list[Truth]  # from left to right
    mask: np.ndarray  # of the flat page: 1 is leaf and 2 is lesion


def tissues(healthy):
    """The most evenly lit third of these photos, veins upright. The rest have sun and shade that a flat leaf lacks."""
    photos = [load_square(sample.path, SOURCE_SIDE)[16:-16, 16:-16] for sample in healthy]
    even = sorted(photos, key=lambda pixels: pixels.mean(2).std() / pixels.mean())[: len(photos) // 3]
    even = [cv2.convertScaleAbs(pixels, alpha=min(1, BRIGHTEST_LEAF / pixels.max())) for pixels in even]
    return [np.ascontiguousarray(np.rot90(pixels)) if _veins_run_across(pixels) else pixels for pixels in even]


def _veins_run_across(pixels):
    down, across = (np.abs(np.diff(pixels.mean(2), axis=axis)).mean() for axis in (0, 1))
    return down > across


def cut_outs(drawn):
    """Each single, solid lesion that lies whole in its photo, as pixels and a mask, grouped by photo."""
    groups = []
    for sample in drawn:
        pixels = load_square(sample.path, SOURCE_SIDE)
        marked = np.asarray(Image.open(sample.mask).convert("L").resize(pixels.shape[:2])) > 127
        _, numbers, statistics, _ = cv2.connectedComponentsWithStats(marked.view(np.uint8))
        group = []
        for number, (left, top, width, height, area) in enumerate(statistics[1:], 1):
            box = np.s_[top - 2 : top + height + 2, left - 2 : left + width + 2]
            if min(left, top) >= 2 and max(left + width, top + height) <= SOURCE_SIDE - 2 and 30 <= area <= 3000:
                part = (numbers[box] == number).view(np.uint8)
                if area >= 0.85 * cv2.contourArea(cv2.convexHull(cv2.findNonZero(part))):
                    group.append((pixels[box], part) if height >= width else (np.rot90(pixels[box]), np.rot90(part)))
        groups += [group] * bool(group)
    return groups


def _lesion(group, chance, spots):
    pixels, part = map(np.ascontiguousarray, group[chance.integers(len(group))])
    if chance.random() < spots:
        side = round(chance.uniform(1, 2) * PER_MM)
        row, column = np.unravel_index(cv2.distanceTransform(part, cv2.DIST_L2, 3).argmax(), part.shape)
        core = cv2.resize(pixels[row - 1 : row + 2, column - 1 : column + 2], (side + 6, side + 6))
        return core, np.pad(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)), 3) > 0
    zoom = {"dsize": None, **dict.fromkeys(("fx", "fy"), chance.uniform(2, 3.5))}
    return cv2.resize(pixels, **zoom, interpolation=cv2.INTER_CUBIC), cv2.resize(part * 255, **zoom) > 127


def _leaf(size, tissue, group, chance):
    width, length = size
    tissue = cv2.resize(tissue, (width, 2 * width), interpolation=cv2.INTER_CUBIC)
    pixels = np.pad(tissue, ((0, max(0, length - 2 * width)), (0, 0), (0, 0)), "symmetric")[:length].copy()

    along, across = np.linspace(0, 1, length)[:, None], np.linspace(-1, 1, width)
    half = 0.9 * (1 - along ** chance.uniform(3, 12)) ** 0.7 + 0.02 * np.sin(along * chance.uniform(20, 50))
    blade = np.abs(across - 0.07 * np.sin(along * chance.uniform(2, 6))) < half
    marked, areas, spots = np.zeros_like(blade), [], chance.choice([0, 0.3, 0.9])
    for _ in range(round(chance.uniform(4, 13) ** 2)):
        patch, part = _lesion(group, chance, spots)
        if part.shape[0] >= length or part.shape[1] >= width:
            continue
        top, left = (chance.integers(whole - own) for whole, own in zip(blade.shape, part.shape, strict=True))
        box = np.s_[top : top + part.shape[0], left : left + part.shape[1]]
        gap = round(1.5 * PER_MM)
        crowded = marked[max(0, top - gap) : box[0].stop + gap, max(0, left - gap) : box[1].stop + gap].any()
        if blade[box][part].all() and not crowded:
            _paste(pixels[box], patch, part, softness=1.5)
            marked[box] |= part
            areas.append(part.sum() / PER_MM**2)
    return pixels, blade, marked, Truth(blade.sum() / PER_MM**2 / 100, 100 * marked.sum() / blade.sum(), areas)


def _paste(canvas, pixels, region, softness):
    cover = cv2.GaussianBlur(region.astype(np.float32), None, softness)
    canvas[:] = cv2.blendLinear(np.ascontiguousarray(canvas), np.ascontiguousarray(pixels), 1 - cover, cover)


def _lay_leaves(page, window_mm, healthy, groups, chance):
    """Side by side in that window, each with its shadow."""
    (left, top), (right, bottom) = (np.multiply(corner, PER_MM).astype(int) for corner in window_mm)
    count, mask, truths = chance.integers(2, 4), np.zeros(page.shape[:2], np.uint8), []
    lane = (right - left) // count
    for place in range(count):
        width, length = int(lane * chance.uniform(0.75, 0.95)), int((bottom - top) * chance.uniform(0.7, 0.97))
        materials = healthy[chance.integers(len(healthy))], groups[chance.integers(len(groups))]
        pixels, blade, marked, truth = _leaf((width, length), *materials, chance)
        box = np.s_[top + 20 : top + 20 + length, left + 20 + place * lane : left + 20 + place * lane + width]
        shadow = cv2.GaussianBlur(np.roll(blade, 10, axis=1).astype(np.float32), None, 7)
        page[box] = page[box] * (1 - chance.uniform(0.1, 0.4) * shadow[..., None])
        _paste(page[box], pixels, blade, softness=0.8)
        mask[box] += blade.view(np.uint8) + marked
        truths.append(truth)
    return truths, mask


def _jpeg(pixels, chance, **options):
    noise = np.tile(chance.normal(0, 2.5, (500, 500, 3)).round().astype(np.int16), (8, 8, 1))
    noisy = (pixels + noise[: pixels.shape[0], : pixels.shape[1]]).clip(0, 255).astype(np.uint8)
    file = io.BytesIO()
    Image.fromarray(noisy).save(file, "JPEG", quality=90, **options)
    return file.getvalue()


def scan(healthy, groups, chance):
    """An A4 page that records its own resolution."""
    page = np.full((3508, 2480, 3), GROUNDS[chance.integers(len(GROUNDS))], np.uint8)
    truths, mask = _lay_leaves(page, [(8, 8), (202, 289)], healthy, groups, chance)
    return Made(_jpeg(page, chance, dpi=(DPI, DPI)), truths, mask)


def tilted_sheet(healthy, groups, chance):
    """A 12 MP photo of the sheet on a table, from up to 30 degrees off the vertical, in uneven and tinted light."""
    name = chance.choice(list(PAPERS))
    paper = PAPERS[name]
    size = round(paper.width * PER_MM), round(paper.height * PER_MM)
    page = np.array(draw_sheet(name).convert("L").resize(size, Image.Resampling.BOX).convert("RGB")).clip(25, 240)
    truths, mask = _lay_leaves(page, paper.window[::2], healthy, groups, chance)

    tilt, bearing = np.radians(chance.uniform(10, 30)), chance.uniform(0, 2 * np.pi)
    turn = np.array([tilt * np.cos(bearing), tilt * np.sin(bearing), chance.uniform(-0.15, 0.15)])
    corners = np.float32([(0, 0), (size[0], 0), size, (0, size[1])])
    lens = np.array([[3200.0, 0, CAMERA[0] / 2], [0, 3200, CAMERA[1] / 2], [0, 0, 1]])
    centred = np.pad((corners - corners.mean(0)) / PER_MM, ((0, 0), (0, 1)))
    seen, _ = cv2.projectPoints(centred, turn, np.array([0, 0, chance.uniform(340, 420)]), lens, None)
    homography = cv2.getPerspectiveTransform(corners, seen.astype(np.float32))
    photo = cv2.GaussianBlur(cv2.warpPerspective(page, homography, CAMERA, borderValue=(130, 95, 60)), None, 0.8)
    light = chance.uniform(0.7, 1, (2, 2, 1)) * chance.uniform(0.93, 1, 3)
    photo = cv2.multiply(photo, cv2.resize((255 * light).astype(np.uint8), CAMERA), scale=1 / 255)
    return Made(_jpeg(photo, chance), truths, mask)
