"""What a camera and the light can change: framing, colour, sharpness, compression."""

import math
from typing import cast

import cv2
import numpy as np
from numpy.random import Generator

from maizescan.photos.decode import Pixels
from maizescan.photos.sizes import Size
from maizescan.training.augment.layers import sampled, shrunk, size_of, turn
from maizescan.training.recipe import Augmentation

LUMA = np.array([0.299, 0.587, 0.114])
RESAMPLERS = (cv2.INTER_NEAREST, cv2.INTER_LINEAR, cv2.INTER_CUBIC)


def framed(photo: Pixels, size: Size, amounts: Augmentation, random: Generator, zoom: float = 1) -> Pixels:
    """Undistorted. Where the view's proportions are not the photo's, part is cropped and part is mirrored."""

    def around_zero(amount: float) -> float:
        return random.uniform(-amount, amount)

    lie, view_lie = (math.log(width / height) for width, height in (size_of(photo), size))
    quarters = int(random.integers(4)) if amounts.quarter_turns else 0
    if amounts.quarter_turns and lie * view_lie:  # Length along length.
        quarters = quarters // 2 * 2 + (lie * view_lie < 0)
    mismatch = abs((-lie if quarters % 2 else lie) - view_lie)
    crop = random.uniform(*amounts.crop) / zoom
    step = crop * math.sqrt(math.prod(size_of(photo)) / math.prod(size)) * math.exp(mismatch / 4)
    if step > 1.4:
        photo, step = shrunk(photo, 1 / step), 1
    stretch = (1 + amounts.stretch) ** around_zero(0.5)
    signs = [random.choice((-1, 1)) if allowed else 1 for allowed in (amounts.mirror, amounts.flip)]
    shear = np.array([[1, around_zero(amounts.shear)], [0, 1]])
    linear = turn(around_zero(amounts.rotation) + 90 * quarters) @ shear * signs * [stretch, 1 / stretch] * step
    play = np.array(size_of(photo)) * (max(0, 1 - crop) / 2 + amounts.shift)
    return sampled(photo, size, linear, random.uniform(-play, play))


def developed(view: Pixels, amounts: Augmentation, random: Generator) -> Pixels:
    if random.random() < amounts.shade:
        view = _shaded(view, random)
    if random.random() < amounts.backlight:
        view = _backlit(view, random)
    if amounts.brightness or amounts.contrast or amounts.saturation or amounts.tint:
        view = _recoloured(view, amounts, random)
    if random.random() < amounts.resample:
        view = _resampled(view, random)
    if random.random() < amounts.blur:
        blurred = cv2.GaussianBlur(view, (5, 5), random.uniform(0.4, 1.3))
        # As often sharpened as blurred, since phones do both.
        view = cast(Pixels, blurred if random.random() < 0.5 else cv2.addWeighted(view, 2, blurred, -1, 0))
    if random.random() < amounts.low_light:
        grain = random.standard_normal(view.shape, np.float32) * random.uniform(0, 2)
        view = (view * np.float32(random.uniform(0.1, 0.45)) + grain + 0.5).clip(0, 255).astype(np.uint8)
    if random.random() < amounts.jpeg:
        bgr = cv2.cvtColor(view, cv2.COLOR_RGB2BGR)
        _, encoded = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(40, 95))])
        view = cast(Pixels, cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB))
    return view


def _backlit(view: Pixels, random: Generator) -> Pixels:
    """Light through a leaf is yellow-green, and sets off every vein."""
    veins = random.uniform(0.3, 1.5)
    crisp = cv2.addWeighted(view, 1 + veins, cv2.blur(view, (7, 7)), -veins, 0)
    return cast(Pixels, cv2.transform(crisp, np.diag(random.uniform((1.05, 1.05, 0.3), (1.3, 1.25, 0.8)))))


def _shaded(view: Pixels, random: Generator) -> Pixels:
    """Patches of sun and shadow, from soft to hard-edged."""
    cells = int(random.integers(2, 6))
    waves = cv2.resize(random.standard_normal((cells, cells), np.float32), (56, 56), interpolation=cv2.INTER_CUBIC)
    light = 110 + random.uniform(10, 38) * np.tanh(waves * 10 ** random.uniform(0, 1.3))
    gain = cv2.cvtColor(cv2.resize(light.astype(np.uint8), size_of(view)), cv2.COLOR_GRAY2RGB)
    return cast(Pixels, cv2.multiply(view, gain, scale=1 / 110))


def _recoloured(view: Pixels, amounts: Augmentation, random: Generator) -> Pixels:
    brightness, contrast, saturation = (
        random.uniform(1 - amount, 1 + amount) for amount in (amounts.brightness, amounts.contrast, amounts.saturation)
    )
    gains = brightness * random.uniform(1 - amounts.tint, 1 + amounts.tint, (3, 1))
    mixing = contrast * (saturation * np.eye(3) + (1 - saturation) * LUMA)
    offset = np.full(3, (1 - contrast) * float(LUMA @ cv2.mean(view)[:3]))
    return cast(Pixels, cv2.transform(view, gains * np.column_stack([mixing, offset])))


def _resampled(view: Pixels, random: Generator) -> Pixels:
    """As if a smaller copy had been enlarged: each source has been through its own resizing."""
    scale = random.uniform(0.55, 0.95)
    small = cv2.resize(view, None, fx=scale, fy=scale, interpolation=RESAMPLERS[random.integers(3)])
    return cast(Pixels, cv2.resize(small, size_of(view), interpolation=RESAMPLERS[random.integers(1, 3)]))
