"""Metrics of predicted sets."""

import math
from collections.abc import Collection, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .._arrays import Array
from .._batch import Batch
from .._calls import Error, warn
from .._totals import Totals
from . import _targets
from ._common import Score, add_up, check_average, warn_undefined

ZeroDivision = Literal["warn"] | float


def _columns(labels: Any, count: int) -> NDArray[np.intp]:
    columns = np.asarray(labels)
    if columns.ndim != 1 or not columns.size or columns.dtype.kind not in "iu":
        raise Error("labels must list the indices of some columns")
    if columns.min() < 0 or columns.max() >= count:
        raise Error(f"all labels must be in [0, {count})")
    return columns.astype(np.intp)


class SetBatch(Batch):
    """Truth and predictions. Of a binary or multiclass target, each class is a label."""

    classes: Array | None = None
    """Those that occur, if each row has one."""


def set_batch(y_true: Any, y_pred: Any, sample_weight: Any, labels: Any = None) -> SetBatch:
    _targets.check_lengths(y_true, y_pred, sample_weight)
    true, predicted = _targets.classes_of("y_true", y_true), _targets.classes_of("y_pred", y_pred)
    if true is not None and predicted is not None:
        classes = _targets.present(true, predicted)
        if not classes.size:
            raise Error("there must be a row")
        chosen = classes if labels is None else np.asarray(labels)
        both = _targets.one_hot(true, chosen), _targets.one_hot(predicted, chosen)
        batch = SetBatch(both[0], predictions=both[1], weights=sample_weight)
        batch.classes = classes
        return batch
    if true is not None or predicted is not None:
        raise Error("y_true and y_pred must both be matrices of 0 and 1, or both be classes")
    truth, predictions = (
        _targets.indicators("y_true", y_true),
        _targets.indicators("y_pred", y_pred),
    )
    if labels is None or truth.shape != predictions.shape:
        return SetBatch(truth, predictions=predictions, weights=sample_weight)
    columns = _columns(labels, truth.shape[1])
    # A fault is reported by its place in the whole input.
    add_up(Batch(truth, predictions=predictions), families="sets")
    return SetBatch(truth[:, columns], predictions=predictions[:, columns], weights=sample_weight)


def _averaged(
    y_true: Any, y_pred: Any, sample_weight: Any, labels: Any, pos_label: Any, average: str | None
) -> tuple[Batch, str | None]:
    """The labels that `average` covers, and the average over them that gives its value."""
    batch = set_batch(y_true, y_pred, sample_weight, None if average == "binary" else labels)
    if average == "binary" and batch.classes is not None and len(batch.classes) <= 2:
        _targets.check_pos_label(pos_label, batch.classes)
        if pos_label in batch.classes.tolist():
            return set_batch(y_true, y_pred, sample_weight, [pos_label]), "micro"
        nothing = np.zeros((batch.rows, 1), np.uint8)
        return Batch(nothing, predictions=nothing, weights=sample_weight), "micro"
    check_average(average)
    if average == "samples" and batch.classes is not None:
        raise Error("average='samples' is for multi-label targets: use accuracy_score")
    if pos_label not in (None, 1):
        warn("pos_label is ignored unless average is 'binary'")
    return batch, average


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


def _f_measure(beta: float) -> tuple[str, float]:
    """The rate and the beta that give F-beta."""
    if not beta >= 0:
        raise Error(f"beta must be at least 0, not {beta!r}")
    return ("recall", 1.0) if beta == math.inf else ("fbeta", min(beta, 1e100))


def _total_weight(batch: Batch, share: float) -> float:
    """The weight of a share of the rows."""
    if batch.weights is None:
        return float(round(share * batch.rows))
    return share * float(batch.weights.sum())


def hamming_loss(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The share of cells where prediction and truth differ."""
    batch = set_batch(y_true, y_pred, sample_weight)
    if batch.classes is not None:
        # A row has one class, so it is one cell, right or wrong.
        wrong = np.not_equal(np.ravel(y_true), np.ravel(y_pred)).reshape(-1, 1)
        batch = SetBatch(wrong, predictions=np.zeros_like(wrong), weights=sample_weight)
    return add_up(batch, families="five").value("hamming_loss")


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
    if samplewise and batch.classes is not None:
        raise Error("samplewise is for multi-label targets")
    if samplewise:
        columns = slice(None) if labels is None else np.asarray(labels)
        truth, predictions = (_targets.indicators("y", y)[:, columns].T for y in (y_true, y_pred))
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
    batch, average = _averaged(y_true, y_pred, sample_weight, labels, pos_label, average)
    f_measure, beta = _f_measure(beta)
    rates = Rates(batch, zero_division, beta)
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
    batch, average = _averaged(y_true, y_pred, sample_weight, labels, pos_label, average)
    return Rates(batch, zero_division).get("precision", average)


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
    batch, average = _averaged(y_true, y_pred, sample_weight, labels, pos_label, average)
    return Rates(batch, zero_division).get("recall", average)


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
    batch, average = _averaged(y_true, y_pred, sample_weight, labels, pos_label, average)
    return Rates(batch, zero_division).get("f1", average)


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
    batch, average = _averaged(y_true, y_pred, sample_weight, labels, pos_label, average)
    return Rates(batch, zero_division, beta).get(rate, average)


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
    batch, average = _averaged(y_true, y_pred, sample_weight, labels, pos_label, average)
    return Rates(batch, zero_division).get("jaccard", average)
