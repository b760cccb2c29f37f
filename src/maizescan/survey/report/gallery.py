"""Choose, name and shrink the photos that the page shows."""

import datetime
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest
from pathlib import Path, PureWindowsPath

from maizescan import __version__
from maizescan.diagnosis import Model, diagnose
from maizescan.diagnosis.pictures import data_url, thumbnail_url
from maizescan.diagnosis.result import ranked
from maizescan.files import write_json
from maizescan.photos.decode import PhotoError
from maizescan.survey.formatting import label_text
from maizescan.survey.lesion_share import FLAGS
from maizescan.survey.photos import SurveyPhoto
from maizescan.survey.plants import Plant

THUMBNAIL_SIDE = 360
OVERLAY_SIDE = 480
MOST_DOUBT = 0.01  # that a photo which is shown is of something other than a maize leaf
MOST_TRIED = 10  # photos, for each that is shown

_UUID = re.compile(r"([0-9a-f]{6})[0-9a-f]{2}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)


class Gallery:
    """Shrinking a photo takes longer than all the rest of the page, so the last page's pictures are kept in `cache`."""

    def __init__(self, model: Model, cache: Path) -> None:
        self._model = model
        self._cache = cache
        self._used: dict[str, str] = {}
        self._kept: dict[str, str] = {}
        with suppress(OSError, ValueError, AttributeError):  # It holds nothing that cannot be made again.
            self._kept = {key: str(url) for key, url in json.loads(cache.read_bytes()).items()}

    def is_surely_a_leaf(self, photo: SurveyPhoto) -> bool:
        """A camera's folder also holds faces and papers, and a report gets sent on."""
        if photo.is_unreadable:
            return False
        if photo.correction and photo.finding.status != "unsure":
            return photo.finding.status == "diagnosed"
        seen, not_maize = photo.by_model, self._model.info.not_maize_label
        if not_maize is None:  # This model takes everything for a leaf, so the bundled one is asked.
            seen, not_maize = diagnose(photo.observation.path or ""), "not_maize"
        # Of a dark or blurred photo, the probabilities say nothing.
        return seen.reason_code in (None, "low_confidence") and seen.probabilities.get(not_maize, 1) < MOST_DOUBT

    def thumbnail(self, photo: SurveyPhoto) -> str:
        """A data URL; empty if the photo may not be shown."""
        return self._picture(photo, "thumbnail", lambda path: thumbnail_url(path, THUMBNAIL_SIDE))

    def overlay(self, photo: SurveyPhoto) -> str:
        """With the leaf and its lesions outlined."""

        def draw(path: Path) -> str:
            from maizescan.lesions import outlined  # OpenCV is slow to import, and most runs draw nothing.

            picture = outlined(path, self._model.severity_model, OVERLAY_SIDE)
            if picture is None:
                return ""
            picture.info.clear()  # The photo's comments stay behind.
            jpeg = io.BytesIO()
            picture.save(jpeg, "JPEG", quality=85, subsampling=0)  # So that thin lines keep their colour.
            return data_url("image/jpeg", jpeg.getvalue())

        return self._picture(photo, f"{self._model.severity_model.info.version} {photo.lesion_percent}", draw)

    def examples(self, plants: Iterable[Plant], condition: str, count: int) -> list[SurveyPhoto]:
        """Spread evenly over the plants, not the most convincing: the reader should see what was really counted."""
        counted = [
            photo
            for plant in plants
            if plant.has(condition)
            for photo in plant.photos
            if any(found.label == condition for found in photo.finding.conditions)
        ]
        count = min(count, len(counted))
        parts = (counted[part * len(counted) // count : (part + 1) * len(counted) // count] for part in range(count))
        return [photo for part in parts for photo in islice(filter(self.is_surely_a_leaf, part[:MOST_TRIED]), 1)]

    def save(self) -> None:
        if self._used != self._kept:
            write_json(self._cache, self._used)

    def _picture(self, photo: SurveyPhoto, kind: str, draw: Callable[[Path], str]) -> str:
        if not (photo.observation.path and self.is_surely_a_leaf(photo)):
            return ""
        key = f"{__version__} {photo.photo_id} {kind}"
        with suppress(PhotoError):  # It went away after it was diagnosed.
            self._used[key] = self._used.get(key) or self._kept.get(key) or draw(photo.observation.path)
        return self._used.get(key, "")


def in_turns(photos: Sequence[SurveyPhoto]) -> Iterator[SurveyPhoto]:
    """One from each field in turn, latest date first, so that the first field does not fill the page."""
    by_field: dict[object, list[SurveyPhoto]] = {}
    for photo in sorted(photos, key=lambda photo: photo.observation.date or datetime.date.min, reverse=True):
        by_field.setdefault(photo.observation.field_id, []).append(photo)
    return filter(None, chain.from_iterable(zip_longest(*by_field.values())))


def doubt(photo: SurveyPhoto, target: str | None) -> str:
    finding = photo.finding
    others = " and ".join(label_text(found.label) for found in finding.conditions if found.label != target)
    if photo.flag == "other_condition":
        return f"{others} {'too' if any(found.label == target for found in finding.conditions) else 'instead'}?"
    if photo.flag:
        return FLAGS[photo.flag].partition(". ")[0].removesuffix(".")
    if finding.conditions:
        return f"{' and '.join(label_text(found.label) for found in finding.conditions)}?"
    if finding.reason_code == "low_confidence":
        first, second, *_ = map(label_text, ranked(finding.probabilities))
        return f"{first} or {second.lower()}?"
    return (finding.reason or "").partition(". ")[0]  # The rest tells how to take it again.


def file_name(photo: SurveyPhoto) -> str:
    """Enough to find it in photos.csv. A whole path would tell the reader about the sender's computer."""
    return _UUID.sub(r"\1…", PureWindowsPath(photo.observation.name).name)


def place_name(photo: SurveyPhoto) -> str:
    """Within its field: its plot and plant where they have names, and else its file."""
    each = photo.observation
    names = [f"{kind} {name}" for kind in ("plot", "stop", "plant") if (name := getattr(each, kind))]
    text = ", ".join(names if each.plant else [*names, file_name(photo)])
    return text[0].upper() + text[1:] if names else text
