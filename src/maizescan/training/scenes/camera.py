"""What a camera and the light can change: framing, colour, sharpness, compression."""

from typing import cast

import cv2
import numpy as np
from numpy.random import Generator

from maizescan.photos.decode import Pixels
from maizescan.training.recipe import Augmentation
from maizescan.training.scenes.layers import sampled, turn

LUMA = np.array([0.299, 0.587, 0.114])
RESAMPLERS = (cv2.INTER_NEAREST, cv2.INTER_LINEAR, cv2.INTER_CUBIC)


def framed(photo: Pixels, size: int, amounts: Augmentation, random: Generator) -> Pixels:
    def around_zero(amount: float) -> float:
        return random.uniform(-amount, amount)

    side = photo.shape[0]
    crop = random.uniform(*amounts.crop)
    stretch = (1 + amounts.stretch) ** around_zero(0.5)
    signs = [random.choice((-1, 1)) if allowed else 1 for allowed in (amounts.mirror, amounts.flip)]
    angle = around_zero(amounts.rotation) + (90 * int(random.integers(4)) if amounts.quarter_turns else 0)
    shear = np.array([[1, around_zero(amounts.shear)], [0, 1]])
    linear = turn(angle) @ shear * signs * [stretch, 1 / stretch] * crop * side / size
    play = side * (max(0, 1 - crop) / 2 + amounts.shift)
    return sampled(photo, size, linear, np.array([around_zero(play), around_zero(play)]))


def developed(view: Pixels, amounts: Augmentation, random: Generator) -> Pixels:
    if random.random() < amounts.shade:
        view = _shaded(view, random)
    if amounts.brightness or amounts.contrast or amounts.saturation or amounts.tint:
        view = _recoloured(view, amounts, random)
    if random.random() < amounts.resample:
        view = _resampled(view, random)
    if random.random() < amounts.blur:
        blurred = cv2.GaussianBlur(view, (5, 5), random.uniform(0.4, 1.3))
        # As often sharpened as blurred, since phones do both.
        view = cast(Pixels, blurred if random.random() < 0.5 else cv2.addWeighted(view, 2, blurred, -1, 0))
    if random.random() < amounts.jpeg:
        bgr = cv2.cvtColor(view, cv2.COLOR_RGB2BGR)
        _, encoded = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(40, 95))])
        view = cast(Pixels, cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB))
    return view


def out_of_focus(view: Pixels, random: Generator) -> Pixels:
    """Too blurred to judge, by the lens or by a shaking hand."""
    size = view.shape[0]
    if random.random() < 0.7:
        return cast(Pixels, cv2.GaussianBlur(view, (0, 0), size * random.uniform(0.01, 0.035)))
    reach = max(2, round(size * random.uniform(0.03, 0.08)))
    end = (turn(random.uniform(0, 180))[0] * reach).round().astype(int)
    trail = cv2.line(np.zeros((2 * reach + 1,) * 2), tuple(reach - end), tuple(reach + end), (1,))
    return cast(Pixels, cv2.filter2D(cv2.GaussianBlur(view, (5, 5), 1), -1, trail / trail.sum()))


def _shaded(view: Pixels, random: Generator) -> Pixels:
    """Patches of sun and shadow, from soft to hard-edged."""
    cells = int(random.integers(2, 6))
    waves = cv2.resize(random.standard_normal((cells, cells), np.float32), (56, 56), interpolation=cv2.INTER_CUBIC)
    light = 110 + random.uniform(10, 38) * np.tanh(waves * 10 ** random.uniform(0, 1.3))
    gain = cv2.cvtColor(cv2.resize(light.astype(np.uint8), view.shape[:2]), cv2.COLOR_GRAY2RGB)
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
    return cast(Pixels, cv2.resize(small, view.shape[:2], interpolation=RESAMPLERS[random.integers(1, 3)]))
