"""Arrays, lists of rows and frames, seen alike as columns of values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass
class Table:
    rows: int
    columns: list[NDArray[Any]]
    #: The columns' names. Without them, or with 0, 1, 2, ..., they are matched by position.
    keys: list[Any] | None = None
    #: The positions of the columns that a frame itself calls categorical.
    categorical: frozenset[int] = frozenset()
    #: All the values, if they are numbers in one array.
    numbers: NDArray[Any] | None = None


def table(X: Any) -> Table:
    if hasattr(X, "columns"):
        return _of_frame(X)
    if hasattr(X, "toarray"):
        return table(X.toarray())
    if isinstance(X, Mapping):
        raise TypeError("X is a dict; for one row, use a method that ends in _one")
    array = _array(X)
    if array.ndim != 2:
        raise ValueError(
            f"X must have rows and columns, all rows equally long, got the shape {array.shape};"
            " one row is [x], and one column is x.reshape(-1, 1)"
        )
    return Table(len(array), list(array.T), numbers=array if array.dtype.kind in "biuf" else None)


def _of_frame(frame: Any) -> Table:
    keys = list(frame.columns)
    if len(set(keys)) < len(keys):
        twice = next(key for key in keys if keys.count(key) > 1)
        raise ValueError(f"X has several columns called {twice!r}")
    series = [frame[key] for key in keys]
    return Table(
        len(frame),
        [_array(one) if str(one.dtype) == "category" else np.asarray(one) for one in series],
        None if keys == list(range(len(keys))) else keys,
        frozenset(i for i, column in enumerate(series) if str(column.dtype) == "category"),
    )


def _array(values: Any) -> NDArray[Any]:
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.array(None), values.data.astype(object))
    # NumPy would turn whole numbers beside a missing value into floats.
    if hasattr(values, "isna") and np.ndim(values) == 1 and not isinstance(values.dtype, np.dtype):
        return np.asarray(values.astype(object))
    # NumPy would turn a list of numbers and texts into texts.
    return np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)


def one_column(name: str, values: Any, rows: int | None = None) -> list[Any]:
    if isinstance(values, list | tuple | set | range):
        listed = list(values)
    else:
        array = _array(values)
        if array.ndim != 1 and array.shape[1:] != (1,):
            raise ValueError(f"{name} must be one column, got the shape {array.shape}")
        listed = list(array.ravel()) if array.dtype.kind in "mM" else array.ravel().tolist()
    if rows is not None and len(listed) != rows:
        raise ValueError(f"X has {rows} rows, but {name} has {len(listed)}")
    return listed


def translated(
    values: list[Any], translate: Callable[[Any], Any], dtype: type, what: str
) -> NDArray[Any]:
    """Translates each different value once, in the order in which they appear."""
    try:
        known = dict.fromkeys(values)
    except TypeError as error:
        raise TypeError(f"{what}: each value must be a number or a name ({error})") from None
    for value in known:
        try:
            known[value] = translate(value)
        except (TypeError, ValueError) as error:
            row = next(row for row, other in enumerate(values) if other is value)
            raise placed(error, f"{what}, row {row}") from None
    return np.fromiter(map(known.__getitem__, values), dtype, len(values))


def placed(error: Exception, place: str) -> Exception:
    return (TypeError if isinstance(error, TypeError) else ValueError)(f"{place}: {error}")
