"""Arrays, lists of rows and frames, in the one form that the compiled half reads."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._cells import column_name
from ._checks import shown

#: How the categorical types of pandas, polars and Arrow start their names.
_CATEGORICAL = ("category", "Categorical", "Enum", "dictionary")
#: Beyond this, a float no longer tells whole numbers apart.
_EXACT_WHOLE = 2**53


@dataclass
class Table:
    """Named columns for the compiled half."""

    names: list[str]
    #: The columns that a frame itself calls categorical.
    categorical: list[str]
    #: A column for each name.
    numbers: NDArray[np.float64]
    #: For each name, its values if they are not in `numbers`.
    objects: list[list[Any] | None]
    #: Each row's class, or -1 for none.
    classes: NDArray[np.int64] | None = None
    #: Or its number, which is NaN for none.
    targets: NDArray[np.float64] | None = None
    #: Each row's weight, where that comes apart from the columns.
    weights: NDArray[np.float64] | None = None
    #: What stands for it in messages.
    title: str = "X"


@dataclass
class Grid:
    """The columns of an `X`, of which no value has been looked at."""

    rows: int
    columns: list[Any]
    #: Without names, or with 0, 1, 2, ..., the columns are matched by position.
    names: list[str] | None = None
    categorical: list[int] = field(default_factory=list)
    #: All the values, if they are numbers in one array.
    numbers: NDArray[Any] | None = None

    def own_names(self) -> list[str]:
        return self.names or [column_name(position) for position in range(len(self.columns))]

    def names_beside(self, known: list[str]) -> list[str]:
        """The names of the columns, for a model that has the `known` ones."""
        if self.names or not known:
            return self.own_names()
        if len(self.columns) != len(known):
            raise ValueError(f"X has {len(self.columns)} features, but the model has {len(known)}")
        return known

    def table(self, names: list[str], wanted: list[str]) -> Table:
        """The `wanted` columns in that order, where `names` names all."""
        if self.numbers is not None and wanted == names:
            numbers = np.ascontiguousarray(self.numbers, np.float64)
            return Table(names, [], numbers, [None] * len(names))
        positions = {name: position for position, name in enumerate(names)}
        if lacking := [name for name in wanted if name not in positions]:
            raise ValueError(f"X lacks the columns {shown(lacking)}; it has {shown(names)}")
        numbers = np.zeros((self.rows, len(wanted)))
        objects: list[list[Any] | None] = []
        for place, name in enumerate(wanted):
            values = _array(self.columns[positions[name]])
            if self.numbers is not None or _are_exact_as_floats(values):
                numbers[:, place] = values
                objects.append(None)
            else:
                objects.append(_objects(values))
        return Table(wanted, [names[position] for position in self.categorical], numbers, objects)


def grid(X: Any) -> Grid:
    if hasattr(X, "columns"):
        return _of_frame(X)
    if hasattr(X, "toarray"):
        return grid(X.toarray())
    if isinstance(X, Mapping):
        raise TypeError("X is a dict; for one row, use a method that ends in _one")
    array = _array(X)
    if array.ndim != 2:
        raise ValueError(
            f"X must have rows and columns, all rows equally long, got the shape {array.shape};"
            " one row is [x], and one column is x.reshape(-1, 1)"
        )
    is_numeric = array.dtype.kind == "b" or _are_exact_as_floats(array)
    return Grid(len(array), list(array.T), numbers=array if is_numeric else None)


def _of_frame(frame: Any) -> Grid:
    is_arrow = hasattr(type(frame), "column_names")
    keys = list(frame.column_names if is_arrow else frame.columns)
    names = [column_name(key) for key in keys]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"X has several columns called {repeated[0]!r}")
    columns = [frame[key] for key in keys]
    types = [str(column.type if is_arrow else column.dtype) for column in columns]
    return Grid(
        len(frame),
        columns,
        None if keys == list(range(len(keys))) else names,
        [position for position, kind in enumerate(types) if kind.startswith(_CATEGORICAL)],
    )


def _array(values: Any) -> NDArray[Any]:
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.array(None), values.data.astype(object))
    # NumPy would turn whole numbers beside a missing value into floats.
    if hasattr(values, "isna") and np.ndim(values) == 1 and not isinstance(values.dtype, np.dtype):
        return np.asarray(values.astype(object))
    # NumPy would turn a list of numbers and texts into texts.
    return np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)


def _are_exact_as_floats(values: NDArray[Any]) -> bool:
    if values.dtype.kind in "iu":
        return bool(-_EXACT_WHOLE < values.min(initial=0) and values.max(initial=0) < _EXACT_WHOLE)
    return values.dtype.kind == "f"


def _objects(values: NDArray[Any]) -> list[Any]:
    # `tolist` would give nanoseconds as whole numbers.
    if values.dtype.kind == "M":
        values = np.where(np.isnat(values), "", np.datetime_as_string(values))
    elif values.dtype.kind == "m":
        values = values / np.timedelta64(1, "s")
    objects: list[Any] = values.tolist()
    return objects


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


def weights(name: str, values: Any, rows: int) -> NDArray[np.float64] | None:
    if values is None:
        return None
    array = np.ascontiguousarray(values, np.float64)
    if array.shape != (rows,):
        raise ValueError(f"X has {rows} rows, but {name} has the shape {array.shape}")
    if len(bad := np.flatnonzero(~(np.isfinite(array) & (array >= 0)))):
        raise ValueError(f"{name}, row {bad[0]}: a weight is a number from 0, got {array[bad[0]]}")
    return array
