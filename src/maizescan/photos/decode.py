"""The one photo loader: anything a camera or a program hands over, to a small upright RGB image."""

import io
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import IO, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from maizescan.errors import MaizescanError, first_line
from maizescan.photos import unsupported
from maizescan.photos.budget import PixelBudget
from maizescan.photos.colour import in_srgb
from maizescan.photos.formats import RAW_SUFFIXES, SIGNATURE_BYTES, format_of
from maizescan.photos.sizes import Size, fitted, nearest

Pixels: TypeAlias = NDArray[np.uint8]
Photo: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | Image.Image | Pixels

REDUCING_GAP = 2  # averaging blocks of pixels stops at this many times the wanted size
MAX_PIXELS = 210_000_000
_BUDGET = PixelBudget(100_000_000)

# Pillow's own limit, which can only be set for the whole process, refuses a 200 MP phone photo.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)

_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_SIDEWAYS = {_UPRIGHT[orientation] for orientation in (5, 6, 7, 8)}


class PhotoError(MaizescanError):
    """One photo cannot be read. `code` is stable; the message is for a person."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class Decoded(NamedTuple):
    """A photo's pixels, reduced as far as one size allows. It no longer depends on the photo."""

    image: Image.Image
    box: tuple[float, float, float, float]  # the frame within `image`, whose last blocks may be partial
    turn: Image.Transpose | None  # sets `image` upright
    size: Size  # of the upright photo itself

    @property
    def upright_size(self) -> Size:
        """Of `image`."""
        return _turned(self.image.size, self.turn)

    def detail(self, size: Size) -> float:
        """How many of these pixels lie along one of `size`; or infinity, if the photo itself has no more."""
        held = self.upright_size
        return min(np.inf if held[axis] == self.size[axis] else held[axis] / size[axis] for axis in (0, 1))

    def resized(self, size: Size) -> Image.Image:
        """The whole upright frame: nothing is cropped away."""
        small = _opaque(self.image.resize(_turned(size, self.turn), Image.Resampling.BILINEAR, self.box))
        return small if self.turn is None else small.transpose(self.turn)


def load_pixels(photo: Photo, sizes: Sequence[Size]) -> Pixels:
    """The whole frame, at the one of `sizes` that is nearest to its proportions."""
    decoded = decode(photo, partial(nearest, sizes))
    return np.asarray(decoded.resized(nearest(sizes, decoded.size)))


def load_square(photo: Photo, side: int) -> Pixels:
    """The whole frame, squeezed to `side` x `side`."""
    return load_pixels(photo, [(side, side)])


def load_preview(photo: Photo, longest_side: int) -> Image.Image:
    """The whole frame in its own proportions, no larger than `longest_side`."""
    decoded = decode(photo, partial(fitted, longest_side=longest_side))
    return decoded.resized(fitted(decoded.size, longest_side))


