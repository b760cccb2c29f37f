"""Tell that a survey would write the very files that are there, so that it need not work them out again."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path

from maizescan.files import write_text
from maizescan.outputs import digests_in
from maizescan.survey.cache import size_and_times
from maizescan.survey.output import FILES, STATE
from maizescan.survey.report.terminal import Summary

PACKAGE = Path(__file__).parents[1]


class LastRun:
    def __init__(self, folder: Path, state: Iterable[object]) -> None:
        """Take the `state` before the work starts, so that what changes meanwhile is new to the next run."""
        self._folder, self._file = folder, folder / STATE / "last-run.json"
        # An install from git keeps its version through many changes. Today's date decides which dates are stray.
        code = [size_and_times(file) for file in sorted(PACKAGE.rglob("*.*")) if file.suffix != ".pyc"]
        described = repr([code, date.today(), Path.cwd(), folder.resolve(), *state])
        self._digest = hashlib.sha256(described.encode(errors="backslashreplace")).hexdigest()

    def summary(self) -> Summary | None:
        """The last run's, if it had the same state and its files are untouched."""
        with suppress(OSError, ValueError, TypeError):
            digest, files, summary = json.loads(self._file.read_bytes())
            if digest == self._digest and files == digests_in(self._folder, FILES):
                return Summary(*summary)._replace(newly_diagnosed=0)
        return None

    def save(self, summary: Summary, files: Mapping[str, str]) -> None:
        write_text(self._file, json.dumps([self._digest, files, summary]))
