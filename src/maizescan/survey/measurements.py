"""Measure the leaves of a trial as `maizescan measure` does, each photo once: the sums are kept as JSON Lines."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from maizescan import __version__
from maizescan.datasets.sample import fingerprint
from maizescan.diagnosis.model_file import SeverityModel
from maizescan.files import naming
from maizescan.parallel import available_cores, ordered_map
from maizescan.progress import track
from maizescan.tables.journal import json_lines, open_after

if TYPE_CHECKING:
    from maizescan.lesions import MeasuredPhoto

FORMAT_VERSION = 1


class LeafSums(NamedTuple):
    """All the leaves of one photo. It has a `percent`, or else a `reason`."""

    percent: float | None = None
    reason: str | None = None
    plain_ground: bool = False
    leaves: int = 0
    lesions: int = 0
    leaf_cm2: float | None = None  # None: the photo has no scale, and the sums below are 0
    lesion_mm2: float = 0
    length_mm: float = 0
    width_mm: float = 0


def measure_leaves(
    cache: Path, photos: Mapping[str, Path], model: SeverityModel, *, dpi: float | None, threads: int | None
) -> dict[str, LeafSums]:
    """The keys are the ids of the photos' content, so a photo that moves is not measured again."""
    header = {"format_version": FORMAT_VERSION, "maizescan": __version__, "model": fingerprint(model.path), "dpi": dpi}
    known, kept_bytes = _read(cache, header)
    if pending := [key for key in photos if key not in known]:
        results = _measured([photos[key] for key in pending], model, dpi, threads)
        with naming(cache), open_after(cache, kept_bytes) as stream:
            if not kept_bytes:
                print(json.dumps(header), file=stream)
            for result, key in zip(track(results, "Measuring", len(pending)), pending, strict=True):
                known[key] = _sums(result)
                if not result.is_unreadable:
                    print(json.dumps([key, *known[key]]), file=stream, flush=True)
    return {key: known[key] for key in photos}


def _measured(
    paths: Sequence[Path], model: SeverityModel, dpi: float | None, threads: int | None
) -> Iterator["MeasuredPhoto"]:
    from maizescan.lesions import measure_photo  # A run that finds everything in the cache has no use for it.
    from maizescan.lesions.report import MOST_THREADS

    threads = threads or min(MOST_THREADS, available_cores())
    return ordered_map(lambda path: measure_photo(path, model, dpi=dpi), paths, threads)


def _read(cache: Path, header: object) -> tuple[dict[str, LeafSums], int]:
    """What it holds up to any damage, and how many bytes that is."""
    known, kept_bytes = {}, 0
    with suppress(FileNotFoundError, ValueError, TypeError), cache.open("rb") as file:
        entries = json_lines(file)
        for key, *sums in entries if next(entries, None) == header else ():
            known[key], kept_bytes = LeafSums._make(sums), file.tell()
    return known, kept_bytes


def _sums(photo: "MeasuredPhoto") -> LeafSums:
    lesions = [lesion for leaf in photo.leaves for lesion in leaf.lesions]
    return LeafSums(
        percent=photo.severity_percent,
        reason=photo.reason,
        plain_ground=bool(photo.plain_ground),
        leaves=len(photo.leaves),
        lesions=len(lesions),
        leaf_cm2=sum(leaf.leaf_cm2 or 0 for leaf in photo.leaves) or None,
        lesion_mm2=sum(lesion.area_mm2 or 0 for lesion in lesions),
        length_mm=sum(lesion.length_mm or 0 for lesion in lesions),
        width_mm=sum(lesion.width_mm or 0 for lesion in lesions),
    )
