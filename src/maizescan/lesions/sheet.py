"""The marker sheet: printed, it gives a photo its scale and takes out the perspective. Lengths are in millimetres."""

from dataclasses import dataclass
from pathlib import Path
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from maizescan.files import replacing
from maizescan.lesions.regions import resized, scaled, size_of
from maizescan.lesions.result import Unmeasurable
from maizescan.photos.decode import Pixels
from maizescan.photos.sizes import fitted

# People keep their printed sheets. A new layout needs new marker numbers, and these must go on being read.
DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_5X5_100)
MARKER, MARGIN, PER_SIDE = 14, 8, 6
WINDOW_SIDE, WINDOW_TOP, WINDOW_BOTTOM = 27, 22, 10  # from the paper's edges
RULER = 100

MM_PER_INCH = 25.4
PRINTED_PER_MM = 20
SEARCH_SIDE = 1600  # pixels
LEAST_MARKERS = 4
MOST_MISFIT = 1.0  # root mean square, at the markers' corners

Points = NDArray[np.float64]


@dataclass(frozen=True)
class Paper:
    width: float
    height: float
    first_marker: int

    @property
    def markers(self) -> dict[int, Points]:
        """Each one's corners, clockwise from the top left. They run down both long sides, so a leaf may hide some."""
        tops = np.linspace(MARGIN, self.height - MARGIN - MARKER, PER_SIDE).round()
        places = [(left, top) for left in (MARGIN, round(self.width - MARGIN - MARKER)) for top in tops]
        return {self.first_marker + n: _corners(*place, MARKER, MARKER) for n, place in enumerate(places)}

    @property
    def window(self) -> Points:
        """The part that is measured."""
        return _corners(WINDOW_SIDE, WINDOW_TOP, self.width - 2 * WINDOW_SIDE, self.height - WINDOW_TOP - WINDOW_BOTTOM)


PAPERS = {"a4": Paper(210, 297, first_marker=40), "letter": Paper(215.9, 279.4, first_marker=60)}


def _corners(left: float, top: float, width: float, height: float) -> Points:
    right, bottom = left + width, top + height
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)


def draw_sheet(name: str) -> Image.Image:
    paper, unit = PAPERS[name], PRINTED_PER_MM
    page = Image.new("L", (round(paper.width * unit), round(paper.height * unit)), 255)
    for number, corners in paper.markers.items():
        marker = cv2.aruco.generateImageMarker(DICTIONARY, number, MARKER * unit)
        page.paste(Image.fromarray(marker), (round(corners[0, 0] * unit), round(corners[0, 1] * unit)))
    draw, font = ImageDraw.Draw(page), ImageFont.load_default(3 * unit)
    box = (paper.window[0] - 2, paper.window[2] + 2)  # Outside the window, so that no line is measured.
    draw.rectangle((np.concatenate(box) * unit).tolist(), outline=0, width=unit // 5)
    left = WINDOW_SIDE * unit
    words = (
        f"maizescan, {name.title()}. Print at actual size. Lay leaves apart in the box, and photograph the whole sheet."
    )
    draw.text((left, MARGIN * unit), words, 0, font)
    draw.rectangle((left, 14 * unit, left + RULER * unit - 1, 16 * unit), 0)
    draw.text((left + (RULER + 3) * unit, 15 * unit), f"This bar must be {RULER} mm long.", 0, font, anchor="lm")
    return page.convert("1", dither=Image.Dither.NONE)


def write_sheet(name: str, path: Path) -> None:
    with replacing(path) as draft:
        draw_sheet(name).save(draft, "PDF", resolution=PRINTED_PER_MM * MM_PER_INCH, title="maizescan marker sheet")


def flattened(pixels: Pixels, most_per_mm: float) -> tuple[Pixels, float] | None:
    """The sheet's window as seen from straight above, and its pixels per millimetre. None if there is no sheet."""
    found = _markers_in(pixels)
    paper = max(PAPERS.values(), key=lambda paper: len(found.keys() & paper.markers.keys()))
    seen = [(corners, found[number]) for number, corners in paper.markers.items() if number in found]
    if len(seen) < 2:  # One may be chance.
        return None
    on_paper, in_photo = (np.concatenate(points) for points in zip(*seen, strict=True))
    if len(seen) < LEAST_MARKERS or (np.ptp(on_paper, axis=0) < paper.width / 2).any():
        raise Unmeasurable("too_few_markers")
    to_photo, _ = cv2.findHomography(on_paper, in_photo)
    misfits = _mapped(in_photo, np.linalg.inv(to_photo)) - on_paper
    if np.sqrt(np.square(misfits).sum(1).mean()) > MOST_MISFIT:
        raise Unmeasurable("sheet_not_flat")

    # Turned as it lies in the photo, so that left stays left.
    window = _mapped(paper.window, to_photo)
    turns = int(np.argmax(np.roll(window[:, 0], -1) - window[:, 0]))
    sides = np.ptp(paper.window, axis=0)[:: -1 if turns % 2 else 1]
    per_mm = min(most_per_mm, float(np.sqrt(cv2.contourArea(window.astype(np.float32)) / sides.prod())))
    width, height = scaled((sides[0], sides[1]), per_mm)
    to_flat, _ = cv2.findHomography(np.roll(window, -turns, axis=0), _corners(-0.5, -0.5, width, height))
    flat = cv2.warpPerspective(pixels, to_flat, (width, height), borderMode=cv2.BORDER_REPLICATE)
    if (window < 0).any() or (window > size_of(pixels)).any():  # Part of a leaf may be missing.
        raise Unmeasurable("too_few_markers")
    return cast(Pixels, flat), per_mm


def _markers_in(pixels: Pixels) -> dict[int, Points]:
    small = resized(cv2.extractChannel(pixels, 1), fitted(size_of(pixels), SEARCH_SIDE))
    settings = cv2.aruco.DetectorParameters()
    settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    settings.adaptiveThreshWinSizeMin = settings.adaptiveThreshWinSizeMax = 23  # One pass in place of three.
    corners, numbers, _ = cv2.aruco.ArucoDetector(DICTIONARY, settings).detectMarkers(small)
    enlargement = np.divide(size_of(pixels), size_of(small))
    return {
        int(number): (each.reshape(4, 2) + 0.5) * enlargement - 0.5
        for number, each in zip(np.ravel(numbers) if corners else (), corners, strict=True)
    }


def _mapped(points: Points, homography: NDArray[np.generic]) -> Points:
    return cast(Points, cv2.perspectiveTransform(points[None], homography.astype(float))[0])
