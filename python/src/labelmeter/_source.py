"""What an evaluator's totals and sorted scores both answer."""

import ctypes
from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._calls import is_defined
from ._catalog import METRICS


class Source(ABC):
    labels: int

    @abstractmethod
    def read(self, metric: int, at: int, address: int) -> int:
        """Writes a metric's value to `address`, and returns the status."""

    @abstractmethod
    def trace(self, label: int, points: int | None, capacity: int) -> int:
        """Writes a curve's first points, and returns how many it has."""

    @abstractmethod
    def counted(self, name: str, at: int = 0) -> int:
        """How many rows or labels count in a metric."""

    def status_and_value(self, name: str, at: int = 0) -> tuple[int, float]:
        value = ctypes.c_double()
        return self.read(METRICS[name].id, at, ctypes.addressof(value)), value.value

    def value(self, name: str, at: int = 0) -> float:
        """NaN where the metric is undefined."""
        status, value = self.status_and_value(name, at)
        return value if is_defined(status) else np.nan

    def per_label(self, name: str) -> NDArray[np.float64]:
        """NaN where the metric is undefined."""
        values = np.full(self.labels, np.nan)
        metric, first = METRICS[name].id, values.ctypes.data
        for status in {self.read(metric, at, first + 8 * at) for at in range(self.labels)}:
            is_defined(status)
        return values

    def curve(self, label: int) -> NDArray[np.void]:
        points = np.empty(self.trace(label, None, 0), np.dtype(_abi.Point))
        self.trace(label, points.ctypes.data, len(points))
        return points
