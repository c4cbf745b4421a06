"""Python's values and keys, in the few types that the compiled half reads."""

from collections.abc import Hashable
from datetime import date, timedelta
from numbers import Integral
from typing import Any, SupportsFloat

import numpy as np

from ._checks import shown

#: The compiled half refuses what is nested deeper.
_DEEPEST = 32


def is_missing(value: Any) -> bool:
    try:
        return value is None or bool(value != value)  # noqa: PLR0124, NaN and NaT
    except TypeError:  # pandas.NA is neither true nor false
        return True


def plain(value: Any) -> bool | int | float | str | None:
    """A value as a file would have it. A date or a time is spelled as in ISO 8601."""
    if isinstance(value, np.floating):
        return float(value)
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if not isinstance(value, Hashable) or isinstance(value, complex | np.complexfloating):
        raise TypeError(f"{shown(value)} is not a number, a text or a time")
    if is_missing(value):
        return None
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, np.timedelta64):
        return float(value / np.timedelta64(1, "s"))
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if not isinstance(value, str | date | np.datetime64) and isinstance(value, SupportsFloat):
        return float(value)
    # `str` alone may give a subclass back.
    return str(value).encode(errors="replace").decode()


def column_name(key: Any) -> str:
    """A whole number is a position in an array, as in River's `iter_array`."""
    return f"x{key + 1}" if isinstance(key, int | np.integer) else str(key)


def paths(x: Any) -> list[str]:
    """The names of a row's cells. What a dict or a list holds is named by its path."""

    def within(name: str, value: Any, depth: int) -> list[str]:
        if not isinstance(value, dict | list) or depth > _DEEPEST:
            return [name]
        parts = value.items() if isinstance(value, dict) else enumerate(value)
        return [path for key, part in parts for path in within(f"{name}.{key}", part, depth + 1)]

    return [
        path for key, value in as_dict(x).items() for path in within(column_name(key), value, 1)
    ]


def as_dict(x: Any) -> dict[Any, Any]:
    """A row that is any mapping, or a row of a pandas frame."""
    if isinstance(x, dict):
        return x
    if hasattr(x, "items") and not hasattr(x, "columns"):
        return dict(x.items())
    raise TypeError(f"a row must be a dict of features, got {shown(x)}")
