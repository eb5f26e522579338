"""Metrics of predicted sets."""

import math
from collections.abc import Collection, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .._batch import Batch, matrix
from .._calls import Error, warn
from .._totals import Totals
from ._common import Score, add_up, check_average, indicator_matrix, warn_undefined

ZeroDivision = Literal["warn"] | float


def _columns(labels: Any, count: int) -> NDArray[np.intp]:
    columns = np.asarray(labels)
    if columns.ndim != 1 or not columns.size or columns.dtype.kind not in "iu":
        raise Error("labels must list the indices of some columns")
    if columns.min() < 0 or columns.max() >= count:
        raise Error(f"all labels must be in [0, {count})")
    return columns.astype(np.intp)


def set_batch(y_true: Any, y_pred: Any, sample_weight: Any, labels: Any = None) -> Batch:
    truth, predictions = indicator_matrix("y_true", y_true), matrix("y_pred", y_pred)
    if labels is None or truth.shape != predictions.shape:
        return Batch(truth, predictions=predictions, weights=sample_weight)
    columns = _columns(labels, truth.shape[1])
    # A fault is reported by its place in the whole input.
    add_up(Batch(truth, predictions=predictions), families="sets")
    return Batch(truth[:, columns], predictions=predictions[:, columns], weights=sample_weight)


class Rates:
    """The rates of one batch under scikit-learn's `zero_division`."""

    def __init__(self, batch: Batch, zero_division: ZeroDivision, beta: float = 1.0) -> None:
        is_nan = isinstance(zero_division, float | np.floating) and math.isnan(zero_division)
        if not (is_nan or zero_division in ("warn", 0, 1)):
            raise Error(f"zero_division must be 'warn', 0, 1 or nan, not {zero_division!r}")
        self._batch, self._beta = batch, beta
        self._warns = zero_division == "warn"
        # Skipping shows whether there is any 0/0 to warn of.
        self.totals = self._add_up(zero_division if zero_division in (0, 1) else "skip")
        self._with_zeros: Totals | None = None

    def _add_up(self, zero_division: float | str) -> Totals:
        return add_up(self._batch, families="sets", zero_division=zero_division, beta=self._beta)

    def _skipped(self, name: str, average: str | None, value: Score) -> bool:
        if average in (None, "micro"):
            return bool(np.isnan(value).any())
        everything = self.totals.rows() if average == "samples" else self.totals.labels
        return self.totals.counted(name) < everything

    def get(self, rate: str, average: str | None, announce: bool = True) -> Score:
        name = f"{average or 'label'}_{rate}"
        value = self.totals.value(name) if average else self.totals.per_label(name)
        if not (self._warns and self._skipped(name, average, value)):
            return value
        if announce:
            subject = "F-score" if rate in ("f1", "fbeta") else rate.capitalize()
            message = f"{subject} is ill-defined and being set to 0.0 where it is 0/0."
            warn_undefined(f"{message} Choose a value with `zero_division`.")
        self._with_zeros = self._with_zeros or self._add_up(0)
        return self._with_zeros.value(name) if average else self._with_zeros.per_label(name)

    def support(self) -> NDArray[Any]:
        return np.asarray(_counts(self.totals, ["true_positives", "false_negatives"]).sum(axis=1))


def _counts(totals: Totals, outcomes: Sequence[str]) -> NDArray[Any]:
    counts = np.column_stack([totals.per_label(f"label_{outcome}") for outcome in outcomes])
    return counts.astype(np.int64) if totals.exponent() is None else counts


def _check_choices(average: str | None, pos_label: Any) -> None:
    check_average(average)
    if pos_label not in (None, 1):
        warn("pos_label is ignored for multi-label input")


def _f_measure(beta: float) -> tuple[str, float]:
    """The rate and the beta that give F-beta."""
    if not beta >= 0:
        raise Error(f"beta must be at least 0, not {beta!r}")
    return ("recall", 1.0) if beta == math.inf else ("fbeta", min(beta, 1e100))


def _rate(
    rate: str,
    batch: Batch,
    pos_label: Any,
    average: str | None,
    zero_division: ZeroDivision,
    beta: float = 1.0,
) -> Score:
    _check_choices(average, pos_label)
    return Rates(batch, zero_division, beta).get(rate, average)


