"""The middle stage of a classifier's file: the network, and the only part that may compute in int8."""

from maizescan.training.export.stages import IMAGES, Stage, Tensors
from maizescan.training.network import Classifier, strongest


class Scorer(Stage):
    def __init__(self, classifier: Classifier) -> None:
        super().__init__()
        self.classifier = classifier

    def forward(self, given: Tensors) -> Tensors:
        classifier, head = self.classifier, self.classifier.head
        features = classifier.features(given[IMAGES])
        pooled = head.pool(features)
        found = {"logits": head(pooled), "evidence_cells": head.evidence(features)}
        if classifier.flaws:
            found["flaws"] = classifier.flaws(pooled)
        if classifier.conditions:
            cells = classifier.condition_cells(features)
            found |= {"presence": strongest(cells), "presence_cells": cells.unflatten(2, features.shape[2:])}
        return found
