"""A run: the folder that holds one training, from its recipe to its model."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from maizescan import __version__
from maizescan.datasets.manifest import write_manifest
from maizescan.datasets.sample import Sample, fingerprint
from maizescan.datasets.seen import sketch_marks
from maizescan.errors import MaizescanError, some_of
from maizescan.files import locked, write_json, write_text
from maizescan.parallel import ordered_map
from maizescan.training.recipe import Recipe, load_recipe

if TYPE_CHECKING:
    from maizescan.training.distributed import ProcessGroup

FORMAT_VERSION = 2
LOCK_NAME = ".lock"


def identity(samples: Sequence[Sample]) -> tuple[str, list[str]]:
    """A digest of the photos with their labels and masks, and the marks by which each photo is known again."""
    fingerprints = list(ordered_map(fingerprint, (sample.path for sample in samples)))
    described = [
        (mark, s.labels, s.split, s.source, *(fingerprint(file) for file in (s.mask, s.leaf_mask) if file))
        for mark, s in zip(fingerprints, samples, strict=True)
    ]
    digest = hashlib.sha256(repr(described).encode()).hexdigest()[:16]
    return digest, fingerprints + sketch_marks(sample.path for sample in samples)


def new_record(device: object, photos: str, seen: Iterable[str], **details: Any) -> dict[str, Any]:
    """What `run.json` holds. `photos` is the digest of the training photos."""
    versions = {"maizescan": __version__, "torch": version("torch")}
    plain = {"machine": str(device), "photos": photos, "folds": None, "teacher": None}
    return versions | plain | details | {"seen": sorted(set(seen))}


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.record = folder / "run.json"
        self.recipe = folder / "recipe.toml"
        self.manifest = folder / "photos.csv"
        self.last = folder / "last.safetensors"
        self.best = folder / "best.safetensors"
        self.history = folder / "history.csv"
        self.curves = folder / "curves.png"
        self.weights = folder / "weights.safetensors"
        self.model = folder / "model.onnx"  # Written last: a run that has one is finished.
        self.other_formats = [folder / "model.tflite", folder / "model.tflite.json"]
        self.cross_validation = folder / "cross-validation"
        self.cross_validation_report = self.cross_validation / "report.html"
        self.scratch = folder / ".scratch"

    def fold(self, number: int) -> "Run":
        return Run(self.cross_validation / f"fold-{number}")

    def read_record(self) -> dict[str, Any]:
        try:
            record: dict[str, Any] = json.loads(self.record.read_text(encoding="utf-8"))
            stored_format = record["format_version"]
        except (OSError, ValueError, KeyError, TypeError):
            raise MaizescanError(f"{self.folder} is not a run: `maizescan train --output` makes one.") from None
        if stored_format > FORMAT_VERSION:
            raise MaizescanError(f"{self.folder} was made by a newer maizescan. Upgrade to use it.")
        return record

    def read_recipe(self) -> Recipe:
        return load_recipe(str(self.recipe))

    def best_checkpoint(self) -> Path:
        self.read_record()
        if not self.best.exists():
            raise MaizescanError(f"{self.folder} has not finished an epoch yet. Run its train command again.")
        return self.best

    def final_weights(self) -> Path:
        """With `keep_labels` the head is fitted last of all, so only the finished weights have it."""
        best = self.best_checkpoint()
        return self.weights if self.read_recipe().network.keep_labels and self.weights.exists() else best

    def refuse_if_taken(self, *, overwrite: bool) -> None:
        if self.folder.exists() and not self.folder.is_dir():
            raise MaizescanError(f"{self.folder} is a file. --output names a folder.")
        if self.record.exists():
            self.read_record()
            if self.is_finished() and not overwrite:
                raise MaizescanError(f"{self.folder} is a finished run. Choose another --output, or --overwrite it.")
        elif others := [path.name for path in self.folder.glob("[!.]*")]:
            raise MaizescanError(f"{self.folder} is not a run and holds {some_of(others, 3)}. Choose a new folder.")

    def as_it_began(self, recipe: Recipe) -> Recipe:
        """A run that an earlier release began goes on without the values that recipes have gained since."""
        if not self.last.exists() or self.is_finished():
            return recipe
        stored = self.read_recipe()
        given = _flat(stored.model_dump(exclude_unset=True))
        return (
            recipe if _recipe_changes(stored, recipe, given) else stored.model_copy(update={"machine": recipe.machine})
        )

    def locked(self) -> AbstractContextManager[None]:
        return locked(self.folder / LOCK_NAME, f"Another process is working in {self.folder}.")

    @contextmanager
    def training(
        self,
        group: "ProcessGroup",
        recipe: Recipe,
        record: dict[str, Any],
        samples: Sequence[Sample],
        *,
        overwrite: bool,
    ) -> Iterator[None]:
        """The leader holds the folder and prepares it. The other processes only read there."""
        if any(theirs != (record["photos"], recipe) for theirs in group.gathered((record["photos"], recipe))):
            raise MaizescanError("The machines differ in their photos or recipe. Give each the same command and data.")
        with self.locked() if group.leads else nullcontext():
            if group.leads:
                self._begin(recipe, record, overwrite=overwrite)
                write_manifest(self.manifest, samples)
            group.wait()
            if not self.scratch.exists():
                raise MaizescanError(f"{self.folder} must be on storage that all the machines share.")
            yield

    def _begin(self, recipe: Recipe, record: dict[str, Any], *, overwrite: bool) -> None:
        """Start afresh, unless this is the very training that was stopped here."""
        changes = self._changes(recipe, record) if self.last.exists() else []
        if changes and not overwrite:
            raise MaizescanError(
                f"{self.folder} holds a stopped run that was set up otherwise ({some_of(changes)}). "
                "Repeat its command to resume it, or add --overwrite to start again."
            )
        if changes or self.is_finished() or not self.last.exists():
            # The checkpoint goes first: stopped half way, the run must not look as if it could be resumed.
            for path in (
                self.last,
                self.model,
                self.best,
                self.history,
                self.curves,
                self.weights,
                *self.other_formats,
            ):
                path.unlink(missing_ok=True)
            shutil.rmtree(self.cross_validation, ignore_errors=True)
            self.clear_scratch()
        write_json(self.record, {"format_version": FORMAT_VERSION, **record})
        write_text(self.recipe, recipe.to_toml())
        self.scratch.mkdir(exist_ok=True)

    def is_finished(self) -> bool:
        return self.model.exists() and (not self.read_record().get("folds") or self.cross_validation_report.exists())

    def clear_scratch(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)

    def _changes(self, recipe: Recipe, record: dict[str, Any]) -> list[str]:
        stored = self.read_record()
        return [
            *_recipe_changes(self.read_recipe(), recipe, _flat(recipe.model_dump())),
            *(f"the {key} changed" for key in ("photos", "teacher", "folds") if stored.get(key) != record[key]),
        ]


def _recipe_changes(stored: Recipe, recipe: Recipe, keys: Iterable[str]) -> list[str]:
    before, now = (_flat(each.model_dump(exclude={"machine"})) for each in (stored, recipe))
    return [f"{key} was {before[key]}" for key in keys if now.get(key) != before.get(key)]


def _flat(values: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in values.items():
        flat |= {f"{name}.{key}": value[key] for key in value} if isinstance(value, dict) else {name: value}
    return flat
