"""A bounded cache of decoded photos."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from maizescan.datasets.sample import Sample
from maizescan.errors import MaizescanError
from maizescan.parallel import ordered_map
from maizescan.photos.decode import PhotoError, Pixels, load_pixels
from maizescan.photos.sizes import Size
from maizescan.progress import track

RegionFinder = Callable[[Sample, Pixels], Pixels]


class PhotoCache:
    """Decoded photos in one memory-mapped file that workers share. Those past `max_bytes` decode each time.

    With `regions`, each photo has what that gives as a fourth channel.
    """

    def __init__(
        self, samples: Sequence[Sample], sizes: list[Size], file: Path, max_bytes: int, regions: RegionFinder | None
    ) -> None:
        self.samples = samples
        self._sizes = sizes
        self._regions = regions
        self._file = file
        self._channels = 4 if regions else 3
        slot = 1 + max(width * height for width, height in sizes) * self._channels  # Its first byte names its size.
        self._shape = (min(len(samples), max_bytes // slot), slot)
        self.bytes_used = self._shape[0] * slot
        self._slots: Pixels | None = None

    def fill(self) -> None:
        # Written, not mapped, so that a full disk is an error and not a crash.
        with self._file.open("wb") as out:
            decoded = ordered_map(self._decode, self.samples[: self._shape[0]])
            for pixels in track(decoded, "Decoding photos", self._shape[0]):
                size = self._sizes.index(pixels.shape[1::-1])
                out.write((bytes([size]) + pixels.tobytes()).ljust(self._shape[1]))

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_slots": None}  # A spawned worker maps the file itself.

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, index: int) -> Pixels:
        if index >= self._shape[0]:
            return self._decode(self.samples[index])
        if self._slots is None:
            self._slots = np.memmap(self._file, np.uint8, "r", shape=self._shape)
        slot = np.asarray(self._slots[index])
        width, height = self._sizes[slot[0]]
        return slot[1 : 1 + width * height * self._channels].reshape(height, width, -1)

    def _decode(self, sample: Sample) -> Pixels:
        try:
            pixels = load_pixels(sample.path, self._sizes)
        except PhotoError as error:
            raise MaizescanError(f"{sample.path} changed during training. {error}") from None
        return np.dstack([pixels, self._regions(sample, pixels)]) if self._regions else pixels
