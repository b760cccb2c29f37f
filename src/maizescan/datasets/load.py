"""Read labelled photos in whichever form the user has them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from maizescan.datasets.exports import roboflow_group
from maizescan.datasets.folders import read_folders
from maizescan.datasets.labels import only_classes, spelled_as
from maizescan.datasets.manifest import read_manifest
from maizescan.datasets.sample import Sample, label_counts
from maizescan.datasets.store import store_path
from maizescan.datasets.store.samples import read_folder_with_store, read_store
from maizescan.datasets.store.sheet import is_store
from maizescan.errors import MaizescanError
from maizescan.parallel import ordered_map
from maizescan.photos.decode import PhotoError, load_square
from maizescan.progress import track


def load_samples(data: Path, classes: Sequence[str] = ()) -> list[Sample]:
    """`data` is a folder, a manifest, a label store or a folder that holds one. Only `classes` are kept, if any."""
    if not data.exists():
        raise MaizescanError(f"There is no folder or manifest at {data}.")
    samples = _read(data, classes)
    if not samples:
        raise MaizescanError(f"{data} lists no photos.")
    samples = spelled_as(samples, (label for label, _ in label_counts(samples).most_common()))
    samples = [replace(sample, group=sample.group or roboflow_group(sample)) for sample in samples]
    return only_classes(samples, classes) if classes else samples


def _read(data: Path, classes: Sequence[str]) -> list[Sample]:
    if not data.is_dir():
        return read_store(data) if is_store(data) else read_manifest(data, classes)
    if store_path(data).is_file():
        return read_folder_with_store(data, classes)
    if (data / "plants.csv").is_file() and (data / "report.html").is_file():
        raise MaizescanError(
            f"The survey in {data} has no labels yet. Type them under 'correction' in its photos.csv, and run it again."
        )
    return read_folders(data, classes)


def sort_out_unreadable(samples: Sequence[Sample]) -> tuple[list[Sample], list[tuple[Sample, str]]]:
    """The photos that decode, and the others, each with the cause."""

    def fault(sample: Sample) -> str | None:
        try:
            load_square(sample.path, 8)
        except PhotoError as error:
            return error.message
        return None

    faults = list(track(ordered_map(fault, samples), "Checking photos", len(samples)))
    pairs = list(zip(samples, faults, strict=True))
    return [sample for sample, cause in pairs if not cause], [(sample, cause) for sample, cause in pairs if cause]
