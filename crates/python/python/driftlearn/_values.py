"""What one value of a feature stands for."""

import math
from collections.abc import Iterable
from enum import Enum
from typing import Any

from ._checks import shown
from ._core import MAX_MAGNITUDE
from ._names import is_missing


def is_category(value: Any) -> bool:
    """Whether it can be nothing else. A text that spells a number is one, as in a file."""
    if not isinstance(value, str):
        return isinstance(value, Enum)
    try:
        float(value.strip() or 0)
    except ValueError:
        return True
    return False


def holds_categories(values: Iterable[Any]) -> bool:
    """Whether most values are no numbers. A few such among numbers are faults."""
    return sum(1 if is_category(value) else -1 for value in values if _is_filled(value)) > 0


def _is_filled(value: Any) -> bool:
    return bool(value.strip()) if isinstance(value, str) else not is_absent(value)


def is_absent(value: Any) -> bool:
    """Whether a feature has no value. An empty text is none, as in a file."""
    return (
        value == ""
        if isinstance(value, str)
        else not hasattr(value, "__len__") and is_missing(value)
    )


def quantity(value: Any) -> float:
    if not _is_filled(value):
        return math.nan
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    except (TypeError, ValueError) as error:
        hint = "; if it is a category, list the column in nominal=" if is_category(value) else ""
        raise type(error)(f"{shown(value)} is not a number{hint}") from None
    if abs(number) > MAX_MAGNITUDE:
        raise ValueError(f"{shown(value)} is out of range; values must lie within ±1e19")
    return number