def decode(photo: Photo, size_for: Callable[[Size], Size]) -> Decoded:
    """Decode at the least cost that serves the size which `size_for` gives for the photo's own."""
    with _naming_the_cause(), opened_photo(photo) as image:
        size = width, height = image.size
        if width * height > MAX_PIXELS:
            raise _too_large()
        if width * height == 0:
            raise PhotoError("empty", "The image has no pixels.")
        if image is not photo:  # The caller's own image must not change.
            image.draft("RGB", size_for(size))
        # A progressive JPEG holds all its coefficients, at whatever scale it is decoded.
        cost = width * height if image.info.get("progressive") else image.width * image.height
        with _BUDGET.reserve(cost):
            decoded_size = image.size
            image.load()
            unsupported.refuse_unscaled(image)
            if _ends_in_filler(image):
                raise PhotoError("corrupt", "The file is truncated or damaged: the end of the picture is missing.")
            if image.size != decoded_size:  # The decoder turned it upright by itself.
                size = height, width
            turn, wanted = _upright_turn(image), size_for(size)
            across, down = (max(1, image.size[axis] // (REDUCING_GAP * wanted[axis])) for axis in (0, 1))
            box = (0, 0, image.width / across, image.height / down)
            reduced = _as_rgb(image).reduce((across, down))
            if image is not photo:
                image.close()  # Free the pixels before the next photo takes their place.
    return Decoded(reduced, box, turn, _turned(size, turn))


def _turned(size: Size, turn: Image.Transpose | None) -> Size:
    return (size[1], size[0]) if turn in _SIDEWAYS else size


@contextmanager
def opened_photo(photo: Photo) -> Iterator[Image.Image]:
    if isinstance(photo, Image.Image):
        yield photo
    elif isinstance(photo, np.ndarray):
        yield _from_array(photo)
    elif isinstance(photo, str | os.PathLike):
        with _open_file(Path(photo)) as file:
            yield _from_file(file)
    elif isinstance(photo, bytes | bytearray | memoryview):
        yield _from_file(io.BytesIO(photo))
    else:
        yield _from_file(io.BytesIO(read_whole(photo)))


def read_whole(file: IO[bytes]) -> bytes:
    """From its start, wherever it stands, as Pillow does."""
    try:
        if hasattr(file, "seekable") and file.seekable():
            file.seek(0)
        return b"" + file.read()
    except (OSError, TypeError, ValueError) as error:
        raise PhotoError("unreadable", f"The file object gives no bytes: {first_line(error)}.") from None


def _open_file(path: Path) -> IO[bytes]:
    mode = path.stat().st_mode
    if stat.S_ISDIR(mode):
        os.scandir(path).close()  # If it is here because it cannot be listed, this says why.
    if not stat.S_ISREG(mode):  # Opening a pipe would wait for ever.
        raise PhotoError("unreadable", "It is a folder or a device, not a file.")
    if path.suffix.lower() in RAW_SUFFIXES:
        raise PhotoError("unsupported", unsupported.RAW)
    return path.open("rb")


def _from_file(file: IO[bytes]) -> ImageFile.ImageFile:
    start = file.read(SIGNATURE_BYTES)
    if not start:
        raise PhotoError("empty", "The file is empty.")
    unsupported.refuse_raw(start)
    kind = format_of(start)
    if kind is None:
        raise PhotoError("not_an_image", "It is not a JPEG, HEIC, PNG, WebP, AVIF, TIFF or BMP image.")
    if kind == "HEIF":
        _register_heif()
    try:
        return unsupported.open_checked(file, kind)
    except UnidentifiedImageError:
        raise PhotoError("corrupt", f"The {kind} file is truncated or damaged in its header.") from None


@cache
def _register_heif() -> None:
    import pillow_heif

    pillow_heif.register_heif_opener()


def _from_array(array: Pixels) -> Image.Image:
    if array.dtype != np.uint8 or array.ndim != 3 or array.shape[2] not in (3, 4):
        raise PhotoError(
            "unsupported",
            f"An array must be uint8 RGB, height x width x 3; this is {array.dtype} of shape {array.shape}.",
        )
    return Image.fromarray(array)


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):  # Pillow's conversion would clip these to white.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.mode in ("I", "F"):
        raise PhotoError("unsupported", "Its pixels are 32-bit or signed numbers. Save it as 8- or 16-bit.")
    mode = "RGBA" if image.has_transparency_data else {"1": "L", "L": "L", "CMYK": "CMYK"}.get(image.mode, "RGB")
    return image if image.mode == mode else image.convert(mode)


def _opaque(small: Image.Image) -> Image.Image:
    small = in_srgb(small)
    if small.mode == "RGBA":  # As a viewer shows it: the colours under transparent pixels are arbitrary.
        small = Image.alpha_composite(Image.new("RGBA", small.size, "white"), small)
    return small if small.mode == "RGB" else small.convert("RGB")


def _ends_in_filler(image: Image.Image) -> bool:
    """If a JPEG's data ends early but properly, its decoder fills the rest with exact mid grey."""

    def is_filler(row: int) -> bool:
        return all(image.getpixel((image.width * step // 8, row)) == (128, 128, 128) for step in range(8))

    return image.format in ("JPEG", "MPO") and is_filler(image.height - 1) and not is_filler(0)


def _upright_turn(image: Image.Image) -> Image.Transpose | None:
    try:
        return _UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Broken metadata is no reason to refuse sound pixels.
        return None


def _too_large() -> PhotoError:
    return PhotoError("too_large", f"It has more pixels than the limit of {MAX_PIXELS // 10**6} megapixels.")


@contextmanager
def _naming_the_cause() -> Iterator[None]:
    try:
        yield
    except PhotoError:
        raise
    except unsupported.UnsupportedError as error:
        raise PhotoError("unsupported", str(error)) from None
    except FileNotFoundError:
        raise PhotoError("not_found", "There is no such file.") from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise _too_large() from None
    except MemoryError:
        raise PhotoError("too_large", "There is not enough memory to decode it.") from None
    except Exception as error:  # Decoders raise nearly any type on damaged input.
        if isinstance(error, OSError) and error.strerror:
            raise PhotoError("unreadable", f"It cannot be read: {error.strerror}.") from None
        raise PhotoError("corrupt", f"The file is truncated or damaged: {first_line(error)}.") from None
