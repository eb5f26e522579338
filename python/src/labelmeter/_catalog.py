"""The metrics, as the library lists them."""

import ctypes
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType

from . import _abi
from ._calls import Error, check, name_of


@dataclass(frozen=True)
class Metric:
    """What a program can know about a metric."""

    name: str
    description: str
    id: int
    family: str
    direction: str
    """Which way is better: "lower" or "higher"."""
    argument: str
    """What it is read at: "none", "label" or "cutoff"."""


def _describe() -> Iterator[Metric]:
    info = _abi.MetricInfo()
    for index in itertools.count():
        status = _abi.describe_metric(index, ctypes.byref(info), ctypes.sizeof(info))
        if status == _abi.Status.UNKNOWN_METRIC:
            return
        check(status)
        yield Metric(
            info.name.decode(),
            info.description.decode().strip(),
            info.metric,
            name_of(info.family, _abi.FAMILIES),
            name_of(info.direction, _abi.DIRECTIONS),
            name_of(info.argument, _abi.ARGUMENTS),
        )


METRICS: Mapping[str, Metric] = MappingProxyType({metric.name: metric for metric in _describe()})

HIERARCHICAL = {f"hierarchical_{name}": number for name, number in _abi.HIERARCHICALS.items()}

# The few numbers that people quote.
HEADLINE = ("macro_ap", "macro_roc_auc", "micro_f1", "macro_f1", "subset_accuracy")


def unknown(name: object) -> str:
    """What to say of a name that is no metric's."""
    if str(name).lower() in ("map", "mean_average_precision"):
        other = "average_precision, which ranks each row's labels, is another metric"
        return f"{name!r} is called macro_ap; {other}"
    return f"there is no metric {name!r}: labelmeter.METRICS lists them"


def parse(name: str) -> tuple[Metric, int]:
    """The metric behind a name such as "recall_at_5", and its cut-off or 0."""
    stem, _, k = str(name).rpartition("_at_")
    metric = METRICS.get(f"{stem}_at_k" if k.isdecimal() else str(name))
    if metric is None:
        raise Error(unknown(name))
    if metric.argument == "cutoff" and not k.isdecimal():
        raise Error(f"{name} needs its cut-off in place of k, as in {stem}_at_5")
    return metric, int(k) if metric.argument == "cutoff" else 0


def direction(name: str) -> str:
    if name in HIERARCHICAL:
        return "lower" if name == "hierarchical_loss" else "higher"
    return parse(name)[0].direction
