"""Mark the lesions on one leaf."""

from maizescan.diagnosis.model_file import SeverityModel
from maizescan.lesions.regions import Region, resized, size_of
from maizescan.lesions.tiles import lesion_logits
from maizescan.photos.decode import Pixels


def lesion_mask(pixels: Pixels, leaf: Region, width: float, model: SeverityModel) -> Region:
    return leaf & (resized(lesion_logits(pixels, leaf, 0.8 * model.input_side / width, model), size_of(pixels)) > 0)
