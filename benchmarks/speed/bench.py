"""What the sections share: their photos, their peers, and somewhere to write."""

import csv
import tempfile
from contextlib import contextmanager
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path

from benchmarks.speed.inputs import made_photos
from benchmarks.speed.peers import python_with_peers


class Bench:
    def __init__(self, corpus, work, seconds, many):
        self.corpus, self.work, self.seconds, self.many = corpus, work, seconds, many
        work.mkdir(parents=True, exist_ok=True)

    @cached_property
    def rows(self):
        with (self.corpus / "photos.csv").open(encoding="utf-8") as file:
            return [row | {"path": self.corpus / row["path"]} for row in csv.DictReader(file)]

    @cached_property
    def photos(self):
        """For each kind, such as `12 MP JPEG`, a few files."""
        return made_photos(self.rows, self.corpus, self.work / "photos")

    @cached_property
    def peers(self):
        return python_with_peers(self.work / "peers")

    @contextmanager
    def scratch(self):
        with tempfile.TemporaryDirectory(dir=self.work) as self._scratch:
            yield

    def new_folder(self):
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def folder_of(self, photos, count):
        folder = self.new_folder()
        for number, photo in enumerate(islice(cycle(photos), count)):
            (folder / f"{number}{photo.suffix}").symlink_to(photo)
        return folder
