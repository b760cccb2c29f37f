"""Distillation: a trained run whose outputs the student learns from."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import interpolate

from maizescan.datasets.labels import require_label
from maizescan.datasets.sample import fingerprint
from maizescan.photos.sizes import nearest
from maizescan.training.checkpoint import load_checkpoint
from maizescan.training.device import Device
from maizescan.training.networks.classifier import Findings
from maizescan.training.networks.pixels import planes_of
from maizescan.training.run import Run


class Teacher:
    def __init__(self, folder: Path, labels: list[str], device: Device) -> None:
        checkpoint = Run(folder).final_weights()
        self.identity = fingerprint(checkpoint)
        self.seen: list[str] = Run(folder).read_record()["seen"]
        self._classifier = load_checkpoint(checkpoint).classifier()
        theirs = self._classifier.labels
        self._columns = [theirs.index(require_label(label, theirs, f"The teacher {folder}")) for label in labels]
        device.place(self._classifier)

    @torch.no_grad()
    def findings(self, views: Tensor) -> Findings:
        """For the very views that the student sees, in the order of the student's labels."""
        width, height = nearest(self._classifier.sizes, (views.shape[2], views.shape[1]))
        if views.shape[1:3] != (height, width):
            planes = interpolate(planes_of(views).float(), (height, width), mode="bilinear", antialias=True)
            views = planes.permute(0, 2, 3, 1)
        labels, conditions, _ = self._classifier.findings(views)
        return Findings(labels[:, self._columns], None if conditions is None else conditions[:, self._columns])
