"""The output folder. A run that is cut short leaves the last report, and nothing that a person wrote is lost."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from maizescan.errors import MaizescanError, some_of
from maizescan.files import locked
from maizescan.outputs import publish

REPORT = "report.html"
PHOTOS = "photos.csv"
PLANTS = "plants.csv"
PLOTS = "plots.csv"
INCIDENCE = "incidence.csv"
VARIETIES = "varieties.csv"
POINTS = "points.geojson"
TRAINING = "training.csv"
SPARE_CORRECTIONS = "spare-corrections.csv"
# In the order in which they are replaced. Windows refuses a file that is open in a spreadsheet: most likely photos.csv.
FILES = (SPARE_CORRECTIONS, PHOTOS, PLANTS, PLOTS, INCIDENCE, VARIETIES, POINTS, TRAINING, REPORT)

APP_PHOTOS = "app-photos"
STATE = ".maizescan-survey"
REPORT_MARK = b'<meta name="generator" content="maizescan survey">'


def holds_unpacked_photos(folder: Path) -> bool:
    return folder.name == APP_PHOTOS and _holds_survey(folder.parent)


def _holds_survey(folder: Path) -> bool:
    """Copying a folder often leaves the hidden one behind."""
    with suppress(OSError), (folder / REPORT).open("rb") as report:
        if REPORT_MARK in report.read(1000):
            return True
    return (folder / STATE).is_dir()


class OutputFolder:
    def __init__(self, path: Path, inputs: Iterable[Path]) -> None:
        """Refuse a folder in which a survey would destroy something. Nothing is written yet."""
        self.path = path
        self.published: dict[str, str] = {}  # the digests of the files that this run wrote
        self.cache_file = path / STATE / "cache.jsonl"
        self._fingerprints_file = path / STATE / "written.json"
        if path.exists() and not path.is_dir():
            raise MaizescanError(f"--output {path} is a file. Name a folder.")
        present = [name for name in (*FILES, APP_PHOTOS) if (path / name).exists()]
        for given in filter(Path.exists, inputs):
            if any(given.samefile(path / name) for name in present):
                raise MaizescanError(
                    f"{given} is an input, and a survey in {path} would replace it. Choose another --output. "
                    f"To apply corrections typed into {PHOTOS}, run the first command again."
                )
        if present and not _holds_survey(path):
            raise MaizescanError(
                f"--output {path} already has {some_of(present)}, which no survey wrote. Choose another folder."
            )

    def locked(self) -> AbstractContextManager[None]:
        return locked(self.path / STATE / "lock", f"Another survey is writing in {self.path}. Wait for it to end.")

    def publish(self, writers: Mapping[str, Callable[[Path], None]]) -> None:
        """All the files, or none. One with no writer is out of date, and goes."""
        self.published = publish(self.path, FILES, writers, self._fingerprints_file)
