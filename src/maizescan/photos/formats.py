"""Which files are photos."""

import re
from pathlib import Path

PHOTO_SUFFIXES = frozenset(
    ".avif .bmp .heic .heif .hif .jfif .jpe .jpeg .jpg .mpo .png .tif .tiff .webp".split()  # noqa: SIM905
)

# Most of these begin like a TIFF, of which Pillow would read only a tiny preview.
RAW_SUFFIXES = frozenset(
    ".arw .cr2 .cr3 .dng .nef .nrw .orf .pef .raf .rw2 .sr2 .srw".split()  # noqa: SIM905
)

# Thumbnails, which begin like a photo.
SIDECAR_SUFFIXES = frozenset({".ovr", ".thm"})

# How the names of our own pictures end. Among photos, they must not be taken for more photos.
MASK_ENDING, OVERLAY_ENDING = OWN_ENDINGS = (".maizescan-mask.png", ".maizescan-overlay.jpg")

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


def holds_photo(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return format_of(file.read(SIGNATURE_BYTES)) is not None
    except OSError:
        return False
