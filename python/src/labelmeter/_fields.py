"""The fields of the options' struct, as the library describes and compares them."""

import ctypes
import itertools
import math
from collections.abc import Iterator
from ctypes import byref
from typing import Any

from . import _abi
from ._calls import Error, ask, check, integer


def _describe() -> Iterator[tuple[str, tuple[float, float]]]:
    name, least, greatest = ctypes.c_char_p(), ctypes.c_double(), ctypes.c_double()
    for index in itertools.count():
        status = _abi.describe_option(index, byref(name), byref(least), byref(greatest))
        if status == _abi.Status.UNKNOWN_OPTION:
            return
        check(status)
        yield (name.value or b"").decode(), (least.value, greatest.value)


_RANGES = dict(_describe())
_KEYWORDS = {"thresholds": "threshold", "cutoffs": "top_k"}


def whole(field: str, value: Any) -> int:
    """`value`, if it is an integer that the field may hold."""
    least, greatest = _RANGES[field]
    return integer(_KEYWORDS.get(field, field), value, int(least), int(greatest))


def within(field: str, value: float, label: int | None = None) -> float:
    """`value`, if the field may hold it."""
    least, greatest = _RANGES[field]
    if not least <= value <= greatest:
        rule = "not be NaN" if math.isnan(value) else f"be from {least} to {greatest}, not {value}"
        raise Error(f"{_KEYWORDS.get(field, field)} must {rule}", label=label)
    return value


def differences(first: _abi.Options, second: _abi.Options) -> list[str]:
    """The keywords of the options that keep two evaluators from merging."""
    bits = ask(_abi.compare_options, byref(first), byref(second), kind=ctypes.c_uint64)
    fields = (field for index, field in enumerate(_RANGES) if bits >> index & 1)
    return list(dict.fromkeys(_KEYWORDS.get(field, field) for field in fields))
