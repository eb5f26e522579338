"""What the functions share: scikit-learn's checks of the input, and its warning."""

import sys
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from .. import _abi
from .._batch import Batch, matrix
from .._calls import Error, warn
from .._options import Options, pack_for
from .._sorted import SortedScores
from .._totals import Totals
from ._targets import check_lengths, indicators

Score = float | NDArray[np.float64]

AVERAGES = (None, "micro", "macro", "weighted", "samples")


def indicator_matrix(name: str, value: Any, least_labels: int = 2) -> Any:
    """scikit-learn takes one column for a binary or multiclass target, with other values."""
    cells = indicators(name, value)
    if cells.shape[1] < least_labels:
        raise Error(f"{name} must be multi-label, with {least_labels} or more columns")
    return cells


def score_batch(y_true: Any, y_score: Any, sample_weight: Any, least_labels: int = 2) -> Batch:
    check_lengths(y_true, y_score, sample_weight)
    truth = indicator_matrix("y_true", y_true, least_labels)
    return Batch(truth, matrix("y_score", y_score), weights=sample_weight)


def _options_for(batch: Batch, options: Options) -> _abi.Options:
    if not batch.rows or (batch.weights is not None and not batch.weights.any()):
        raise Error("there must be a row" + (" whose weight is not zero" if batch.rows else ""))
    return pack_for(batch, {"convention": "scikit-learn", **options})


def add_up(batch: Batch, **options: Unpack[Options]) -> Totals:
    return Totals.of(batch, _options_for(batch, options))


def sort(batch: Batch) -> SortedScores:
    return SortedScores(batch, _options_for(batch, {}))


def check_average(average: Any) -> None:
    if average not in AVERAGES:
        raise Error(f"for this target, average must be one of {AVERAGES}, not {average!r}")


def warn_undefined(message: str) -> None:
    """A program that filters scikit-learn's warning has imported it, and gets that one."""
    exceptions = sys.modules.get("sklearn.exceptions")
    category = getattr(exceptions, "UndefinedMetricWarning", UserWarning)
    warn(message, category)
