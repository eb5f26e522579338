"""Rows that list their labels by name: `[["cat"], ["dog", "owl"]]` or `[{"cat": 0.9}]`."""

from collections.abc import Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import Any

import numpy as np

from . import _arrays, _frames
from ._arrays import Array, Csr
from ._calls import Error
from ._names import Names, finder

Rows = Sequence[Any]

_ROW = (list, tuple, AbstractSet, Mapping, np.ndarray)


def listed_rows(value: Any, labels: Names | None) -> Rows | None:
    """The rows of `value` if they list labels, and None if it is a matrix.

    Lists of numbers are a matrix unless `labels` are given and they cannot be one.
    """
    series = _frames.wrapped(value)
    if series is not None and not _frames.is_frame(series):
        value = series.to_numpy()
    if isinstance(value, np.ndarray):
        if value.ndim != 1 or value.dtype != object:
            return None
    elif not isinstance(value, list | tuple):
        return None
    rows: Any = value
    if not len(rows) or not all(isinstance(row, _ROW) for row in rows):
        return None
    first = next((row for row in rows if getattr(row, "ndim", 1) == 1 and len(row)), None)
    if first is None:
        return rows if all(getattr(row, "ndim", 1) == 1 for row in rows) else None
    if isinstance(first, AbstractSet | Mapping) or isinstance(first[0], str | Mapping):
        return list(rows)
    are_integers = isinstance(first[0], int | np.integer) and not isinstance(first[0], bool)
    return list(rows) if labels and are_integers and _are_indices(rows, len(labels)) else None


def _are_indices(rows: Rows, labels: int) -> bool:
    """Whether rows of integers cannot be a matrix of 0 and 1, not even one of the wrong width."""
    widths = set(map(len, rows))
    if widths == {labels} or any(len(set(row)) < len(row) for row in rows):
        return False
    return widths != {2} or any(max(row) > 1 for row in rows)


def _items(name: str, row: Any, at: int) -> list[tuple[Any, Any]]:
    """Each label of a row, with its value if it has one."""
    if isinstance(row, Mapping):
        return list(row.items())
    # As Hugging Face's pipelines give them.
    items = [
        (item.get("label"), item.get("score")) if isinstance(item, Mapping) else (item, None)
        for item in row
    ]
    for word, _ in items:
        if not isinstance(word, str | int | np.integer) or isinstance(word, bool):
            raise Error(f"{name} must list names or indices, not {word!r}", at)
    return items


def names_in(name: str, rows: Rows) -> set[str]:
    return {str(word) for at, row in enumerate(rows) for word, _ in _items(name, row, at)}


def matrix(name: str, rows: Rows, labels: Names, ignores_unknown: bool) -> Csr | Array:
    """Scores are dense if every row has them all."""
    find, offsets = finder(labels), [0]
    by_index = not any(label.isdecimal() for label in labels)
    indices: list[int] = []
    values: list[Any] = []
    for at, row in enumerate(rows):
        entries: dict[int, Any] = {}
        for word, value in _items(name, row, at):
            is_index = by_index and not isinstance(word, str)
            label = (word if word in range(len(labels)) else None) if is_index else find(str(word))
            if label is None and (is_index or not ignores_unknown):
                advice = "" if is_index else ": see unknown_labels"
                raise Error(f"{name} lists {word!r}, which is no label{advice}", at)
            if value is None and name == "scores":
                raise Error(f"{word!r} has no score: pass labels alone as predictions", at)
            value = 1 if value is None else value
            if label is not None and entries.setdefault(label, value) not in (value,):
                raise Error(f"{name} gives {word!r} two values", at)
        indices += (listed := sorted(entries))
        values += map(entries.get, listed)
        offsets.append(len(indices))
    shape, data = (len(rows), len(labels)), _arrays.numbers(name, values)
    if name == "scores" and len(indices) == shape[0] * shape[1]:
        return data.reshape(shape)
    return Csr(shape, np.array(offsets), np.array(indices, np.int64), data)
