"""The README's picture, which is the overlay of an example drawing: `python docs/pictures/overlay.py`."""

import base64
from pathlib import Path

import maizescan

HERE = Path(__file__).parent

result = maizescan.diagnose(HERE.parents[1] / "examples/drawing-rust.jpg", overlays=True)
(HERE / "overlay.jpg").write_bytes(base64.b64decode(result.overlay.partition(",")[2]))
