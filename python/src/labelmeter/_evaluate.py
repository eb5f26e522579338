"""What takes all the rows in one call."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi, _arrays
from ._align import UnknownLabels, align, by_label, stated_names, warn_of_bits
from ._calls import Error, check, choose, integer
from ._options import Options, pack_for
from ._result import Result
from ._sorted import SortedScores
from ._totals import Totals


def evaluate(
    truth: Any,
    scores: Any = None,
    *,
    predictions: Any = None,
    weights: Any = None,
    labels: Iterable[Any] | None = None,
    unknown_labels: UnknownLabels | None = None,
    **options: Unpack[Options],
) -> Result:
    """Evaluates scores, predicted sets or both against the truth.

    Each has a row for each example and a column for each label, as an array, nested lists, a
    data frame, a SciPy sparse matrix or a CPU tensor. `truth` and `predictions` hold 0 and 1,
    or each row's labels by name. `weights` has a number for each row.

    Columns and pandas indexes are aligned by name. `labels` names the columns of arrays, and picks
    those of frames. A listed name that is no label is an "error", or `unknown_labels` may "ignore"
    it or "count" it as a label that is never relevant. `Options` lists the other keywords.

    >>> evaluate([[1, 0, 0], [0, 1, 1]], [[0.9, 0.2, 0.6], [0.4, 0.8, 0.3]])["coverage"]
    1.0
    """
    given = {"truth": truth, "scores": scores, "predictions": predictions, "weights": weights}
    inputs = align(given, stated_names(labels), unknown_labels, picks=True)
    options, names = by_label(options, inputs.names)
    batch = inputs.batch(bool(options.get("missing_truth")))
    warn_of_bits(batch, options.get("scale"))
    struct, curves = pack_for(batch, options), _abi.FAMILIES["curves"]
    families, exact = struct.families, None
    if families & curves and options.get("bins") is None and scores is not None:
        exact = SortedScores(batch, struct)
        struct.families &= ~curves
        # An evaluator, which counts the rows, must have some metrics.
        if struct.families in (0, _abi.FAMILIES["standard-errors"]):
            struct.families |= _abi.FAMILIES["five"]
    return Result(Totals.of(batch, struct), names, exact, families)


class ChosenThreshold(NamedTuple):
    """Chosen thresholds and what they achieve: two numbers, or two arrays over the labels."""

    threshold: float | NDArray[np.float64]
    value: float | NDArray[np.float64]


def choose_threshold(
    truth: Any,
    scores: Any,
    *,
    goal: str = "f1",
    per_label: bool = False,
    weights: Any = None,
    labels: Iterable[Any] | None = None,
    unknown_labels: UnknownLabels | None = None,
    **options: Unpack[Options],
) -> ChosenThreshold:
    """The `threshold` that serves `goal` best, over all cells together or for each label.

    With "f1" or "fbeta", the value is that measure, as `evaluate` then reports it, or NaN. With
    "cardinality", as many cells are predicted as are relevant, and it is their number per row.
    Infinity predicts nothing.
    """
    goal_id = choose("goal", goal, _abi.GOALS)
    given = {"truth": truth, "scores": scores, "weights": weights}
    inputs = align(given, stated_names(labels), unknown_labels, picks=True)
    options, _ = by_label(options, inputs.names)
    batch = inputs.batch(bool(options.get("missing_truth")))
    exact = SortedScores(batch, pack_for(batch, options))
    if not per_label:
        return ChosenThreshold(*exact.choose(goal_id, _abi.ALL_LABELS))
    choices = [exact.choose(goal_id, label) for label in range(batch.labels)]
    return ChosenThreshold(*map(np.array, zip(*choices, strict=True)))


def estimate_propensities(
    counts: ArrayLike, rows: int, *, a: float = 0.55, b: float = 1.5
) -> NDArray[np.float64]:
    """Each label's propensity, from how many of `rows` training rows have it.

    The model and the defaults of `a` and `b` are those of Jain, Prabhu and Varma (2016).
    """
    rows = integer("rows", rows, 3, 2**53)
    given = _arrays.widened(_arrays.numbers("counts", counts))
    # A sparse matrix's sum(axis=0) is one row.
    if given.ndim == 2 and len(given) == 1:
        given = given[0]
    given = _arrays.vector("counts", given, given.size)
    faulty = ~((given >= 0) & (given <= rows) & (given == np.floor(given)))
    if faulty.any():
        raise Error("a count must be a whole number from 0 to rows", label=int(faulty.argmax()))
    whole, out = given.astype(np.uint64), np.empty(len(given))
    check(_abi.estimate_propensities(whole.ctypes.data, len(whole), rows, a, b, out.ctypes.data))
    return out
