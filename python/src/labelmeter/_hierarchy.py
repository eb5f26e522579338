"""Which labels lie above which, and the metrics that follow from that."""

import ctypes
import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from ctypes import byref
from typing import Any

import numpy as np

from . import _abi
from ._arrays import Array
from ._batch import Batch
from ._calls import Error, ask, check, is_defined, memory, no_fault, warn
from ._catalog import HIERARCHICAL
from ._names import Names

Links = Mapping[Any, Any] | Iterable[tuple[Any, Any]]


def _pairs(links: Links) -> Iterator[tuple[Any, Any]]:
    link: Any
    for link in links.items() if isinstance(links, Mapping) else links:
        if isinstance(link, str) or not isinstance(link, Collection) or len(link) != 2:
            raise Error(f"hierarchy must have pairs of a child and a parent, not {link!r}")
        child, parents = link
        are_several = np.iterable(parents) and not isinstance(parents, str)
        yield from ((child, parent) for parent in (parents if are_several else [parents]))


class Hierarchy:
    """A label is given by its name, or by its index where the labels have none."""

    def __init__(self, links: Links, labels: int, names: Names | None) -> None:
        self._nodes = list(names or map(str, range(labels)))
        numbers = {name: number for number, name in enumerate(self._nodes)}

        def number(node: Any) -> int:
            if numbers.setdefault(str(node), len(self._nodes)) == len(self._nodes):
                self._nodes.append(str(node))
            return numbers[str(node)]

        # None, and the NaN of a data frame, stand for no parent.
        pairs = [pair for pair in _pairs(links) if pair[1] is not None and pair[1] == pair[1]]
        self._links = np.array([[*map(number, pair)] for pair in pairs], np.uint32).reshape(-1, 2)
        if not (self._links[:, 0] < labels).any():
            raise Error(f"hierarchy gives no label, such as {self._nodes[0]!r}, a parent")
        if unused := set(range(labels, len(self._nodes))) - set(self._links[:, 1].tolist()):
            warn(f"hierarchy has {self._nodes[min(unused)]!r}, which is no label and no parent")

    def totals(self, batch: Batch, options: _abi.Options) -> Array:
        totals, fault = np.zeros(_abi.HIERARCHY_TOTALS, np.uint64), no_fault()
        sizes, links = (batch.labels, len(self._nodes)), self._links
        scratch = memory(ask(_abi.hierarchy_size, *sizes, len(links)))
        given = links.ctypes.data, len(links), byref(options), byref(batch.struct)
        room = scratch.ctypes.data, scratch.nbytes
        status = _abi.hierarchy_update(totals.ctypes.data, *sizes, *given, *room, byref(fault))
        if status == _abi.Status.CYCLE:
            raise Error(f"hierarchy has a cycle: {self._nodes[fault.column]!r} is its own ancestor")
        check(status, fault)
        return totals


def values(totals: Array, options: _abi.Options, without: Array | None = None) -> dict[str, float]:
    """NaN where a metric has none."""
    found, taken = {}, None if without is None else without.ctypes.data
    for name, metric in HIERARCHICAL.items():
        value = ctypes.c_double(math.nan)
        given = totals.ctypes.data, taken, byref(options)
        is_defined(_abi.hierarchy_value(*given, metric, byref(value)))
        found[name] = value.value
    return found