def _total_weight(batch: Batch, share: float) -> float:
    """The weight of a share of the rows."""
    if batch.weights is None:
        return float(round(share * batch.rows))
    return share * float(batch.weights.sum())


def hamming_loss(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The share of cells where prediction and truth differ."""
    return add_up(set_batch(y_true, y_pred, sample_weight), families="five").value("hamming_loss")


def accuracy_score(
    y_true: Any, y_pred: Any, *, normalize: bool = True, sample_weight: Any = None
) -> float:
    """The share, or else the number, of rows whose predicted set is exactly right."""
    batch = set_batch(y_true, y_pred, sample_weight)
    share = add_up(batch, families="sets").value("subset_accuracy")
    return share if normalize else _total_weight(batch, share)


def zero_one_loss(
    y_true: Any, y_pred: Any, *, normalize: bool = True, sample_weight: Any = None
) -> float:
    """The share, or else the number, of rows whose predicted set is not exactly right."""
    batch = set_batch(y_true, y_pred, sample_weight)
    share = 1 - add_up(batch, families="sets").value("subset_accuracy")
    return share if normalize else _total_weight(batch, share)


def multilabel_confusion_matrix(
    y_true: Any,
    y_pred: Any,
    *,
    sample_weight: Any = None,
    labels: Any = None,
    samplewise: bool = False,
) -> NDArray[Any]:
    """[[TN, FP], [FN, TP]] for each label, or for each row."""
    batch = set_batch(y_true, y_pred, sample_weight, labels)
    totals = add_up(batch, families="sets")
    if samplewise:
        columns = slice(None) if labels is None else np.asarray(labels)
        truth, predictions = (matrix("y", y)[:, columns].T for y in (y_true, y_pred))
        totals = add_up(Batch(truth, predictions=predictions), families="sets")
    outcomes = ["true_negatives", "false_positives", "false_negatives", "true_positives"]
    counts = _counts(totals, outcomes)
    if samplewise and batch.weights is not None:
        counts = counts * batch.weights[:, np.newaxis]
    return counts.reshape(-1, 2, 2)


def precision_recall_fscore_support(
    y_true: Any,
    y_pred: Any,
    *,
    beta: float = 1.0,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = None,
    warn_for: Collection[str] = ("precision", "recall", "f-score"),
    sample_weight: Any = None,
    zero_division: ZeroDivision = "warn",
) -> tuple[Score, Score, Score, NDArray[Any] | None]:
    """Precision, recall, F-beta and, without an average, each label's relevant rows."""
    _check_choices(average, pos_label)
    f_measure, beta = _f_measure(beta)
    rates = Rates(set_batch(y_true, y_pred, sample_weight, labels), zero_division, beta)
    return (
        rates.get("precision", average, "precision" in warn_for),
        rates.get("recall", average, "recall" in warn_for),
        rates.get(f_measure, average, "f-score" in warn_for),
        None if average else rates.support(),
    )


def precision_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: ZeroDivision = "warn",
) -> Score:
    """TP / (TP + FP)."""
    batch = set_batch(y_true, y_pred, sample_weight, labels)
    return _rate("precision", batch, pos_label, average, zero_division)


def recall_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: ZeroDivision = "warn",
) -> Score:
    """TP / (TP + FN)."""
    batch = set_batch(y_true, y_pred, sample_weight, labels)
    return _rate("recall", batch, pos_label, average, zero_division)


def f1_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: ZeroDivision = "warn",
) -> Score:
    """The harmonic mean of precision and recall."""
    batch = set_batch(y_true, y_pred, sample_weight, labels)
    return _rate("f1", batch, pos_label, average, zero_division)


def fbeta_score(
    y_true: Any,
    y_pred: Any,
    *,
    beta: float,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: ZeroDivision = "warn",
) -> Score:
    """The harmonic mean of precision and recall, with recall `beta` times as important."""
    rate, beta = _f_measure(beta)
    batch = set_batch(y_true, y_pred, sample_weight, labels)
    return _rate(rate, batch, pos_label, average, zero_division, beta)


def jaccard_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: ZeroDivision = "warn",
) -> Score:
    """TP / (TP + FP + FN)."""
    batch = set_batch(y_true, y_pred, sample_weight, labels)
    return _rate("jaccard", batch, pos_label, average, zero_division)
