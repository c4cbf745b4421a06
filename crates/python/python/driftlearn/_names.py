"""Numbers for keys, categories and labels, given in the order in which they appear.

A value is known by its text, which is all that a checkpoint keeps of it.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ._checks import shown
from ._core import MAX_NAME_BYTES


def is_missing(value: Any) -> bool:
    try:
        return value is None or bool(value != value)  # noqa: PLR0124, NaN and NaT
    except TypeError:  # pandas.NA is neither true nor false
        return True


def spellings(value: Any) -> list[str]:
    """A value's name, and then the other ways in which a file may have spelled it."""
    if isinstance(value, bool | np.bool_):
        return [str(value), str(value).lower(), str(value).upper(), *spellings(int(value))[:2]]
    if isinstance(value, int | np.integer) or (
        isinstance(value, float | np.floating) and float(value).is_integer()
    ):
        truths = [str(bool(value)), str(bool(value)).lower()] if value in (0, 1) else []
        return [str(int(value)), f"{int(value)}.0", *truths]
    return [str(value)]


def key_spellings(key: Any) -> list[str]:
    """A whole number is a position in an array, as in River's `iter_array`."""
    return [f"x{key + 1}" if isinstance(key, int | np.integer) else str(key)]


class Names:
    """The names of one column's categories, of the classes, or of the columns."""

    def __init__(
        self, names: Iterable[str], limit: int, spell: Callable[[Any], list[str]] = spellings
    ) -> None:
        self.spell = spell
        self.names = list(names)
        self.limit = limit
        #: Holds each name, and each value that has stood for one.
        self.codes: dict[Any, int] = {name: code for code, name in enumerate(self.names)}
        #: The value that first stood for each name, where one has.
        self.values: dict[int, Any] = {}

    def find(self, value: Any) -> int | None:
        try:
            return self.codes[value]
        except KeyError:
            return next(
                (self.codes[name] for name in self.spell(value) if name in self.codes), None
            )
        except TypeError:
            raise TypeError(f"{shown(value)} cannot be hashed, so it can name nothing") from None

    def adopt(self, value: Any, code: int) -> None:
        if code == len(self.names):
            self.names.append(self.spell(value)[0])
            self.codes[self.names[code]] = code
        self.codes[value] = code
        self.values.setdefault(code, value)


class Draft:
    """Names that count only once they are committed, so that refused rows leave no trace."""

    def __init__(self) -> None:
        self._new: dict[Names, Names] = {}
        self._adopted: dict[tuple[Names, int], Any] = {}
        #: Spare columns that turn out to hold categories.
        self.nominal: set[int] = set()

    def code(self, names: Names, value: Any) -> int | None:
        """The value's number, or None if there is no room for another."""
        code = names.find(value)
        if code is None:
            new = self._new.setdefault(
                names, Names([], names.limit - len(names.names), names.spell)
            )
            if (place := new.find(value)) is None:
                if (place := len(new.names)) >= new.limit:
                    return None
                if len(names.spell(value)[0].encode()) > MAX_NAME_BYTES:
                    raise ValueError(f"{shown(value)} is longer than {MAX_NAME_BYTES} bytes")
                new.adopt(value, place)
            code = len(names.names) + place
        if code not in names.values:
            self._adopted.setdefault((names, code), value)
        return code

    def all(self, names: Names) -> list[str]:
        return names.names + (self._new[names].names if names in self._new else [])

    def commit(self) -> None:
        for (names, code), value in self._adopted.items():
            names.adopt(value, code)
