"""The classification report, laid out as scikit-learn's is."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._calls import Error, integer, warn
from ._common import AVERAGES
from ._sets import Rates, ZeroDivision, set_batch

_HEADINGS = ("precision", "recall", "f1-score", "support")
_RATES = ("precision", "recall", "f1")

Line = tuple[str, Sequence[Any]]


def _text(by_label: list[Line], averages: list[Line], digits: int) -> str:
    width = max(digits, *(len(name) for name, _ in by_label + averages))

    def line(name: str, cells: Sequence[Any]) -> str:
        return f"{name:>{width}} " + "".join(f" {cell:>9}" for cell in cells) + "\n"

    def block(lines: list[Line]) -> str:
        return "".join(
            line(name, [*("" if rate is None else f"{rate:.{digits}f}" for rate in rates), support])
            for name, (*rates, support) in lines
        )

    return "\n".join([line("", _HEADINGS), block(by_label), block(averages)])


def classification_report(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    target_names: Any = None,
    sample_weight: Any = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: ZeroDivision = "warn",
) -> str | dict[str, Any]:
    """Each label's precision, recall, F1 and support, and their averages."""
    digits = integer("digits", digits, 0, 1000)
    batch = set_batch(y_true, y_pred, sample_weight, labels)
    if target_names is None:
        own = range(batch.labels) if batch.classes is None else batch.classes
        target_names = own if labels is None else labels
    elif len(target_names) != batch.labels:
        message = f"there are {batch.labels} labels, but {len(target_names)} target_names"
        if labels is None:
            raise Error(message)
        warn(message)

    rates = Rates(batch, zero_division)
    support = rates.support()
    columns = [np.asarray(rates.get(rate, None)) for rate in _RATES]
    by_label: list[Line] = [
        (str(name), cells) for name, *cells in zip(target_names, *columns, support, strict=False)
    ]
    averages: list[Line] = [
        (f"{average} avg", [*(rates.get(rate, average) for rate in _RATES), support.sum()])
        for average in filter(None, AVERAGES)
        if average != "samples" or batch.classes is None
    ]
    # With every class, the micro averages are all the accuracy.
    if batch.classes is not None and (labels is None or np.isin(batch.classes, labels).all()):
        averages[0] = "accuracy", [None, None, *averages[0][1][2:]]
    if output_dict:
        return {
            name: cells[2]
            if cells[0] is None
            else dict(zip(_HEADINGS, map(float, cells), strict=True))
            for name, cells in by_label + averages
        }
    return _text(by_label, averages, digits)
