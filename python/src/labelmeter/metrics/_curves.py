"""The ROC and precision-recall curves, and the areas under them."""

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _abi, _arrays
from .._arrays import Array
from .._batch import Batch, matrix
from .._calls import Error, choose, warn
from .._sorted import SortedScores
from . import _targets
from ._common import Score, add_up, check_average, score_batch, sort, warn_undefined

Curve = tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]

_NO_POSITIVES = "No positive class found in y_true, recall is set to one for all thresholds."


def _over_rows(area: str, exact: SortedScores, average: str | None) -> Score:
    return exact.value(f"{average}_{area}") if average else exact.per_label(f"label_{area}")


def _binary_batch(truth: Array, y_score: Any, sample_weight: Any) -> Batch:
    _targets.check_lengths(truth, y_score, sample_weight)
    return Batch(truth, _targets.score_column(y_score), weights=sample_weight)


def _class_batch(target: Array, classes: Array, y_score: Any, sample_weight: Any) -> Batch:
    _targets.check_lengths(target, y_score, sample_weight)
    scores = matrix("y_score", y_score)
    if scores.shape[1] != len(classes):
        raise Error(f"there are {len(classes)} classes, but {scores.shape[1]} columns in y_score")
    return Batch(_targets.one_hot(target, classes), scores, weights=sample_weight)


def roc_auc_score(
    y_true: Any,
    y_score: Any,
    *,
    average: str | None = "macro",
    sample_weight: Any = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    labels: Any = None,
) -> Score:
    """The share of relevant-irrelevant pairs in the right order, with a tie as half."""
    check_average(average)
    choose("multi_class", multi_class, dict.fromkeys(("raise", "ovr", "ovo"), 0))
    if max_fpr is not None and not 0 < max_fpr <= 1:
        raise Error(f"max_fpr must be above 0 and at most 1, not {max_fpr!r}")
    max_fpr = None if max_fpr == 1 else max_fpr
    target = _targets.classes_of("y_true", y_true)
    if target is None:
        return _roc_auc(score_batch(y_true, y_score, sample_weight), average, max_fpr)
    classes, shape = _targets.present(target), np.shape(y_score)
    if len(classes) <= 2 and (len(shape) < 2 or shape[1] <= 2):
        truth = np.isin(target, classes[-1:]).reshape(-1, 1)
        return _roc_auc(_binary_batch(truth, y_score, sample_weight), "macro", max_fpr)

    if max_fpr is not None:
        raise Error("max_fpr is not for multiclass targets")
    if multi_class == "raise":
        raise Error("multi_class must be in ('ovo', 'ovr')")
    if average == "samples":
        raise Error("average must not be 'samples' for multiclass targets")
    if labels is not None:
        stated = np.asarray(labels)
        if not np.array_equal(_targets.present(stated, classes), stated):
            raise Error("labels must be in order, each once, and have every class of y_true")
        classes = stated
    batch = _class_batch(target, classes, y_score, sample_weight)
    scores = _arrays.widened(_arrays.numbers("y_score", y_score))
    if not np.allclose(1, scores.sum(axis=1)):
        raise Error("for multiclass targets, y_score must be probabilities that sum to 1")
    if multi_class == "ovr":
        return _roc_auc(batch, average, None)
    if sample_weight is not None or average not in ("macro", "weighted"):
        raise Error("multi_class='ovo' takes no sample_weight, and a macro or weighted average")
    return _one_versus_one(target, classes, scores, average == "weighted")


def _one_versus_one(target: Array, classes: Array, scores: Array, weighted: bool) -> float:
    """The mean over pairs of classes of the macro area on their rows alone."""
    areas, sizes = [], []
    for pair in itertools.combinations(np.flatnonzero(np.isin(classes, target)), 2):
        truth = target[:, np.newaxis] == classes[list(pair)]
        rows = truth.any(axis=1)
        areas.append(sort(Batch(truth[rows], scores[np.ix_(rows, pair)])).value("macro_roc_auc"))
        sizes.append(rows.sum())
    return float(np.average(areas, weights=sizes if weighted else None))


def _roc_auc(batch: Batch, average: str | None, max_fpr: float | None) -> Score:
    area: Score
    if max_fpr is not None:
        area = _partial_area(batch, average, max_fpr)
        lacks_class = bool(np.isnan(area).any())
    elif average == "samples":
        totals = add_up(batch, families="ranking")
        lacks_class = totals.counted("samples_roc_auc") < totals.rows()
        area = math.nan if lacks_class else totals.value("samples_roc_auc")
    else:
        exact = sort(batch)
        area = _over_rows("roc_auc", exact, average)
        # An absent label weighs nothing, but is worth a warning unless all are absent.
        hides_it = average == "weighted" and exact.value("weighted_ap") > 0
        lacks_class = bool(np.isnan(exact.value("macro_roc_auc") if hides_it else area).any())
    if lacks_class:
        warn_undefined("Only one class is present in y_true. ROC AUC is not defined in that case.")
    return area


