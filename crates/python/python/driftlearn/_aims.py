"""The arguments that say what to find, flag, weigh and assume. They may change in a model's life."""

from collections.abc import Hashable, Mapping
from datetime import timedelta
from numbers import Real
from typing import Any

from . import _checks
from ._cells import column_name
from ._labels import spelled

#: A number of rows, or a length of time such as `"2d"`.
Span = int | str | timedelta

NAMES = ("positive", "threshold", "flag_top", "weight", "assume", "after")


def span(name: str, value: Span | None, least: int = 0) -> str | None:
    """As the command would be given it."""
    if isinstance(value, timedelta):
        return f"{value.total_seconds():f}s"
    if value is None or isinstance(value, str):
        return value
    return str(_checks.whole(name, value, least))


def _share(name: str, value: Any, least: float) -> float | None:
    if value is None:
        return None
    if isinstance(value, str) and value.endswith("%"):
        share = float(value[:-1]) / 100
    elif isinstance(value, Real) and not isinstance(value, bool):
        share = float(value)
    else:
        raise TypeError(f"{name} must be a number such as 0.01 or '1%', got {_checks.shown(value)}")
    if not least <= share <= 1:
        raise ValueError(f"{name} must be from {least} to 1, got {value}")
    return share


def aims(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are given, checked, in the form that the compiled half takes."""
    positive, threshold, flag_top, weight, assume, after = map(arguments.get, NAMES)
    if threshold is not None and flag_top is not None:
        raise ValueError("give threshold or flag_top, and not both")
    if (assume is None) != (after is None):
        raise ValueError("assume and after go together, as in assume=0, after='30d'")
    if not isinstance(weight, Hashable):
        raise TypeError(f"weight must be one column, got {_checks.shown(weight)}")
    return {
        "positive": None if positive is None else spelled(positive),
        "threshold": _share("threshold", threshold, 0),
        "flag_top": _share("flag_top", flag_top, 0.0001),
        "weight": None if weight is None else column_name(weight),
        "assume": None if assume is None else spelled(assume),
        "after": span("after", after),
    }
