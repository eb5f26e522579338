"""The values of an evaluation."""

import functools
import html
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._abi import Status
from ._calls import Error, check, explain, integer
from ._catalog import METRICS
from ._sorted import SortedScores
from ._source import Source
from ._totals import Totals

_NO_VALUE = (Status.UNDEFINED, Status.NOT_PROBABILITIES, Status.MIXED_SCORE_TYPES)

# Each of these costs a pass over the labels, so it is read when it is first asked for.
_OVER_LABELS = ("micro_", "macro_", "weighted_")
_UNREAD = math.nan


def _listing(families: int, options: _abi.Options) -> Iterator[tuple[str, tuple[str, int]]]:
    """The name of each value that these options give, with its metric and cut-off."""
    for name, metric in METRICS.items():
        if not families & _abi.FAMILIES[metric.family]:
            continue
        if metric.argument == "none":
            yield name, (name, 0)
        elif metric.argument == "cutoff":
            for k in options.cutoffs[: options.cutoff_count]:
                yield f"{name.removesuffix('k')}{k}", (name, k)


class Result(Mapping[str, float | None]):
    """Maps each metric's name to its value, or to None where it has none.

    `notes` says why for each None. `rows` and `labels` are counts, and `names` are the labels'
    names where those are known.
    """

    def __init__(
        self,
        totals: Totals,
        names: tuple[str, ...] | None = None,
        exact: SortedScores | None = None,
        families: int | None = None,
    ) -> None:
        options = totals.options()
        self._totals, self._curves = totals, exact or totals
        self.rows, self.labels, self.names = totals.rows(), totals.labels, names
        self._values: dict[str, float | None] = {}
        self._reasons: dict[str, str] = {}
        self._listed = dict(_listing(families or options.families, options))
        for name, (metric, _) in self._listed.items():
            # The first is always read, so that totals which give no value are refused here.
            if self._values and metric.startswith(_OVER_LABELS):
                self._values[name] = _UNREAD
            else:
                self._read(name)

    def _read(self, name: str) -> None:
        metric, at = self._listed[name]
        status, value = self._source(metric).status_and_value(metric, at)
        if status in _NO_VALUE:
            self._reasons[name], self._values[name] = explain(status), None
        elif status != Status.NO_PROPENSITIES:
            check(status)
            self._values[name] = value

    @functools.cached_property
    def notes(self) -> dict[str, str]:
        """Why each value that is None has none."""
        return {name: self._reasons[name] for name in self if self[name] is None}

    def __getstate__(self) -> dict[str, Any]:
        """With every value read, so that no later version reads it another way."""
        return {"notes": self.notes, **vars(self)}

    def _source(self, metric: str) -> Source:
        return self._curves if METRICS[metric].family == "curves" else self._totals

    def __getitem__(self, name: str) -> float | None:
        if name in self._values:
            if self._values[name] is _UNREAD:
                self._read(name)
            return self._values[name]
        metric = METRICS.get(name)
        if metric and metric.argument == "label":
            raise KeyError(f"{name} has a value for each label: use per_label")
        if metric and metric.argument == "none":
            raise KeyError(f"{name} needs {metric.family!r} among the families")
        if METRICS.get(f"{str(name).rpartition('_at_')[0]}_at_k"):
            raise KeyError(f"{name} needs its cut-off in top_k, and propensities if it uses them")
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def per_label(self, name: str) -> NDArray[np.float64]:
        """Each label's "f1", "true_positives" or other `label_` metric; NaN where undefined."""
        metric = METRICS.get(f"label_{name.removeprefix('label_')}")
        if metric is None or metric.argument != "label":
            raise Error(f"{name!r} is not a metric of one label")
        return self._source(metric.name).per_label(metric.name)

    def counted(self, name: str) -> int:
        """How many rows count in a metric; for a macro or weighted average, how many labels."""
        metric, at = self._listed[name]
        return self._source(metric).counted(metric, at)

    def bounds(self, name: str) -> tuple[float, float] | None:
        """The least and the greatest that a value can be. Only binned curves leave a gap."""
        value, (metric, at) = self[name], self._listed[name]
        if value is None:
            return None
        is_exact = self._source(metric) is not self._totals
        return (value, value) if is_exact else self._totals.bounds(metric, at)

    def curve(self, label: int | str | None = None) -> NDArray[np.void]:
        """The ROC and precision-recall curve of a label or of all cells, by falling threshold.

        The fields are threshold, true_positives, false_positives, precision, recall and
        false_positive_rate.
        """
        if label is None:
            return self._curves.curve(_abi.ALL_LABELS)
        if self.names and label in self.names:
            label = self.names.index(label)
        return self._curves.curve(integer("label", label, 0, self.labels - 1))

    def standard_error(self, name: str) -> float | None:
        """The standard error of a mean over rows, under the family "standard-errors"."""
        return self._totals.standard_error(*self._listed[name])

    def _table(self) -> Iterator[tuple[str, str, str]]:
        for name, value in self.items():
            if (bounds := self.bounds(name)) is None:
                yield name, "undefined", self.notes[name]
                continue
            note = f"{METRICS[self._listed[name][0]].direction} is better"
            if bounds[0] < bounds[1]:
                note += f"; binned, from {bounds[0]:.4f} to {bounds[1]:.4f}"
            yield name, f"{value:.4f}", note

    def _caption(self) -> str:
        counts = {"row": self.rows, "label": self.labels}
        return ", ".join(f"{n} {noun}{'s' * (n != 1)}" for noun, n in counts.items())

    def __repr__(self) -> str:
        width = max(map(len, self), default=0)
        lines = (f"{name:<{width}}  {value:>9}  {note}" for name, value, note in self._table())
        return "\n".join([self._caption(), *lines])

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th>{name}</th><td>{value}</td><td>{html.escape(note)}</td></tr>"
            for name, value, note in self._table()
        )
        return f"<table><caption>{self._caption()}</caption>{rows}</table>"