def _partial_area(batch: Batch, average: str | None, max_fpr: float) -> Score:
    if average == "samples":
        raise Error("max_fpr is not supported with average='samples'")
    exact = sort(batch)
    if average == "micro":
        return exact.partial_roc_auc(_abi.ALL_LABELS, max_fpr)
    areas = np.array([exact.partial_roc_auc(label, max_fpr) for label in range(batch.labels)])
    if average != "weighted":
        return float(areas.mean()) if average else areas
    support = np.array([exact.curve(label)["true_positives"][-1] for label in range(batch.labels)])
    occurs = support > 0
    return float(np.average(areas[occurs], weights=support[occurs])) if occurs.any() else 0.0


def average_precision_score(
    y_true: Any,
    y_score: Any,
    *,
    average: str | None = "macro",
    pos_label: Any = 1,
    sample_weight: Any = None,
) -> Score:
    """The precision at each threshold, weighted by the recall gained there."""
    check_average(average)
    target = _targets.classes_of("y_true", y_true)
    if target is not None and len(classes := _targets.present(target)) <= 2:
        _targets.check_pos_label(pos_label, classes)
        batch = _binary_batch(_targets.positives(target, pos_label), y_score, sample_weight)
        average = "macro"
    elif pos_label != 1:
        raise Error("pos_label must be 1 for multi-label and multiclass targets")
    elif target is None:
        batch = score_batch(y_true, y_score, sample_weight)
    else:
        batch = _class_batch(target, classes, y_score, sample_weight)
    if average == "samples":
        return _mean_over_rows(batch)
    exact = sort(batch)
    # Under this convention a label's area is 0 just where it has no positives.
    if not np.all(exact.value("micro_ap") if average == "micro" else exact.per_label("label_ap")):
        warn(_NO_POSITIVES)
    return _over_rows("ap", exact, average)


def _mean_over_rows(batch: Batch) -> float:
    totals = add_up(batch, families="five", convention="default")
    precision, counted = totals.value("average_precision"), totals.counted("average_precision")
    if counted == totals.rows():
        return precision
    warn(_NO_POSITIVES)
    if not counted:
        return 0.0
    # The rows that were left out for being empty count as 0. The truth's recall of itself is
    # the share of the others.
    itself = Batch(batch.truth, predictions=batch.truth, weights=batch.weights)
    return precision * add_up(itself, families="sets").value("samples_recall")


def _points(y_true: Any, y_score: Any, pos_label: Any, sample_weight: Any) -> NDArray[np.void]:
    """By falling threshold."""
    target = _targets.classes_of("y_true", y_true)
    if target is None:
        raise Error("a curve is of one label: pass one column of y_true and of y_score")
    # Thresholds are in the scores' own units, so no type may pass for quantised.
    scores = _targets.score_column(y_score)
    scores = (
        scores.astype(np.float32) if scores.dtype.kind in "iu" and scores.itemsize <= 2 else scores
    )
    batch = _binary_batch(_targets.positives(target, pos_label), scores, sample_weight)
    return sort(batch).curve(0)


def _with_ends(points: NDArray[np.void], keeps_inner: Any) -> NDArray[np.void]:
    return points[np.concatenate([[True], keeps_inner, [True]])] if len(points) > 2 else points


def roc_curve(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    sample_weight: Any = None,
    drop_intermediate: bool = True,
) -> Curve:
    """The false and true positive rates of one label, and their falling thresholds."""
    points = _points(y_true, y_score, pos_label, sample_weight)
    if drop_intermediate:
        bends = [np.diff(points[count], 2) for count in ("false_positives", "true_positives")]
        points = _with_ends(points, np.logical_or(*bends))
    rates = []
    for field, lacking in (("false_positive_rate", "negative"), ("recall", "positive")):
        if is_undefined := np.isnan(points[field][-1]):
            warn_undefined(f"No {lacking} samples in y_true, so that rate is meaningless")
        rates.append(np.append(math.nan if is_undefined else 0.0, points[field]))
    return rates[0], rates[1], np.append(math.inf, points["threshold"])


def precision_recall_curve(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    sample_weight: Any = None,
    drop_intermediate: bool = False,
) -> Curve:
    """The precision and recall of one label at each rising threshold, and past the last."""
    points = _points(y_true, y_score, pos_label, sample_weight)
    if drop_intermediate:
        gains = np.diff(points["true_positives"])
        points = _with_ends(points, np.logical_or(gains[:-1], gains[1:]))
    points = points[::-1]
    if np.isnan(points["recall"][0]):
        warn(_NO_POSITIVES)
    recall = np.nan_to_num(points["recall"], nan=1.0)
    return np.append(points["precision"], 1.0), np.append(recall, 0.0), points["threshold"].copy()
