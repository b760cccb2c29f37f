"""A copy of a photo, edited or not, is not a second plant.

Two leaves can look much alike, so likeness alone drops nothing. A copy has the same bytes, or is named as an edit of
a photo beside it; or its name or EXIF hints at an original, and the two pictures and their findings agree.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from pathlib import Path

from maizescan.errors import MaizescanError, some_of
from maizescan.survey.inputs.observation import Observation
from maizescan.survey.photos import SurveyPhoto

# What Google Photos, in several languages, and other editors add to a name. An iPhone makes IMG_E0412 of IMG_0412.
_EDITED = re.compile(
    r"[-_ ]+\(?(?:edit|edited|editado|editada|modifié|bearbeitet|modificato|bewerkt|effects|crop|cropped)\)?"
    r"(?:[-_ ]?\(?\d{1,2}\)?)?$|(?<=^img_)e(?=\d{4}$)"
)
# What file managers and downloads add. People also number different photos so.
_COPIED = re.compile(
    r"^(?:copy|copie|copia|cópia|kopie)(?: \(\d+\))? (?:of|de|von) "
    r"|(?:[-_ ]+\(?(?:copy|copie|copia|cópia|kopie|nakala|small|resized)\)?(?: \d+)?"
    r"| ?\(\d+\)|~\d+|(?<=\d{3})[-_ ]\d)+$"
)

Pair = tuple[int, int]


def without_copies(photos: Sequence[SurveyPhoto], notices: list[str]) -> list[SurveyPhoto]:
    """Within a plot or field, on one date. Plants that a person numbered apart stay apart, as do the app's records."""
    paths = {
        index: photo.observation.path
        for index, photo in enumerate(photos)
        if photo.observation.path and not photo.is_unreadable and not photo.observation.record_id
    }
    kept_for = list(range(len(photos)))

    def kept(index: int) -> int:
        while kept_for[index] != index:
            index = kept_for[index]
        return index

    def preference(index: int) -> tuple[int, ...]:
        """The original, unless only the copy is labelled, or shows a symptom: people crop a photo to its lesions."""
        photo, name = photos[index], _stem(paths[index])
        by_content = (not photo.correction, not photo.observation.plant, not photo.by_model.conditions)
        return (*by_content, name != _original(name), not photo.shot, -(photo.size or 0), index)

    for pair in _pairs(photos, paths):
        first, second = sorted(map(kept, pair), key=preference)
        one, other = photos[first], photos[second]
        if first == second or not _may_be_one_plant(one, other):
            continue
        if other.correction not in ((), one.correction):
            raise MaizescanError(
                f"{other.observation.name} is a copy of {one.observation.name}, and they are corrected differently."
            )
        kept_for[second] = first

    copies = [index for index in paths if kept_for[index] != index]
    if copies:
        named = (f"{photos[index].observation.name} (of {paths[kept(index)].name})" for index in copies)
        notices.append(f"These are copies, and were not counted again: {some_of(named)}.")
    originals = [photo for index, photo in enumerate(photos) if kept_for[index] == index]
    if strays := _in_several_places(originals):
        notices.append(
            f"These photos are also in another field or on another date, and count in each: {some_of(strays)}."
        )
    return originals


def _in_several_places(photos: Sequence[SurveyPhoto]) -> list[str]:
    """Nothing says which of the two is misfiled."""
    firsts: dict[object, Observation] = {}
    strays = []
    for photo in photos:
        each = photo.observation
        first = firsts.setdefault(photo.photo_id, each)
        if not photo.is_unreadable and (first.field_id, first.date) != (each.field_id, each.date):
            strays.append(f"{each.name} (as {first.name})")
    return strays


def _pairs(photos: Sequence[SurveyPhoto], paths: Mapping[int, Path]) -> Iterator[Pair]:
    plots = {index: photos[index].observation.plot_id for index in paths}
    stems = {index: _stem(path) for index, path in paths.items()}

    def grouped(key: Callable[[int], Hashable]) -> list[list[int]]:
        groups = defaultdict(list)
        for index in paths:
            if shared := key(index):
                groups[plots[index], shared].append(index)
        return [group for group in groups.values() if len(group) > 1]

    def alike(group: Sequence[int]) -> Iterator[Pair]:
        from maizescan.datasets.duplicates import find_duplicates  # Slow to import, and seldom needed.

        for first, second, _ in find_duplicates([paths[index] for index in group]):
            one, other = photos[group[first]].by_model, photos[group[second]].by_model
            if (one.status, one.label) == (other.status, other.label):
                yield group[first], group[second]

    for group in grouped(lambda index: photos[index].photo_id):
        firsts: dict[object, int] = {}
        for index in sorted(group, key=lambda index: not photos[index].observation.plant):
            each = photos[index].observation
            for plant in ((each.visit, each.stop, each.plant), None):
                yield firsts.setdefault((each.date, plant), index), index

    for group in grouped(lambda index: (paths[index].parent, _EDITED.sub("", stems[index]))):
        edits = [index for index in group if _EDITED.search(stems[index])]
        original = next((index for index in group if index not in edits), group[0])
        yield from ((original, index) for index in edits)

    def name(index: int) -> Hashable:
        return _original(stems[index]), photos[index].observation.date

    for group in [*grouped(name), *grouped(lambda index: photos[index].shot)]:
        if _has_room_for_a_copy([photos[index].observation for index in group]):
            yield from alike(group)

    # A messenger renames a photo and strips its EXIF.
    for group in grouped(lambda index: not photos[index].observation.plant):
        if len({bool(photos[index].shot) for index in group}) > 1:
            yield from (pair for pair in alike(group) if bool(photos[pair[0]].shot) != bool(photos[pair[1]].shot))


def _has_room_for_a_copy(group: Sequence[Observation]) -> bool:
    """Each plant's folder may hold a `1.jpg`. Comparing those would be work for nothing."""
    plants = {(each.visit, each.stop, _original(each.plant.casefold())) for each in group if each.plant}
    return len(plants) < len(group)


def _may_be_one_plant(kept: SurveyPhoto, copy: SurveyPhoto) -> bool:
    one, other = kept.observation, copy.observation
    if one.date and other.date and one.date != other.date and kept.is_dated_by_name == copy.is_dated_by_name:
        return False
    if not (one.plant and other.plant):
        return True
    # With a pattern that ends in {plant}, `7 - Copy.jpg` has been read as a plant of that name.
    return (one.visit, one.stop, one.plant) == (other.visit, other.stop, other.plant) or (
        not other.line and _original(other.plant.casefold()) == _original(one.plant.casefold())
    )


def _stem(path: Path) -> str:
    return unicodedata.normalize("NFC", path.stem).casefold()


def _original(stem: str) -> str:
    return _COPIED.sub("", _EDITED.sub("", stem))
