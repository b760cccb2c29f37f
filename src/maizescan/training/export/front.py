"""The first stage of a classifier's file: turn the photo, and measure its quality."""

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d

from maizescan.diagnosis.model_file import INPUT
from maizescan.training.export.stages import PLANES, Stage, Tensors
from maizescan.training.network import Classifier


class Front(Stage):
    """With `turning`, the photo's brighter side goes to the top, so that how the camera was held changes no answer."""

    def __init__(self, *, turning: bool) -> None:
        super().__init__()
        self.turning = turning

    def forward(self, given: Tensors) -> Tensors:
        photos = given[INPUT]
        # Not one `permute`: ONNX Runtime would move that behind the turns, where they are five times as slow.
        planes = photos.flatten(1, 2).transpose(1, 2).unflatten(2, photos.shape[1:3])
        if not self.turning:
            return {PLANES: planes, "quality": quality(planes)}
        turns = _turns_to_the_light(planes)
        planes = turned(planes, turns)
        return {PLANES: planes, "quality": quality(planes), "turns": turns}


def front_for(classifier: Classifier, *, quarter_turns: bool) -> Front:
    """Only a network that learnt from turned photos may be given them, and only a square grid can be turned back."""
    rows, columns = classifier.grid
    return Front(turning=quarter_turns and rows == columns)


def turned(planes: Tensor, turns: Tensor) -> Tensor:
    """Each of N x C x S x S by its own number of quarter turns, anticlockwise."""
    ways, backwards = [planes], torch.arange(planes.shape[2] - 1, -1, -1)
    for _ in range(3):  # Not `rot90`: reversing columns is many times slower in ONNX Runtime than reversing rows.
        ways.append(ways[-1].transpose(2, 3).index_select(2, backwards))
    count = planes.shape[0]
    return torch.cat(ways).index_select(0, turns * count + torch.arange(count))


def _turns_to_the_light(planes: Tensor) -> Tensor:
    green = planes[:, 1].float()
    ramp = torch.linspace(-1, 1, planes.shape[2])
    down, right = green.sum(2) @ ramp, green.sum(1) @ ramp
    return torch.stack([-down, right, down, -right], 1).argmax(1)


def quality(planes: Tensor) -> Tensor:
    """The brightest of 7 x 7 blocks, and how much more the blocks differ than noise would make them."""
    size = planes.shape[2]
    block = max(4, size // 28)  # samples along a block's side
    stride = max(1, size // (7 * block))
    levels = planes[:, :, ::stride, ::stride].float()
    blocks = avg_pool2d(levels, block)
    mean = blocks.mean((2, 3), keepdim=True)
    level_variance, block_variance = (((each - mean) * (each - mean)).mean((1, 2, 3)) for each in (levels, blocks))
    return torch.stack([blocks.amax((1, 2, 3)), block_variance - level_variance * 2 / block**2], 1)
