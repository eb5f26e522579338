"""The one place that pairs the inputs' labels and rows: by name where both have names."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from . import _arrays, _frames, _listed
from ._batch import Batch, matrix
from ._calls import Error, choose, warn
from ._names import Names, finder, order
from ._options import Options, settled

UnknownLabels = Literal["error", "ignore", "count"]

_PER_LABEL: tuple[Literal["threshold", "propensities"], ...] = ("threshold", "propensities")

# The inputs that put each row into a group, and all that have one value for each row.
_GROUPINGS = ("by", "clusters")
_VECTORS = ("weights", *_GROUPINGS)

# Logits show at once, so only this many scores are looked at.
_SAMPLED_SCORES = 4096


@dataclass(frozen=True)
class Inputs:
    """`truth`, `scores`, `predictions` and the vectors, as far as given, and the labels' names."""

    given: dict[str, Any]
    names: Names | None

    def batch(self, missing_truth: bool, ignore_index: float | None = None) -> Batch:
        given = {name: value for name, value in self.given.items() if name not in _GROUPINGS}
        batch = Batch(**given, missing_truth=missing_truth, ignore_index=ignore_index)
        if self.names and len(self.names) != batch.labels:
            raise Error(
                f"the batch has {batch.labels} labels, and there are {len(self.names)} names"
            )
        return batch


def stated_names(labels: Iterable[Any] | None) -> Names | None:
    if isinstance(labels, str) or not isinstance(labels, Iterable | None):
        raise Error(f"labels must list the labels' names, not {labels!r}")
    return None if labels is None else tuple(map(str, labels))


def align(
    given: Mapping[str, Any],
    labels: Names | None = None,
    unknown_labels: UnknownLabels | None = None,
    *,
    picks: bool = False,
) -> Inputs:
    """With `picks`, `labels` may be only some of a frame's columns."""
    if unknown_labels is not None:
        choose("unknown_labels", unknown_labels, dict.fromkeys(("error", "ignore", "count"), 0))
    inputs = in_one_row_order(given)
    inputs.setdefault("truth", None)
    matrices = [name for name in inputs if name not in _VECTORS]
    columns = {name: own for name in matrices if (own := _frames.column_names(inputs[name]))}
    picks = picks and bool(labels)
    names = labels or next(iter(columns.values()), None)
    for name, own in columns.items():
        if names and own != names:
            inputs[name] = _frames.with_columns(inputs[name], order(name, own, names, picks))
    found = {name: _listed.listed_rows(inputs[name], labels) for name in matrices}
    if lists := {name: rows for name, rows in found.items() if rows is not None}:
        return _with_lists(Inputs(inputs, names), lists, unknown_labels)
    return Inputs(inputs, names)


