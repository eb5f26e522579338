"""Loads the C library that the package carries."""

import ctypes
import sys
from pathlib import Path
from typing import Any

_FILE = {"win32": "labelmeter.dll", "darwin": "liblabelmeter.dylib"}.get(
    sys.platform, "liblabelmeter.so"
)
# CDLL releases the GIL around every call.
_library = ctypes.CDLL(str(Path(__file__).with_name(_FILE)))


def bind(name: str, result: Any, *parameters: Any) -> Any:
    function = getattr(_library, f"labelmeter_{name}")
    function.argtypes, function.restype = parameters, result
    return function
