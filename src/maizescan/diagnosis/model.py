"""Diagnose photos with a model file."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from maizescan.diagnosis import model_file
from maizescan.diagnosis.model_file import Evidence
from maizescan.diagnosis.result import Condition, Destination, Diagnosis, Status, reason_for
from maizescan.errors import MaizescanError
from maizescan.parallel import ordered_map
from maizescan.photos.decode import Photo, PhotoError, Pixels, Views, load_square, load_views, read_whole

if TYPE_CHECKING:
    from maizescan.diagnosis.severity import Measured, SeverityJob
    from maizescan.diagnosis.severity_file import SeverityModel

DECIMALS = 6
BOX_DECIMALS = 4

Begun = str | bytes | Views | PhotoError  # a photo that no longer depends on its owner


class Model:
    """A model file, loaded. One `Model` may be shared between threads.

    `path` is a `model.onnx` or the run folder that holds one; with none, it is the bundled model. `severity_model`
    names a severity file in the same way. That file is opened only when severity is first asked for.
    """

    def __init__(
        self, path: str | os.PathLike[str] | None = None, *, severity_model: str | os.PathLike[str] | None = None
    ) -> None:
        self.path = model_file.file_at(path, model_file.BUNDLED_MODEL)
        self._severity_path = None if severity_model is None else Path(severity_model).absolute()
        self._session, self.info = model_file.open_model(self.path)
        self.input_side = model_file.input_side(self.path, self._session)
        outputs = model_file.output_shapes(self._session)
        self._has_conditions = outputs.keys() >= set(model_file.CONDITION_OUTPUTS)
        self._has_evidence = model_file.EVIDENCE_OUTPUT in outputs

    def __repr__(self) -> str:
        return f"Model({str(self.path)!r})"

    def __reduce__(self) -> tuple[Callable[[Path], "Model"], tuple[Path]]:
        # A session cannot be pickled; another process reopens the files.
        return partial(Model, severity_model=self._severity_path), (self.path.absolute(),)

    @cached_property
    def severity_model(self) -> "SeverityModel":
        """The severity file, opened now if it was not yet."""
        from maizescan.diagnosis.severity_file import SeverityModel

        return SeverityModel(self._severity_path)

    @property
    def labels(self) -> list[str]:
        return list(self.info.labels)

    @property
    def name(self) -> str:
        """Name and version, as in each record."""
        return f"{self.info.name} {self.info.version}"

    @property
    def seen_photos(self) -> frozenset[str]:
        """Fingerprints of the photos that the model was trained or tuned on."""
        return model_file.seen_photos(self._session)

    def diagnose(
        self,
        photo: Photo,
        *,
        severity: bool = False,
        overlays: Destination | None = None,
        masks: Destination | None = None,
    ) -> Diagnosis:
        """Diagnose a path, bytes, binary file object, PIL image or uint8 RGB array.

        `severity` also measures the lesions. `overlays` and `masks` imply it; each is a folder to add a picture to,
        or `maizescan.DATA_URL` to have the picture in the record.
        A photo that cannot be read gives a record with status `error`, not an exception.
        """
        return next(self.diagnose_many([photo], threads=1, severity=severity, overlays=overlays, masks=masks))

    def diagnose_many(
        self,
        photos: Iterable[Photo],
        *,
        threads: int | None = None,
        severity: bool = False,
        overlays: Destination | None = None,
        masks: Destination | None = None,
    ) -> Iterator[Diagnosis]:
        """One record per photo, lazily and in order, working on all cores unless `threads` says otherwise."""
        if isinstance(photos, str | bytes | os.PathLike | io.IOBase) or getattr(photos, "ndim", None) == 3:
            raise TypeError("diagnose_many takes an iterable of photos. For one photo, call diagnose.")
        if threads is not None and threads < 1:
            raise ValueError("threads must be at least 1.")
        if not severity and overlays is None and masks is None:
            return ordered_map(self._diagnosed, map(self._begin, photos), threads)

        from maizescan.diagnosis.severity import SeverityJob

        job = SeverityJob(self.severity_model, overlays=overlays, masks=masks)
        # A lazy listing of a folder may come upon the pictures that we are adding to it.
        begun = (self._begin(photo, job) for photo in photos if not job.wrote(photo))
        return (job.deliver(measured) for measured in ordered_map(partial(self._measured, job), begun, threads))

    def evidence(self, photo: Photo) -> Evidence:
        """For each label, a coarse grid over the upright photo: how much each cell speaks for it."""
        if not self._has_evidence:
            raise MaizescanError(f"{self.path} has no evidence output to draw a heat map from.")
        return self._evidence_in(self._run(load_square(photo, self.input_side), with_evidence=True))

    def _begin(self, photo: Photo, job: "SeverityJob | None" = None) -> Begun:
        """Take what is needed from `photo` now: its owner may close or refill it once we move on."""
        if isinstance(photo, str | os.PathLike):
            return os.fspath(photo)
        if isinstance(photo, bytes | bytearray | memoryview):
            return bytes(photo)
        if isinstance(photo, Image.Image | np.ndarray):
            return self._decoded(photo, job)
        if hasattr(photo, "read"):
            try:
                return read_whole(photo)
            except PhotoError as error:
                return error
        raise TypeError(
            f"A photo is a path, bytes, a file object, a PIL image or an array, not {type(photo).__name__}."
        )

    def _decoded(self, photo: Photo | Begun, job: "SeverityJob | None" = None) -> Views | PhotoError:
        if isinstance(photo, Views | PhotoError):
            return photo
        try:
            return job.load(photo, self.input_side) if job else load_views(photo, [self.input_side])
        except PhotoError as error:
            return error

    def _diagnosed(self, photo: Begun) -> Diagnosis:
        views = self._decoded(photo)
        if isinstance(views, PhotoError):
            return self._failure(photo, views)
        return self._record(photo, self._run(views.squares[0]))

    def _measured(self, job: "SeverityJob", photo: Begun) -> "Measured":
        views = self._decoded(photo, job)
        if isinstance(views, PhotoError):
            return job.measure(self._failure(photo, views), None, {})
        with_evidence = job.draws_overlays and self._has_evidence
        outputs = self._run(views.squares[0], with_evidence=with_evidence)
        return job.measure(self._record(photo, outputs), views, self._evidence_in(outputs) if with_evidence else {})

    def _run(self, pixels: Pixels, *, with_evidence: bool = False) -> dict[str, NDArray[Any]]:
        names = [
            *model_file.ANSWER_OUTPUTS,
            *(model_file.CONDITION_OUTPUTS if self._has_conditions else []),
            *([model_file.EVIDENCE_OUTPUT] if with_evidence else []),
        ]
        batches = self._session.run(names, {model_file.INPUT: pixels[None]})
        return {name: batch[0] for name, batch in zip(names, batches, strict=True)}

    def _evidence_in(self, outputs: dict[str, NDArray[Any]]) -> Evidence:
        return dict(zip(self.info.labels, outputs[model_file.EVIDENCE_OUTPUT], strict=True))

    def _failure(self, photo: Begun, error: PhotoError) -> Diagnosis:
        return Diagnosis(
            path=_path_of(photo), status="error", reason_code=error.code, reason=error.message, model=self.name
        )

    def _record(self, photo: Begun, outputs: dict[str, NDArray[Any]]) -> Diagnosis:
        probabilities = dict(zip(self.info.labels, _rounded(outputs["probabilities"], DECIMALS), strict=True))
        likeliest = self.info.labels[outputs["probabilities"].argmax()]
        confidence = probabilities[likeliest]
        status = cast(Status, model_file.STATUSES[int(outputs["status"])])
        label = likeliest if status == "diagnosed" else None
        reason_code = self.info.reason_codes[int(outputs["reason_code"])]
        return Diagnosis(
            path=_path_of(photo),
            status=status,
            label=label,
            confidence=confidence,
            probabilities=probabilities,
            reason_code=reason_code,
            reason=reason_code and reason_for(reason_code, probabilities),
            conditions=self._conditions(outputs, label, confidence),
            model=self.name,
        )

    def _conditions(self, outputs: dict[str, NDArray[Any]], main: str | None, confidence: float) -> list[Condition]:
        if not self._has_conditions:
            return [Condition(main, confidence)] if main and self.info.is_sick(main) else []
        scores = _rounded(outputs["condition_scores"], DECIMALS)
        found = [
            Condition(self.info.labels[index], scores[index], _rounded(outputs["boxes"][index], BOX_DECIMALS))
            for index in np.flatnonzero(outputs["conditions"])
        ]
        return sorted(found, key=lambda condition: (condition.label != main, -condition.score))


def _path_of(photo: Begun) -> str | None:
    return photo if isinstance(photo, str) else None


def _rounded(values: NDArray[np.float32], decimals: int) -> list[float]:
    rounded: list[float] = values.astype(float).round(decimals).tolist()
    return rounded


@cache
def _bundled() -> Model:
    return Model()


def diagnose(
    photo: Photo, *, severity: bool = False, overlays: Destination | None = None, masks: Destination | None = None
) -> Diagnosis:
    """Diagnose one photo with the bundled models. See `Model.diagnose`."""
    return _bundled().diagnose(photo, severity=severity, overlays=overlays, masks=masks)
