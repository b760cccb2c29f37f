"""Diagnose photos with a model file."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from maizescan.diagnosis.bundled import file_at
from maizescan.diagnosis.model_file import ClassifierFile, Evidence, Outputs, SeverityModel
from maizescan.diagnosis.pictures import Pictures
from maizescan.diagnosis.pipeline import Pipeline, evidence_in
from maizescan.diagnosis.result import DATA_URL, Destination, Diagnosis
from maizescan.errors import MaizescanError
from maizescan.parallel import ordered_map
from maizescan.photos.decode import Photo
from maizescan.photos.find import find_photos


class Model:
    """A model file, loaded. One `Model` may be shared between threads.

    `path` is a `model.onnx` or the run folder that holds one; `maize`, or none, is the bundled model.
    `severity_model` names a severity file in the same way. That file is opened only when severity is first asked for.
    """

    def __init__(
        self, path: str | os.PathLike[str] | None = None, *, severity_model: str | os.PathLike[str] | None = None
    ) -> None:
        self.file = ClassifierFile(path)
        self.path, self.info, self.input_side = self.file.path, self.file.info, self.file.input_side
        self._severity_path = None if severity_model is None else file_at(severity_model, "severity").absolute()

    def __repr__(self) -> str:
        return f"Model({str(self.path)!r})"

    def __reduce__(self) -> tuple[Callable[[Path], "Model"], tuple[Path]]:
        # A session cannot be pickled; another process reopens the files.
        return partial(Model, severity_model=self._severity_path), (self.path.absolute(),)

    @cached_property
    def severity_model(self) -> SeverityModel:
        """The severity file, opened now if it was not yet."""
        return SeverityModel(self._severity_path)

    @property
    def labels(self) -> list[str]:
        return list(self.info.labels)

    @property
    def name(self) -> str:
        """Name and version, as in each record."""
        return self.info.full_name

    @property
    def seen_photos(self) -> frozenset[str]:
        """Fingerprints of the photos that the model was trained or tuned on."""
        return self.file.seen_photos

    def diagnose(
        self,
        photo: Photo,
        *,
        severity: bool = False,
        overlays: Destination | bool | None = None,
        masks: Destination | bool | None = None,
    ) -> Diagnosis:
        """Diagnose a path, bytes, binary file object, PIL image or uint8 RGB array.

        `severity` also measures the lesions. `overlays` and `masks` imply it; each is a folder to add a picture to,
        or True to have the picture in the record, as a data URL.
        A photo that cannot be read gives a record with status `error`, not an exception.
        """
        return next(self.diagnose_many([photo], threads=1, severity=severity, overlays=overlays, masks=masks))

    def diagnose_many(
        self,
        photos: Iterable[Photo] | str | os.PathLike[str],
        *,
        threads: int | None = None,
        severity: bool = False,
        overlays: Destination | bool | None = None,
        masks: Destination | bool | None = None,
    ) -> Iterator[Diagnosis]:
        """One record for each photo of a folder or an iterable, lazily and in order.

        It works on all cores unless `threads` says otherwise. The other arguments are those of `diagnose`.
        """
        if isinstance(photos, str | os.PathLike) and Path(photos).is_dir():
            photos = _photos_in(photos)
        if isinstance(photos, str | os.PathLike):
            raise TypeError(f"There is no folder at {photos}. For one photo, call diagnose.")
        if isinstance(photos, bytes | io.IOBase) or getattr(photos, "ndim", None) == 3:
            raise TypeError("diagnose_many takes a folder or an iterable of photos. For one photo, call diagnose.")
        if threads is not None and threads < 1:
            raise ValueError("threads must be at least 1.")
        overlays, masks = _destination(overlays), _destination(masks)
        pictures = Pictures(overlays=overlays, masks=masks)
        wanted = {"masks": masks is not None, "overlays": overlays is not None}
        pipeline = Pipeline(self.file, self.severity_model if severity or any(wanted.values()) else None, **wanted)
        # A lazy listing of a folder may come upon the pictures that we are adding to it.
        held = (pipeline.hold(photo) for photo in photos if not pictures.wrote(photo))
        return (pictures.deliver(*outcome[:3]) for outcome in ordered_map(pipeline.run, held, threads))

    def evidence(self, photo: Photo) -> Evidence:
        """For each label, a coarse grid over the upright photo: how much each cell speaks for it."""
        return evidence_in(self._looks(photo, needing="evidence")[-1], self.info)

    def features(self, photo: Photo) -> NDArray[np.float32]:
        """What the encoder makes of a photo at first look. Photos that look alike to it lie close together."""
        return self._looks(photo, needing="features")[0]["features"]

    def _looks(self, photo: Photo, needing: str) -> tuple[Outputs, ...]:
        if needing not in self.file.output_shapes:
            raise MaizescanError(f"{self.path} has no {needing} output. `maizescan export RUN` writes one that has.")
        pipeline = Pipeline(self.file)
        return pipeline.look(pipeline.decode(pipeline.hold(photo)))


def _photos_in(folder: str | os.PathLike[str]) -> list[str]:
    if not (found := list(find_photos(folder))):
        raise MaizescanError(f"There are no photos in {folder}.")
    return found


def _destination(asked: Destination | bool | None) -> Destination | None:
    if isinstance(asked, bool):
        return DATA_URL if asked else None
    return asked


@cache
def _bundled() -> Model:
    return Model()


def diagnose(
    photo: Photo,
    *,
    severity: bool = False,
    overlays: Destination | bool | None = None,
    masks: Destination | bool | None = None,
) -> Diagnosis:
    """Diagnose one photo with the bundled models. See `Model.diagnose`."""
    return _bundled().diagnose(photo, severity=severity, overlays=overlays, masks=masks)


def diagnose_many(
    photos: Iterable[Photo] | str | os.PathLike[str],
    *,
    threads: int | None = None,
    severity: bool = False,
    overlays: Destination | bool | None = None,
    masks: Destination | bool | None = None,
) -> Iterator[Diagnosis]:
    """Diagnose a folder or an iterable of photos with the bundled models. See `Model.diagnose_many`."""
    return _bundled().diagnose_many(photos, threads=threads, severity=severity, overlays=overlays, masks=masks)
