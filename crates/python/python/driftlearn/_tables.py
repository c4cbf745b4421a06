"""Arrays, sparse matrices, lists of rows and frames, in the form that the compiled half reads."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _frames
from ._arrays import as_array, has_exact_floats
from ._cells import column_name
from ._checks import shown
from ._frames import Objects

Sparse = tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]


@dataclass
class Table:
    """Named columns for the compiled half."""

    names: list[str]
    #: The columns that hold categories, though they look like numbers or times.
    categorical: list[str]
    rows: int
    #: A column for each name.
    values: NDArray[np.float64] | Sparse | list[_core.Column]
    #: Each row's class, or -1 for none.
    classes: NDArray[np.int64] | None = None
    #: Or its number, which is NaN for none.
    targets: NDArray[np.float64] | None = None
    #: Each row's weight, where that comes apart from the columns.
    weights: NDArray[np.float64] | None = None
    #: Whether the rows count as so many dicts, as River's mini-batches do.
    are_dicts: bool = False
    #: Whether their zeros are left out.
    skips_zeros: bool = False
    #: Whether they are the first of a model that is thrown away if they are refused.
    is_first: bool = False
    #: What stands for it in messages.
    title: str = "X"

    def check_teaches(self) -> None:
        """A model that is fitted to nothing would fail only when it is asked."""
        if self.weights is not None and not self.weights.any():
            raise ValueError("every sample_weight is zero, so there is nothing to learn")
        has_classes = self.classes is not None and (self.classes >= 0).any()
        if not has_classes and (self.targets is None or np.isnan(self.targets).all()):
            raise ValueError("every value of y is missing, so there is nothing to learn")


@dataclass
class Grid:
    """An `X`, before it is known which of its columns a model reads."""

    rows: int
    width: int
    #: An array or a sparse matrix of numbers, or a list of columns.
    values: Any
    #: Without names, or with 0, 1, 2, ..., the columns are matched by position.
    names: list[str] | None = None
    is_frame: bool = False

    def check_not_empty(self) -> None:
        if self.rows == 0:
            raise ValueError("X has no rows, and a new model starts from them")
        if self.width == 0:
            shape = f"(shape=({self.rows}, 0))"
            raise ValueError(f"X has 0 feature(s) {shape} while a minimum of 1 is required.")

    def own_names(self) -> list[str]:
        return self.names or [column_name(position) for position in range(self.width)]

    def names_beside(self, known: list[str], owner: str = "the model") -> list[str]:
        """The names of the columns, for a model that has the `known` ones."""
        if self.names or not known or (self.is_frame and set(known) == set(self.own_names())):
            return self.own_names()
        if self.width != len(known):
            expected = f"{owner} is expecting {len(known)} features as input"
            raise ValueError(f"X has {self.width} features, but {expected}")
        return known

    def nominal(self, names: list[str]) -> list[str]:
        """Those of its `names` whose type says that they hold categories."""
        columns = zip(names, self._columns(), strict=False)
        typed = (
            (name, column.read(name) if isinstance(column, Objects) else column)
            for name, column in columns
            if not isinstance(column, Objects) or column.is_categorical
        )
        return [name for name, column in typed if column.is_nominal]

    def nested(self) -> list[str]:
        """The columns of lists or maps, whose cells have names of their own."""
        typed = (column for column in self._columns() if not isinstance(column, Objects))
        return [column.name for column in typed if column.has_items]

    def _columns(self) -> list[_frames.Column]:
        return self.values if isinstance(self.values, list) else []

    def table(self, names: list[str], wanted: list[str]) -> Table:
        """The `wanted` columns in that order, where `names` names all."""
        positions = {name: position for position, name in enumerate(names)}
        if lacking := [name for name in wanted if name not in positions]:
            raise ValueError(f"X lacks the columns {shown(lacking)}; it has {shown(names)}")
        places = [positions[name] for name in wanted]
        if isinstance(self.values, list):
            chosen = [(self.values[positions[name]], name) for name in wanted]
            columns = [one.read(name) if isinstance(one, Objects) else one for one, name in chosen]
            return Table(wanted, self.nominal(names), self.rows, columns)
        numbers = self.values if wanted == names else self.values[:, places]
        if isinstance(numbers, np.ndarray):
            return Table(wanted, [], self.rows, np.ascontiguousarray(numbers, np.float64))
        return Table(wanted, [], self.rows, _compressed(numbers))


def _compressed(matrix: Any) -> Sparse:
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return (
        np.ascontiguousarray(matrix.indptr, np.int64),
        np.ascontiguousarray(matrix.indices, np.int64),
        np.ascontiguousarray(matrix.data, np.float64),
    )


def grid(X: Any) -> Grid:
    """Some frames can be read only once, so a grid may stand for its `X`."""
    if isinstance(X, Grid):
        return X
    if _frames.is_frame(X):
        return _of_frame(X)
    is_sparse = hasattr(X, "tocsr")
    if isinstance(X, Mapping) and not is_sparse:
        raise TypeError("X is a dict; for one row, use a method that ends in _one")
    array = X if is_sparse else as_array(X)
    if array.ndim != 2:
        raise ValueError(
            f"X must have rows and columns, all rows equally long, got the shape {array.shape}."
            " Reshape your data: one row is [x], and one column is x.reshape(-1, 1)"
        )
    if array.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    rows, width = array.shape
    if width > _core.MAX_COLUMNS:
        raise ValueError(f"X has more columns than the limit of {_core.MAX_COLUMNS}")
    if is_sparse:
        return Grid(rows, width, X.tocsr())
    if array.dtype.kind == "b" or has_exact_floats(array):
        return Grid(rows, width, array)
    return Grid(rows, width, [Objects(column) for column in array.T])


def _of_frame(frame: Any) -> Grid:
    rows, keys, values = _frames.read(frame)
    names = [column_name(key) for key in keys]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"X has several columns called {repeated[0]!r}")
    is_numbered = keys == list(range(len(keys)))
    return Grid(rows, len(keys), values, None if is_numbered else names, is_frame=True)
