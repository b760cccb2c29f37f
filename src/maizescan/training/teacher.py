"""Distillation: a trained run whose outputs the student learns from."""

from pathlib import Path

import torch
from torch import Tensor

from maizescan.datasets.labels import require_label
from maizescan.datasets.sample import fingerprint
from maizescan.training.feeds import Feed, outputs_for
from maizescan.training.machine import Machine
from maizescan.training.run import Run
from maizescan.training.weights import load_weights


class Teacher:
    def __init__(self, folder: Path, labels: list[str], machine: Machine) -> None:
        checkpoint = Run(folder).best_checkpoint()
        self.identity = fingerprint(checkpoint)
        self.seen: list[str] = Run(folder).read_record()["seen"]
        self._classifier = load_weights(checkpoint).classifier()
        theirs = self._classifier.labels
        self._columns = [theirs.index(require_label(label, theirs, f"The teacher {folder}")) for label in labels]
        self._machine = machine
        self._stored: Tensor | None = None
        self.size = self._classifier.design.size
        machine.place(self._classifier)

    def store_outputs(self, photos: Feed) -> None:
        """Look at each plain photo once, and from now on answer for any view of it from memory."""
        self._stored = outputs_for(self._look, photos, self._machine, "Teacher")

    def logits(self, indices: list[int], views: Tensor) -> Tensor:
        """In the order of the student's labels."""
        if self._stored is not None:
            return self._stored[indices].to(views.device)
        with torch.no_grad(), self._machine.autocast():
            return self._look(views).float()

    def _look(self, photos: Tensor) -> Tensor:
        if photos.shape[1] != self.size:
            images = photos.permute(0, 3, 1, 2).float()
            images = torch.nn.functional.interpolate(images, self.size, mode="bilinear", antialias=True)
            photos = images.permute(0, 2, 3, 1)
        logits: Tensor = self._classifier(photos)[:, self._columns]
        return logits
