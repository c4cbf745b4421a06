"""Python's labels for a model's classes."""

import ast
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._checks import shown
from ._core import MAX_CLASSES
from ._names import Draft, Names, is_missing, spellings
from ._tables import one_column, translated

#: A label with more different fractions than this is a quantity.
_MOST_FRACTIONS = 20


class Labels:
    def __init__(self, names: list[str], literals: list[str] | None = None) -> None:
        self.names = Names(names, MAX_CLASSES)
        for code, literal in enumerate((literals or [])[: len(names)]):
            with suppress(ValueError, SyntaxError, TypeError):
                self.names.adopt(ast.literal_eval(literal), code)
        self.refresh()

    def refresh(self) -> None:
        """Follows the names. One that no label has stood for is read as pandas would read it."""
        given, names = self.names.values, self.names.names
        guesses = names if any(isinstance(v, str) for v in given.values()) else _guessed(names)
        #: The label of each class.
        self.all: list[Any] = [given.get(code, guess) for code, guess in enumerate(guesses)]
        #: The class of each label that has been given.
        self.given: dict[Any, int] = {label: code for code, label in given.items()}

    def literals(self) -> list[str] | None:
        """What a checkpoint keeps of the labels that their names do not tell."""
        plain = [label.item() if isinstance(label, np.generic) else label for label in self.all]
        literals = list(map(repr, plain))
        if literals == list(map(repr, _guessed(self.names.names))):
            return None
        return literals

    def code(self, label: Any, draft: Draft) -> int | None:
        """None for a missing label."""
        if self.names.find(label) is None:
            if is_missing(label) or (isinstance(label, str) and not label):
                return None
            if isinstance(label, float) and math.isinf(label):
                raise ValueError(f"the label {label} is no class")
            fractional = _is_fraction(spellings(label)[0])
            if fractional and sum(map(_is_fraction, draft.all(self.names))) >= _MOST_FRACTIONS:
                raise ValueError(f"the labels look continuous, as {shown(label)} does")
        if (code := draft.code(self.names, label)) is None:
            raise ValueError(f"there are more classes than the limit of {MAX_CLASSES}")
        return code

    def codes(self, y: Any, draft: Draft, rows: int | None, name: str = "y") -> NDArray[np.int64]:
        """-1 for a missing label."""

        def code(label: Any) -> int:
            return -1 if (found := self.code(label, draft)) is None else found

        if rows and _are_close_integers(y, rows):
            with suppress(ValueError):  # the slow way names the row
                return _looked_up(np.asarray(y), code)
        return translated(one_column(name, y, rows), code, np.int64, name)

    def restore(self, labels: dict[int, Any]) -> None:
        """Takes the labels themselves, which a pickle keeps beside the checkpoint."""
        self.names.values.clear()
        for code, label in labels.items():
            self.names.adopt(label, code)
        self.refresh()

    def order(self) -> list[int]:
        """The classes by their sorted labels, as scikit-learn expects them."""
        with suppress(TypeError):
            return sorted(range(len(self.all)), key=self.all.__getitem__)
        return sorted(range(len(self.all)), key=self.names.names.__getitem__)

    def array(self) -> NDArray[Any]:
        kind, *others = set(map(type, self.all)) or {object}
        if not others and (kind in (bool, int, float) or issubclass(kind, np.generic)):
            with suppress(OverflowError):
                return np.array(self.all, kind if kind is int else None)
        return np.fromiter(self.all, object, len(self.all))


def _are_close_integers(y: Any, rows: int) -> bool:
    dtype = getattr(y, "dtype", None)
    plain = isinstance(dtype, np.dtype) and dtype.kind in "bi" and not np.ma.isMaskedArray(y)
    return plain and y.shape == (rows,) and int(y.max()) - int(y.min()) <= 2 * MAX_CLASSES


def _looked_up(labels: NDArray[Any], code: Callable[[Any], int]) -> NDArray[np.int64]:
    """As `translated`, without a Python object for each row."""
    offsets = labels.astype(np.int64, copy=False) - int(labels.min())
    first = np.full(offsets.max() + 1, len(labels))
    np.minimum.at(first, offsets, np.arange(len(labels)))
    codes = np.zeros(len(first), np.int64)
    for row in np.sort(first[first < len(labels)]):
        codes[offsets[row]] = code(labels[row].item())
    return codes.take(offsets)


def _is_fraction(name: str) -> bool:
    try:
        return float(name) % 1 > 0
    except ValueError:
        return False


def _guessed(names: list[str]) -> list[Any]:
    truths = {"true": True, "false": False}
    for read in (int, float, lambda name: truths[name.lower()]):
        with suppress(ValueError, KeyError):
            guesses = [read(name) for name in names]
            if len(set(guesses)) == len(names) and not any(map(is_missing, guesses)):
                return guesses
    return list(names)
