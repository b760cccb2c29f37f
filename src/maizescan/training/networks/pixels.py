"""From uint8 pixels to what a network takes. Training and the exported file both run this."""

from torch import Tensor

LEVEL = 0.65  # of white
MOST_GAIN = 12


def planes_of(photos: Tensor) -> Tensor:
    """From N x H x W x 3 to N x 3 x H x W, still channels-last in memory."""
    planes = photos.permute(0, 3, 1, 2)
    return planes.contiguous() if photos.device.type == "mps" else planes


def normalised(planes: Tensor, mean: float, spread: float, *, level_exposure: bool) -> Tensor:
    images = planes.float()
    if not level_exposure:
        return (images - mean) / spread
    # A mean of eighth powers follows the bright parts, as a high percentile would, and needs no sorting.
    powers = images[:, :, ::8, ::8] / 255
    for _ in range(3):
        powers = powers * powers
    level = powers.mean((1, 2, 3), keepdim=True).sqrt().sqrt().sqrt().clamp(min=LEVEL / MOST_GAIN)
    return images * (LEVEL / spread / level) - mean / spread
