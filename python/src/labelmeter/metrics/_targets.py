"""scikit-learn's kinds of target. A binary or multiclass one becomes a column for each class.

The commonest refusals begin with scikit-learn's words, which programs match.
"""

from typing import Any

import numpy as np

from .. import _arrays
from .._arrays import Array, Csr
from .._batch import matrix
from .._calls import Error


def classes_of(name: str, value: Any) -> Array | None:
    """Each row's class, or None for a matrix with several columns."""
    shape = value.shape if hasattr(value, "shape") else _shape(value)
    if _arrays.is_sparse(value) or not (len(shape) == 1 or shape[1:] == (1,)):
        return None
    given = np.asarray(value).ravel()
    if given.dtype.kind in "US" or (given.dtype == object and all(map(_is_text, given))):
        return given.astype(str)
    classes = _arrays.widened(_arrays.numbers(name, value)).ravel()
    if classes.dtype.kind == "f":
        if np.isnan(classes).any():
            raise Error(f"Input {name} contains NaN")
        if np.isinf(classes).any():
            raise Error(f"Input {name} contains infinity or a value too large")
        if (classes != classes.round()).any():
            raise Error(f"{name} must hold classes, and not continuous values")
    return classes


def _is_text(cell: Any) -> bool:
    return isinstance(cell, str)


def _shape(value: Any) -> tuple[int, ...]:
    """Of nested lists, as far as their first row shows it."""
    if not isinstance(value, list | tuple):
        return tuple(np.shape(value))
    return (len(value), *np.shape(value[0])) if value else (0,)


def indicators(name: str, value: Any) -> Any:
    """A matrix of 0 and 1, which may be given as -1 and 1."""
    cells = matrix(name, value)
    if not isinstance(cells, np.ndarray) or cells.dtype.kind not in "if" or not cells.size:
        return cells
    # A 0 in the first row settles it, which spares the usual matrix a pass.
    is_signed = all((np.abs(part) == 1).all() for part in (cells[0], cells))
    return cells == 1 if is_signed else cells


def present(*targets: Array) -> Array:
    """The sorted classes that occur."""
    if len({target.dtype.kind == "U" for target in targets if target.size}) > 1:
        raise Error("Mix of label input types (string and number)")
    return np.unique(np.concatenate(targets))


def one_hot(target: Array, classes: Array) -> Csr:
    """A row of a class that is not among `classes` is empty."""
    if classes.ndim != 1 or not classes.size or len(present(classes)) < len(classes):
        raise Error("labels must list some classes, each once")
    present(target[:1], classes)
    by_value = np.argsort(classes)
    places = by_value[np.searchsorted(classes, target, sorter=by_value).clip(max=len(classes) - 1)]
    found = classes[places] == target
    offsets = np.concatenate([[0], np.cumsum(found)])
    return Csr((len(target), len(classes)), offsets, places[found], np.ones(offsets[-1], np.uint8))


def positives(target: Array, pos_label: Any) -> Array:
    """One column that says which rows have the class `pos_label`. None stands for 1 of 0 and 1."""
    classes = present(target).tolist()
    if pos_label is None and not (set(classes) <= {0, 1} or set(classes) <= {-1, 1}):
        raise Error(f"y_true has the classes {classes[:5]}: say with pos_label which is positive")
    return np.asarray(target == (1 if pos_label is None else pos_label)).reshape(-1, 1)


def check_pos_label(pos_label: Any, classes: Array) -> None:
    if len(classes) > 1 and pos_label not in classes.tolist():
        raise Error(f"pos_label={pos_label} is not a valid label. It should be one of {classes}")


def score_column(y_score: Any) -> Array:
    scores = _arrays.numbers("y_score", y_score)
    if not (scores.ndim == 1 or scores.shape[1:] == (1,)):
        raise Error(f"y_score must have one number for each row, not the shape {scores.shape}")
    return scores.reshape(-1, 1)


def check_lengths(*inputs: Any) -> None:
    """Of the targets and the weights, where those are given."""
    given = (value for value in inputs if value is not None)
    shapes = [value.shape if hasattr(value, "shape") else _shape(value) for value in given]
    lengths = [shape[0] for shape in shapes if shape]
    if len(set(lengths)) > 1:
        raise Error(f"Found input variables with inconsistent numbers of samples: {lengths}")
