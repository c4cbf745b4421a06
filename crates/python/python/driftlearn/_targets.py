"""Python's values as the targets of a regressor."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import one_column
from ._cells import is_missing
from ._checks import placed, shown

_LARGEST = 1e19


def target(value: Any) -> float | None:
    """None for a missing one."""
    if is_missing(value) or (isinstance(value, str) and not value):
        return None
    # NumPy would give a time as its count of some unit, which nobody has chosen.
    if isinstance(value, np.datetime64 | np.timedelta64 | complex):
        raise ValueError(f"the target {shown(value)} is not a number")  # noqa: TRY004, as below
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"the target {shown(value)} is not a number") from None
    if abs(number) > _LARGEST:
        raise ValueError(f"the target {number} is out of the range of ±1e19")
    return None if math.isnan(number) else number


def targets(y: Any, rows: int) -> NDArray[np.float64]:
    """NaN for a missing one."""
    dtype = getattr(y, "dtype", None)
    is_plain = isinstance(dtype, np.dtype) and dtype.kind in "biuf" and not np.ma.isMaskedArray(y)
    if is_plain and y.shape == (rows,):
        numbers = np.ascontiguousarray(y, np.float64)
        if not (np.abs(numbers) > _LARGEST).any():
            return numbers
    numbers = np.empty(rows)
    for row, value in enumerate(one_column("y", y, rows)):
        try:
            numbers[row] = math.nan if (number := target(value)) is None else number
        except ValueError as error:
            raise placed(error, f"y, row {row}") from None
    return numbers
