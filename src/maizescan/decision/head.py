"""The head: a linear score for each label and for each condition, and how it is fitted on features."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, softmax

from maizescan.decision.examples import Examples

Matrix = NDArray[np.floating]
Loss = Callable[[Matrix], tuple[float, Matrix]]  # from logits to the loss and its gradient

SHRINKAGE = 0.6  # of the features' covariance, towards a sphere
STIFFNESS = 0.04  # how hard a trained score is held to what it was
NEW_STIFFNESS = 0.005  # and an untrained one to nothing
STEPS = 60


@dataclass(frozen=True)
class Head:
    """Each matrix has a row for each feature, then one for the bias, and a column for each label."""

    labels: Matrix
    conditions: Matrix | None

    def shifted(self, offsets: Matrix | float) -> "Head":
        return Head(np.vstack([self.labels[:-1], self.labels[-1] + offsets]), self.conditions)

    def with_labels(self, count: int, bias: float = 0) -> "Head":
        def widened(matrix: Matrix) -> Matrix:
            return np.hstack([matrix, np.pad(np.full((1, count), bias, np.float32), [(len(matrix) - 1, 0), (0, 0)])])

        return Head(widened(self.labels), None if self.conditions is None else widened(self.conditions))


def scores(matrix: Matrix, features: Matrix) -> Matrix:
    return np.asarray(features @ matrix[:-1] + matrix[-1])


class HeadFitter:
    """Logistic regression that is drawn to a trained head and not to zero, which scikit-learn does not offer.

    A change costs least along directions in which photos of one label differ least. So a few photos teach what
    sets their label apart, and not their light or their background.
    """

    def __init__(self, start: Head, examples: Examples) -> None:
        self.start, self.examples = start, examples
        features = examples.features.astype(np.float32)
        self._mean, spread = features.mean(0), features.std(0)
        spread += 0.1 * spread.mean() + 1e-9
        standard = (features - self._mean) / spread
        kinds = np.unique(examples.answers.argmax(1), return_inverse=True)[1]
        within = standard - np.stack([standard[kinds == kind].mean(0) for kind in range(kinds.max() + 1)])[kinds]
        # No example says anything outside the space that they span.
        span = np.linalg.qr(standard.T)[0] if len(standard) < len(spread) else np.eye(len(spread), dtype=np.float32)
        variances, directions = np.linalg.eigh(np.cov(within @ span, rowvar=False, bias=True))
        scale = np.sqrt((1 - SHRINKAGE) * variances.clip(0) + SHRINKAGE * max(variances.mean(), 1e-3))
        self._whiten = (span @ directions / scale / spread[:, None]).astype(np.float32)
        self._inputs = np.pad((features - self._mean) @ self._whiten, [(0, 0), (0, 1)], constant_values=3)

    def fit(self, weights: NDArray[np.float64]) -> Head:
        """`weights` has one for each example."""
        conditions = None if self.start.conditions is None else self.fit_conditions(weights)
        answers = self.examples.answers

        def loss(logits: Matrix) -> tuple[float, Matrix]:
            chances = softmax(logits, axis=1) + 1e-12
            right = (chances * answers).sum(1, keepdims=True)
            return -float(weights @ np.log(right[:, 0])), weights[:, None] * chances * (1 - answers / right)

        return Head(self._fitted(self.start.labels, loss), conditions)

    def fit_conditions(self, weights: NDArray[np.float64]) -> Matrix:
        assert self.start.conditions is not None
        present = self.examples.present
        known = weights[:, None] * (present | self.examples.absent)

        def loss(logits: Matrix) -> tuple[float, Matrix]:
            surprise = np.logaddexp(0, np.where(present, -logits, logits))
            return float((known * surprise).sum()), known * (expit(logits) - present)

        return self._fitted(self.start.conditions, loss)

    def _fitted(self, start: Matrix, loss: Loss) -> Matrix:
        before, inputs = scores(start, self.examples.features), self._inputs
        stiffness = np.where(start.any(0), STIFFNESS, NEW_STIFFNESS)

        def objective(flat: Matrix) -> tuple[float, Matrix]:
            change = flat.reshape(-1, len(stiffness))
            value, slope = loss(before + inputs @ change.astype(np.float32))
            gradient = inputs.T @ slope.astype(np.float32) + stiffness * change
            return value + float((stiffness * change**2).sum()) / 2, gradient.ravel()

        nothing = np.zeros(inputs.shape[1] * len(stiffness))
        found = minimize(objective, nothing, jac=True, method="L-BFGS-B", options={"maxiter": STEPS, "ftol": 1e-5})
        change = found.x.reshape(-1, len(stiffness))
        slopes = self._whiten @ change[:-1]
        return np.asarray(start + np.vstack([slopes, 3 * change[-1] - self._mean @ slopes]), np.float32)
