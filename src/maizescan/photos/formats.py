"""Which files are photos."""

import re
from pathlib import Path

PHOTO_SUFFIXES = frozenset(
    ".avif .bmp .heic .heif .hif .jfif .jpe .jpeg .jpg .mpo .png .tif .tiff .webp".split()  # noqa: SIM905
)

# Most of these begin like a TIFF, of which Pillow would read only a tiny preview.
RAW_SUFFIXES = frozenset(
    ".3fr .arw .cr2 .cr3 .crw .dng .gpr .iiq .nef .nrw .orf .pef .raf .rw2 .rwl .sr2 .srf .srw .x3f".split()  # noqa: SIM905
)
# How those begin that a TIFF's tags do not give away: Canon's three, Olympus's, Panasonic's, Fujifilm's and Sigma's.
RAW_SIGNATURE = re.compile(
    rb"II\*\x00....CR|....ftypcrx |II....HEAPCCDR|IIR[OS]|MMOR|IIU\x00|FUJIFILMCCD-RAW|FOVb", re.DOTALL
)

# Thumbnails, which begin like a photo.
SIDECAR_SUFFIXES = frozenset({".ovr", ".thm"})

# How the names of our own pictures end. Among photos, they must not be taken for more photos.
MASK_ENDING, OVERLAY_ENDING = OWN_ENDINGS = (".maizescan-mask.png", ".maizescan-overlay.jpg")
# Our other pictures are PNG files that name us as their `Software`, straight after their header.
SOFTWARE = "maizescan"

# Pillow's name for each format, and how its files begin. Only these decoders ever see a user's bytes.
SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "WEBP": rb"RIFF....WEBP",
    "TIFF": rb"II[*+]\x00|MM\x00[*+]",
    "BMP": rb"BM.{12}[\x0c-\x7c]\x00\x00\x00",
    "AVIF": rb"....ftyp(avi[fs]|m[is]f1.{4,20}avi[fs])",
    "HEIF": rb"....ftyp(he[iv][cxms]|m[is]f1)",
}
SIGNATURE_BYTES = 36
_ANY_SIGNATURE = re.compile(
    b"|".join(b"(?P<%b>%b)" % (name.encode(), start) for name, start in SIGNATURES.items()), re.DOTALL
)


def format_of(start: bytes) -> str | None:
    """The format of a file that begins with these bytes, whatever its name says."""
    match = _ANY_SIGNATURE.match(start)
    return match.lastgroup if match else None


def shot_name(file_name: str) -> str:
    """The same for a raw file and the photos that were developed from it."""
    name = file_name.casefold()
    if name.startswith("pxl_"):  # A Pixel adds the kind of each, as in `.RAW-01.COVER.jpg` and `.MP.jpg`.
        return name.partition(".")[0]
    stem = name.rpartition(".")[0]
    inner, dot, suffix = stem.rpartition(".")
    return inner if dot + suffix in RAW_SUFFIXES else stem  # Converters write `1.CR2.jpg`.


def is_own_picture(path: str) -> bool:
    """A mask, an overlay, a picture from `explain`, or a run's curves."""
    if path.endswith(OWN_ENDINGS):
        return True
    if not path.endswith(".png"):
        return False
    software = "Matplotlib" if Path(path).name == "curves.png" else SOFTWARE
    return f"tEXtSoftware\0{software}".encode() in _start_of(Path(path), 80)


def holds_photo(path: Path) -> bool:
    return format_of(_start_of(path, SIGNATURE_BYTES)) is not None


def _start_of(path: Path, length: int) -> bytes:
    try:
        if not path.is_file():  # Opening a pipe would wait for ever.
            return b""
        with path.open("rb") as file:
            return file.read(length)
    except OSError:
        return b""
