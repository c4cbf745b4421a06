"""Checks of arguments, whose messages name the argument."""

from collections.abc import Collection
from numbers import Integral
from typing import Any


def whole(name: str, value: Any, least: int = 0, most: int = 2**63 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, got {shown(value)}")
    if not least <= int(value) <= most:
        raise ValueError(f"{name} must be from {least} to {most}, got {value}")
    return int(value)


def seed(value: Any) -> int:
    return whole("seed", value, most=2**64 - 1)


def spec(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"spec must be a text, got {shown(value)}")
    return value


def names(name: str, value: Any) -> list[Any]:
    if value is None:
        return []
    if isinstance(value, str | bytes) or not isinstance(value, Collection):
        raise TypeError(f"{name} must be a list of names, got {shown(value)}")
    return list(value)


def ordered_names(name: str, value: Any) -> list[Any]:
    if isinstance(value, set | frozenset):
        raise TypeError(f"{name} must be in an order, which a set is not")
    return names(name, value)


def one_of(name: str, value: Any, choices: tuple[str | None, ...]) -> None:
    if value not in choices:
        listed = " or ".join(repr(choice) for choice in choices if choice)
        raise ValueError(f"{name} must be {listed}, got {shown(value)}")


def placed(error: Exception, place: str) -> Exception:
    return (TypeError if isinstance(error, TypeError) else ValueError)(f"{place}: {error}")


def shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
