"""The forms of `y` that scikit-learn's tools pass, as the library's matrix of 0 and 1 and back."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.multiclass import check_classification_targets

from .. import _arrays
from .._calls import Error
from ..metrics import accuracy_score


@dataclass(frozen=True)
class Indicators:
    """A matrix with 1 where a label is relevant, and `absent` elsewhere: 0 or -1."""

    absent: int = 0

    @classmethod
    def of(cls, y: Any, classes: Any) -> Self:
        cells = np.asarray(y if classes is None else classes)
        is_signed = cells.dtype.kind in "if" and -1 in cells and 0 not in cells
        return cls(-1 if is_signed else 0)

    def classes(self, labels: int) -> NDArray[Any]:
        # One pair for each label: scikit-learn's scorers take range(2) for a binary target.
        return np.tile([self.absent, 1], (labels, 1))

    def encode(self, y: Any) -> Any:
        if not self.absent or _arrays.is_sparse(y):
            return y
        cells = np.asarray(y)
        if 0 in cells:
            raise Error("y has a 0, and the model's labels are -1 and 1")
        return np.where(cells == self.absent, 0, cells)

    def decisions(self, scores: NDArray[np.float32]) -> NDArray[np.float32]:
        return scores

    def probabilities(self, scores: NDArray[np.float32]) -> NDArray[np.float32]:
        return scores

    def predictions(self, _scores: NDArray[np.float32], sets: NDArray[np.uint8]) -> NDArray[Any]:
        # Sums and differences of bytes would wrap around.
        return np.where(sets, 1, self.absent).astype(np.int64)

    def accuracy(self, y: Any, predicted: NDArray[Any], weights: Any) -> float:
        return accuracy_score(self.encode(y), self.encode(predicted), sample_weight=weights)


@dataclass(frozen=True)
class Classes:
    """One class for each row. Each class is a label, and the one that scores highest wins."""

    names: NDArray[Any]

    @classmethod
    def of(cls, y: Any, classes: Any) -> Self:
        check_classification_targets(np.asarray(y))
        names = np.unique(np.asarray(y if classes is None else classes))
        # A chain passes a label that never or always occurs as it passes any other.
        if len(names) == 1 and names[0] in (0, 1):
            names = np.array([0, 1], names.dtype)
        return cls(names)

    def classes(self, _labels: int) -> NDArray[Any]:
        return self.names

    def encode(self, y: Any) -> NDArray[np.bool_]:
        cells = np.asarray(y)
        if cells.ndim != 1:
            raise Error("y must have one class for each row, as when the model was first fitted")
        matrix: NDArray[np.bool_] = cells[:, None] == self.names
        for row in np.flatnonzero(~matrix.any(axis=1))[:1]:
            raise Error(f"y has {cells[row]}, which is not among the classes", int(row))
        return matrix

    def decisions(self, scores: NDArray[np.float32]) -> NDArray[np.float32]:
        return scores[:, 1] - scores[:, 0] if len(self.names) == 2 else scores

    def probabilities(self, scores: NDArray[np.float32]) -> NDArray[np.float32]:
        positive = np.maximum(scores, np.finfo(np.float32).tiny)
        shares: NDArray[np.float32] = positive / positive.sum(axis=1, keepdims=True)
        return shares

    def predictions(self, scores: NDArray[np.float32], _sets: NDArray[np.uint8]) -> NDArray[Any]:
        winners: NDArray[Any] = self.names[scores.argmax(axis=1)]
        return winners

    def accuracy(self, y: Any, predicted: NDArray[Any], weights: Any) -> float:
        are_right = (np.ravel(np.asarray(y)) == predicted)[:, None]
        return accuracy_score(np.ones_like(are_right), are_right, sample_weight=weights)


Targets = Indicators | Classes


def targets_of(y: Any, classes: Any = None) -> Targets:
    """The form of `y`. `classes` has every value that it can hold, if this `y` may lack some."""
    if y is None:
        raise Error("fit requires y to be passed, but the target y is None")
    if _arrays.is_sparse(y):
        return Indicators()
    return (Classes if np.asarray(y).ndim == 1 else Indicators).of(y, classes)
