"""Reads data frames and series of any library, through narwhals."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# These are no frames, and are passed on before narwhals is even imported.
_PLAIN = (np.ndarray, list, tuple, dict, int, float, str, type(None))


def wrapped(value: Any) -> Any:
    """`value` as a narwhals frame or series, or None if it is neither or is lazy."""
    if isinstance(value, _PLAIN) or hasattr(value, "__dlpack_device__"):
        return None
    import narwhals as nw

    if nw.dependencies.is_pandas_like_dataframe(value) and not value.columns.is_unique:
        # narwhals refuses repeated names, and the cells do not need them.
        value = value.set_axis(range(value.shape[1]), axis=1)
    frame = nw.from_native(value, pass_through=True, allow_series=True)
    return frame if isinstance(frame, nw.DataFrame | nw.Series) else None


def is_frame(value: Any) -> bool:
    return hasattr(value, "columns")


def cells(value: Any) -> NDArray[Any] | None:
    """A frame's or a series' cells at their own width, where NumPy alone would widen them."""
    # pandas lends NumPy's own types without a copy.
    is_pandas = is_frame(value) and hasattr(value, "iloc")
    if is_pandas and all(isinstance(kind, np.dtype) for kind in value.dtypes):
        return None
    frame = wrapped(value)
    if frame is None:
        return None
    if not is_frame(frame):
        return _series_cells(frame)
    columns = [_series_cells(series) for series in frame.iter_columns()]
    return np.column_stack(columns) if columns else None


def _series_cells(series: Any) -> NDArray[Any]:
    import narwhals as nw

    if series.dtype == nw.Boolean and series.null_count():
        series = series.cast(nw.Float32)
    if series.dtype in (nw.List, nw.Array):
        return np.array([np.asarray(row) for row in series.to_numpy()])
    return np.asarray(series.to_numpy())


def column_names(value: Any) -> tuple[str, ...] | None:
    """None for the names that a library makes up: 0, 1, 2 or column_0, column_1, column_2."""
    if not is_frame(value):
        return None
    # An Arrow table's `columns` are its data.
    names = tuple(map(str, getattr(value, "column_names", value.columns)))
    is_default = all(name in (str(at), f"column_{at}") for at, name in enumerate(names))
    return None if is_default else names


def with_columns(value: Any, places: list[int]) -> Any:
    if hasattr(value, "iloc"):
        return value.iloc[:, places]
    return wrapped(value)[:, places].to_native()


def row_index(value: Any) -> Any:
    """A pandas index, unless it is the default one."""
    if not hasattr(value, "iloc") or not hasattr(value.index, "get_indexer"):
        return None
    index = value.index
    is_default = index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))
    return None if is_default else index
