"""One photo at several sizes, decoded as seldom as they allow."""

import math
from collections.abc import Callable, Iterable
from functools import partial

from PIL import Image

from maizescan.photos.decode import Decoded, Photo, decode
from maizescan.photos.sizes import Size, fitted

SizeRule = Callable[[Size], Size]  # from the photo's own size

MOST_ENLARGEMENT = 1.3


class Frame:
    """Each size's pixels depend on `first` alone, and not on which other sizes were asked for."""

    def __init__(self, photo: Photo, first: SizeRule, later: Iterable[SizeRule] = ()) -> None:
        """`later` are all the other sizes that may be wanted, for a photo that will not be there to read again."""
        self._photo = photo
        self._first = decode(photo, first)
        self._finer: dict[Size, Decoded] = {}
        self.size = self._first.size
        for rule in later:
            self._decoded_for(rule)

    def resized(self, rule: SizeRule) -> Image.Image:
        return self._decoded_for(rule).resized(rule(self.size))

    def preview(self, shortest: int, longest: int) -> Image.Image:
        """For a person to look at: the finest pixels at hand, if their longer side reaches `shortest`.

        It is no larger than `longest`, and is never enlarged.
        """
        decoded = max([self._first, *self._finer.values()], key=lambda each: math.prod(each.image.size))
        if decoded.detail(fitted(self.size, shortest)) < 1:
            decoded = decode(self._photo, partial(fitted, longest_side=shortest))
        size = decoded.upright_size
        return decoded.resized(size if max(size) <= longest else fitted(self.size, longest))

    def _decoded_for(self, rule: SizeRule) -> Decoded:
        size = rule(self.size)
        if size not in self._finer and self._first.detail(size) * MOST_ENLARGEMENT < 1:
            self._finer[size] = decode(self._photo, rule)
        return self._finer.get(size, self._first)
