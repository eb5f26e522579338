"""Each metric's value without each group of rows, from which the library makes intervals."""

import ctypes
from ctypes import byref
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _abi
from ._arrays import Array
from ._calls import is_defined
from ._catalog import direction, parse
from ._totals import Totals


def _ask(function: Any, *arguments: Any) -> _abi.Interval | None:
    found = _abi.Interval()
    return found if is_defined(function(*arguments, byref(found), ctypes.sizeof(found))) else None


@dataclass(frozen=True)
class Replicates:
    level: float
    rests: list[Totals]
    """The totals without each group that has rows."""
    known: dict[str, Array]
    """The replicates that those totals do not give, and those that have been read."""

    @property
    def heading(self) -> str:
        return f"{100 * self.level:g}% interval"

    def of(self, name: str) -> Array:
        if name not in self.known:
            (metric, at), values = parse(name), np.full(len(self.rests), np.nan)
            first = values.ctypes.data
            for group, rest in enumerate(self.rests):
                # One that has no value stays NaN.
                rest.read(metric.id, at, first + 8 * group)
            self.known[name] = values
        return self.known[name]

    def interval(self, name: str, value: float | None) -> _abi.Interval | None:
        if value is None:
            return None
        own = self.of(name)
        return _ask(_abi.jackknife, value, own.ctypes.data, len(own), self.level)

    def difference(self, of_b: "Replicates", name: str, a: float, b: float) -> _abi.Interval | None:
        """Of `b` less `a`, where these replicates are A's."""
        ours, theirs = self.of(name), of_b.of(name)
        given = a, b, ours.ctypes.data, theirs.ctypes.data, min(len(ours), len(theirs))
        return _ask(_abi.jackknife_difference, *given, _abi.DIRECTIONS[direction(name)], self.level)
