"""The columns of a frame, by way of Arrow; and answers as a frame of the same library."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import as_array, as_objects, has_exact_floats
from ._cells import column_name

#: How a table that was made from a pandas frame starts the name of its index.
_UNNAMED_INDEX = "__index_level_"


@dataclass
class Objects:
    """A column of Python's values, which are looked at only if a model reads it."""

    values: NDArray[Any]
    is_categorical: bool = False

    def read(self, name: str) -> _core.Column:
        return _core.Column(name, as_objects(self.values), self.is_categorical)


Column = _core.Column | Objects


def is_frame(X: Any) -> bool:
    """A single column has Arrow's stream interface too."""
    is_column = hasattr(X, "dtype") or hasattr(X, "chunks")
    return hasattr(type(X), "columns") or (hasattr(X, "__arrow_c_stream__") and not is_column)


def library_of(X: Any) -> str:
    libraries = [kind.__module__.partition(".")[0] for kind in type(X).__mro__]
    return next((name for name in ("pandas", "polars", "pyarrow") if name in libraries), "")


def read(X: Any) -> tuple[int, list[Any], NDArray[Any] | list[Column]]:
    """A frame's rows, the keys of its columns, and its values."""
    if type(X).__name__ == "LazyFrame":
        raise TypeError("X is a LazyFrame, which has no rows yet; collect them first")
    if hasattr(X, "__arrow_c_stream__") and library_of(X) != "pandas":
        rows, columns = _core.read_arrow(_for_arrow(X) if library_of(X) == "polars" else X)
        columns = [column for column in columns if not column.name.startswith(_UNNAMED_INDEX)]
        return rows, [column.name for column in columns], list(columns)
    keys = list(X.columns)
    parts = [part for _, part in X.items()] if hasattr(X, "items") else [X[key] for key in keys]
    if parts and all(_is_plain_numbers(part) for part in parts):
        return len(X), keys, np.column_stack(parts)
    named = [pair for key, part in zip(keys, parts, strict=True) for pair in _read_part(key, part)]
    return len(X), [key for key, _ in named], [column for _, column in named]


def _for_arrow(X: Any) -> Any:
    """polars exports an empty column, and its longest whole numbers, in forms of its own."""
    polars = import_module("polars")

    def standard(kind: Any) -> Any:
        if isinstance(kind, polars.Struct):
            return polars.Struct({field.name: standard(field.dtype) for field in kind.fields})
        if isinstance(kind, polars.List):
            return polars.List(standard(kind.inner))
        return polars.String if str(kind) in ("Null", "Int128", "UInt128") else kind

    return X.cast({name: new for name, kind in X.schema.items() if (new := standard(kind)) != kind})


def _is_plain_numbers(part: Any) -> bool:
    return isinstance(part.dtype, np.dtype) and has_exact_floats(np.asarray(part))


def _read_part(key: Any, part: Any) -> list[tuple[Any, Column]]:
    """One of pandas' columns. Those may hold any objects, and pandas can do without Arrow."""
    if (table := _as_arrow(column_name(key), part)) is None:
        return [(key, Objects(as_array(part), str(part.dtype) == "category"))]
    _, columns = _core.read_arrow(table)
    return [(key if one.name == column_name(key) else one.name, one) for one in columns]


def _as_arrow(name: str, part: Any) -> Any:
    try:
        pyarrow = import_module("pyarrow")
        array = pyarrow.array(part, from_pandas=True)
    except (ImportError, TypeError, ValueError, OverflowError, NotImplementedError):
        return None
    # Periods and intervals would lose their meaning.
    kind = array.type.value_type if pyarrow.types.is_dictionary(array.type) else array.type
    return None if isinstance(kind, pyarrow.ExtensionType) else pyarrow.table({name: array})


def frame_like(X: Any, columns: Mapping[Any, NDArray[Any]], library: str = "") -> Any:
    """A frame of the library of `X`, or else of pandas. Only that has names other than texts."""
    library = library or library_of(X) or "pandas"
    if library == "pandas":
        return import_module("pandas").DataFrame(columns, index=_index_of(X))
    named = {str(name): _plain(values) for name, values in columns.items()}
    module = import_module(library)
    return module.table(named) if library == "pyarrow" else module.DataFrame(named)


def series_like(X: Any, values: NDArray[Any]) -> Any:
    """The same for one column."""
    if library_of(X) in ("polars", "pyarrow"):
        return frame_like(X, {"": values})[""]
    return import_module("pandas").Series(values, index=_index_of(X))


def _index_of(X: Any) -> Any:
    return X.index if library_of(X) == "pandas" else None


def _plain(values: NDArray[Any]) -> Any:
    return values.tolist() if values.dtype == object else values
