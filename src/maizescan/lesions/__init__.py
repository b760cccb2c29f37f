"""Each leaf in a photo or a scan, its lesions, and their sizes."""

from maizescan.lesions.pipeline import measure, measure_photo, outlined
from maizescan.lesions.result import Leaf, Lesion, MeasuredPhoto

__all__ = ["Leaf", "Lesion", "MeasuredPhoto", "measure", "measure_photo", "outlined"]
