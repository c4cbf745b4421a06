"""Any sequence as a NumPy array, without loss."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

#: Beyond this, a float no longer tells whole numbers apart.
_EXACT_WHOLE = 2**53


def as_array(values: Any) -> NDArray[Any]:
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.array(None), values.data.astype(object))
    # NumPy would turn whole numbers beside a missing value into floats.
    if hasattr(values, "isna") and np.ndim(values) == 1 and not isinstance(values.dtype, np.dtype):
        return np.asarray(values.astype(object))
    # NumPy would turn a list of numbers and texts into texts.
    return np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)


def has_exact_floats(values: NDArray[Any]) -> bool:
    """Whether they are numbers that lose nothing as floats."""
    if values.dtype.kind in "iu":
        return bool(-_EXACT_WHOLE < values.min(initial=0) and values.max(initial=0) < _EXACT_WHOLE)
    return values.dtype.kind == "f"


def as_objects(values: NDArray[Any]) -> list[Any]:
    # `tolist` would give nanoseconds as whole numbers.
    if values.dtype.kind == "M":
        values = np.where(np.isnat(values), "", np.datetime_as_string(values))
    elif values.dtype.kind == "m":
        values = values / np.timedelta64(1, "s")
    objects: list[Any] = values.tolist()
    return objects


def one_column(name: str, values: Any, rows: int | None = None) -> list[Any]:
    if values is None:
        raise ValueError(f"the model requires {name} to be passed, but the target {name} is None")
    if isinstance(values, list | tuple | set | range):
        listed = list(values)
    elif hasattr(values, "to_pylist") and not hasattr(values, "columns"):
        listed = values.to_pylist()
    elif hasattr(values, "null_count") and hasattr(values, "to_list"):
        listed = values.to_list()
    else:
        array = as_array(values)
        if array.ndim != 1 and array.shape[1:] != (1,):
            raise ValueError(f"{name} must be one column, got the shape {array.shape}")
        listed = list(array.ravel()) if array.dtype.kind in "mM" else array.ravel().tolist()
    if rows is not None and len(listed) != rows:
        raise ValueError(f"X has {rows} rows, but {name} has {len(listed)}")
    return listed


def weights(name: str, values: Any, rows: int) -> NDArray[np.float64] | None:
    if values is None:
        return None
    array = np.ascontiguousarray(values, np.float64)
    if array.shape != (rows,):
        raise ValueError(f"X has {rows} rows, but {name} has the shape {array.shape}")
    if len(bad := np.flatnonzero(~(np.isfinite(array) & (array >= 0)))):
        raise ValueError(f"{name}, row {bad[0]}: a weight is a number from 0, got {array[bad[0]]}")
    return array
