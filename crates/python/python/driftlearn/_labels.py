"""Python's labels for a model's classes, of which a checkpoint keeps the names."""

import ast
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import one_column
from ._cells import is_missing
from ._checks import placed, shown
from ._core import MAX_CLASSES


def spelled(value: Any) -> str:
    """The name of a label or an id. `1`, `1.0` and `"1"` have one."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


class Labels:
    """`given` has, for each class that a label has stood for, the first that did."""

    def __init__(self, names: list[str], given: dict[int, Any]) -> None:
        self.names = names
        self.given = given
        # A class that only the command has met is read as pandas would read it.
        has_texts = any(isinstance(label, str) for label in given.values())
        guesses = names if has_texts else _guessed(names)
        #: The label of each class.
        self.all: list[Any] = [given.get(code, guess) for code, guess in enumerate(guesses)]
        #: The class of each label that has been given.
        self.codes: dict[Any, int] = {label: code for code, label in given.items()}
        self.codes_by_name = {spelled(label): code for code, label in given.items()}
        self.codes_by_name |= {name: code for code, name in enumerate(names)}

    @classmethod
    def from_literals(cls, names: list[str], literals: list[str | None]) -> "Labels":
        given = {}
        for code, literal in enumerate(literals[: len(names)]):
            with suppress(ValueError, SyntaxError, TypeError):
                given[code] = ast.literal_eval(literal or "")
        return cls(names, given)

    def literals(self) -> list[str | None]:
        """What a checkpoint keeps of the labels."""
        literals: list[str | None] = [None] * len(self.names)
        for code, label in self.given.items():
            literals[code] = repr(label.item() if isinstance(label, np.generic) else label)
        return literals

    def order(self) -> list[int]:
        """The classes by their sorted labels, as scikit-learn expects them."""
        with suppress(TypeError):
            return sorted(range(len(self.all)), key=self.all.__getitem__)
        return sorted(range(len(self.all)), key=self.names.__getitem__)

    def array(self) -> NDArray[Any]:
        kind, *others = set(map(type, self.all)) or {object}
        if not others and (kind in (bool, int, float) or issubclass(kind, np.generic)):
            with suppress(OverflowError):
                return np.array(self.all, kind if kind is int else None)
        return np.fromiter(self.all, object, len(self.all))


class Draft:
    """The classes of one call's labels. It changes no model, so refused rows leave no trace.

    `find_class` gives the class that the command would take a name for.
    """

    def __init__(self, labels: Labels, find_class: Callable[[str], int | None]) -> None:
        self._labels = labels
        self._find_class = find_class
        self._codes: dict[Any, int] = {}
        #: The names of the classes that are to be added, with their codes.
        self.new: dict[str, int] = {}
        #: The first label of each class that has had none.
        self.given: dict[int, Any] = {}

    def code(self, label: Any) -> int | None:
        """None for a missing label."""
        try:
            code = self._labels.codes.get(label, self._codes.get(label))
        except TypeError:
            raise TypeError(f"{shown(label)} cannot be hashed, so it is no label") from None
        if code is not None:
            return code
        if is_missing(label) or (isinstance(label, str) and not label):
            return None
        if isinstance(label, float) and math.isinf(label):
            raise ValueError(f"the label {label} is no class")
        code = self._code_of_name(spelled(label))
        self._codes[label] = code
        if code not in self._labels.given:
            self.given.setdefault(code, label)
        return code

    def _code_of_name(self, name: str) -> int:
        code = self._labels.codes_by_name.get(name, self.new.get(name))
        if code is not None:
            return code
        # `True` may stand for a file's `1`. But labels that a program tells apart stay apart.
        code = self._find_class(name)
        if code is not None and code not in self._labels.given and code not in self.given:
            return code
        code = len(self._labels.names) + len(self.new)
        if code == MAX_CLASSES:
            raise ValueError(
                f"there are more classes than the limit of {MAX_CLASSES}; are they continuous?"
            )
        self.new[name] = code
        return code

    def codes(self, y: Any, rows: int | None, name: str = "y") -> NDArray[np.int64]:
        """-1 for a missing label. Classes are added in the order in which they appear."""
        if rows and _are_close_integers(y, rows):
            with suppress(ValueError):  # the slow way names the row
                return self._codes_of_integers(np.asarray(y))
        labels = one_column(name, y, rows)
        try:
            codes = dict.fromkeys(labels, -1)
        except TypeError as error:
            raise TypeError(f"{name}: each label must be a number or a name ({error})") from None
        for label in codes:
            try:
                codes[label] = self._numbered(label)
            except ValueError as error:
                row = next(row for row, other in enumerate(labels) if other is label)
                raise placed(error, f"{name}, row {row}") from None
        return np.fromiter(map(codes.__getitem__, labels), np.int64, len(labels))

    def _numbered(self, label: Any) -> int:
        code = self.code(label)
        return -1 if code is None else code

    def _codes_of_integers(self, labels: NDArray[Any]) -> NDArray[np.int64]:
        """Without a Python object for each row."""
        offsets = labels.astype(np.int64, copy=False) - int(labels.min())
        first = np.full(offsets.max() + 1, len(labels))
        np.minimum.at(first, offsets, np.arange(len(labels)))
        codes = np.zeros(len(first), np.int64)
        for row in np.sort(first[first < len(labels)]):
            codes[offsets[row]] = self._numbered(labels[row].item())
        return codes.take(offsets)


def _are_close_integers(y: Any, rows: int) -> bool:
    dtype = getattr(y, "dtype", None)
    plain = isinstance(dtype, np.dtype) and dtype.kind in "bi" and not np.ma.isMaskedArray(y)
    return plain and y.shape == (rows,) and int(y.max()) - int(y.min()) <= 2 * MAX_CLASSES


def _guessed(names: list[str]) -> list[Any]:
    truths = {"true": True, "false": False}
    for read in (int, float, lambda name: truths[name.lower()]):
        with suppress(ValueError, KeyError):
            guesses = [read(name) for name in names]
            if len(set(guesses)) == len(names) and not any(map(is_missing, guesses)):
                return guesses
    return list(names)