def in_one_row_order(given: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are not None, with every pandas index in the order of the first."""
    inputs = {name: value for name, value in given.items() if value is not None}
    indexes = [(name, _frames.row_index(value)) for name, value in inputs.items()]
    indexes = [(name, index) for name, index in indexes if index is not None]
    for name, index in indexes[1:]:
        first, wanted = indexes[0]
        if index.equals(wanted):
            continue
        for owner, own, other in ((first, wanted, index), (name, index, wanted)):
            if not own.is_unique:
                reason = f"the index of {owner} repeats {own[own.duplicated()][0]!r}"
                raise Error(f"{reason}, and {first} and {name} are in different orders")
            if (alone := ~own.isin(other)).any():
                reason = f"of {first} and {name}, only {owner} has {own[alone][0]!r} in its index"
                raise Error(f"{reason}: select the rows that both have", int(alone.argmax()))
        inputs[name] = inputs[name].iloc[index.get_indexer(wanted)]
    return inputs


def _with_lists(
    inputs: Inputs, lists: Mapping[str, _listed.Rows], unknown_labels: UnknownLabels | None
) -> Inputs:
    given, names = dict(inputs.given), inputs.names
    others = [name for name in given if name not in (*lists, *_VECTORS)]
    if names is None and others:
        reason = f"{next(iter(lists))} lists labels by name, and {others[0]} has no names"
        raise Error(f"{reason}: pass them in its order as labels")
    names = names or _names_that_occur(lists, unknown_labels)
    known = names
    if unknown_labels == "count":
        find = finder(known)
        predicted = (_listed.names_in(name, lists[name]) for name in lists if name != "truth")
        words = {word for some in predicted for word in some}
        names += tuple(sorted(word for word in words if find(word) is None))
    if added := len(names) - len(known):
        if "scores" in others:
            raise Error('unknown_labels="count" needs scores by name, or no scores')
        given.update({name: _widened(matrix(name, given[name]), added) for name in others})
    for name, rows in lists.items():
        own = known if name == "truth" else names
        cells = _listed.matrix(name, rows, own, unknown_labels == "ignore")
        given[name] = _widened(cells, len(names) - len(own))
    return Inputs(given, names)


def _names_that_occur(
    lists: Mapping[str, _listed.Rows], unknown_labels: UnknownLabels | None
) -> Names:
    """With a rule for unknown ones, only the truth's."""
    true = _listed.names_in("truth", lists["truth"])
    find = finder(tuple(true))
    others = (_listed.names_in(name, rows) for name, rows in lists.items() if name != "truth")
    words = {word for some in others for word in some}
    new = set() if unknown_labels else {word for word in words if find(word) is None}
    if true and new and new == words:
        raise Error(f"the truth has no label like {min(new)!r}: if that is so, pass all as labels")
    if (true | new) <= {"0", "1"}:
        raise Error("the rows hold text, and name no labels: pass numbers, or labels")
    return tuple(sorted(true | new))


def _widened(cells: Any, columns: int) -> Any:
    """With so many more labels that no row has."""
    if not columns:
        return cells
    if isinstance(cells, np.ndarray):
        return np.pad(_arrays.widened(cells), ((0, 0), (0, columns)))
    shape = cells.shape[0], cells.shape[1] + columns
    return replace(_arrays.Csr.of(cells), shape=shape)


def by_label(options: Options, names: Names | None) -> tuple[Options, Names | None]:
    """Puts values that are given by name in the labels' order. Without `names`, theirs count."""
    options = settled(options)
    for option in _PER_LABEL:
        value: Any = options.get(option)
        if not isinstance(value, Mapping) and _frames.row_index(value) is None:
            continue
        own, values = tuple(map(str, value.keys())), [number for _, number in value.items()]
        counting = tuple(map(str, range(len(own))))
        if set(own) == set(counting) and set(names or ()) != set(own):
            options[option] = [values[place] for place in order(option, own, counting)]
            continue
        if names is None and isinstance(value, Mapping):
            raise Error(f"{option} is given by name, and the labels have no names: pass labels")
        names = names or own
        options[option] = [values[place] for place in order(option, own, names)]
    return options, names


def warn_of_bits(batch: Batch, scale: float | None) -> None:
    """Quantised scores of only 0 and 1 are all near one probability, and were meant as a set."""
    cells = batch.views["scores"].arrays[-1] if "scores" in batch.views else np.empty(0)
    if scale or cells.dtype.kind not in "iu" or not cells.size:
        return
    # Real scores show in the first row, which spares them a pass.
    if all(part.min() >= 0 and part.max() <= 1 for part in (cells[:1], cells)) and cells.any():
        reason = f"scores of {cells.dtype} are quantised, and these are all 0 or 1"
        warn(f"{reason}: pass predicted sets as predictions=")


def warn_of_logits(batch: Batch) -> None:
    """For a batch that meets the default threshold."""
    if "scores" not in batch.views or "predictions" in batch.views:
        return
    cells = batch.views["scores"].arrays[-1]
    sample = _arrays.widened(cells[: 1 + _SAMPLED_SCORES // max(1, cells.shape[1])])
    # fastText's probabilities reach 1.00001.
    if sample.dtype.kind == "f" and (sample.min(initial=0) < 0 or sample.max(initial=0) > 1.001):
        reason = "some scores lie outside 0 to 1, and the threshold is 0.5"
        warn(f"{reason}: pass logits=True for logits, or a threshold")
