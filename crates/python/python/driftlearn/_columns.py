"""From dicts, arrays and frames to the rows of numbers that a model takes."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._checks import shown
from ._core import MAX_CATEGORIES, MAX_COLUMNS, MAX_MAGNITUDE, Keys
from ._names import Draft, Names, key_spellings
from ._tables import Table, placed, translated
from ._values import holds_categories, is_absent, is_category, quantity

Row = Mapping[Any, Any]
#: Spare columns of a model whose columns are those of its first dict.
USUAL_SPARE = 8
_NOMINAL = {"nominal": {"declared": None}}


def check_row(x: object) -> Row:
    if isinstance(x, Mapping):
        return x
    raise TypeError(f"a row must be a dict of features, got {shown(x)}")


def first_features(
    first: Row | Table, declared: list[Any], nominal: list[Any], spare: int | None
) -> tuple[list[dict[str, Any]], int]:
    """The features of a new model as a checkpoint holds them, and how many of them are spare."""
    if isinstance(first, Table):
        keys: list[Any] = first.keys or declared or [f"x{i + 1}" for i in range(len(first.columns))]
        kinds = {
            key: place in first.categorical
            or (first.keys is None and place in nominal)
            or (column.dtype.kind in "OU" and holds_categories(column[:1000]))
            for place, (key, column) in enumerate(zip(keys, first.columns, strict=False))
        }
        if unknown := [n for n in nominal if n not in keys and n not in range(len(keys))]:
            raise ValueError(f"nominal= lists {shown(unknown)}, which X does not have")
    else:
        kinds = {key: is_category(value) for key, value in first.items() if not is_absent(value)}
        kinds |= {key: True for key in nominal}
        if not declared:
            # A key without a value has no kind yet, so it waits among the spare columns.
            spare = (USUAL_SPARE if spare is None else spare) + len(first.keys() - kinds.keys())
    spare = spare or 0
    features = [
        _feature(key_spellings(key)[0], key in nominal or kinds.get(key, False))
        for key in declared or kinds
    ]
    if len({feature["name"] for feature in features}) < len(features):
        raise ValueError("two features have the same name")
    if not 1 <= len(features) + spare <= MAX_COLUMNS:
        raise ValueError(f"there must be 1 to {MAX_COLUMNS} features, got {len(features) + spare}")
    return features + [_feature(f"(spare {i + 1})", False) for i in range(spare)], spare


def _feature(name: str, nominal: bool) -> dict[str, Any]:
    return {"name": name, "kind": _NOMINAL if nominal else "numeric", "categories": []}


class Columns:
    """A model's features: those with names, and then the spare ones."""

    def __init__(
        self,
        features: list[dict[str, Any]],
        spare: int,
        unused: Iterable[str] = (),
        zeros: bool = False,
        selects: bool = False,
    ) -> None:
        """With `zeros` an absent number is 0, and with `selects` other keys are passed over."""
        self._absent, self._selects = 0.0 if zeros else math.nan, selects
        self._stored = features
        self._unused = set(unused)
        self.width = len(features)
        self.keys = Names(
            (one["name"] for one in features[: self.width - spare]), self.width, key_spellings
        )
        self._categories = [Names(one["categories"], MAX_CATEGORIES) for one in features]
        self.nominal = {i for i, one in enumerate(features) if one["kind"] != "numeric"}
        self.commit(Draft())

    @property
    def spare(self) -> int:
        return self.width - len(self.keys.names)

    def features(self) -> list[dict[str, Any]]:
        """As a checkpoint holds them."""
        named = [
            {
                "name": name,
                "kind": _NOMINAL if i in self.nominal and one["kind"] == "numeric" else one["kind"],
                "categories": self._categories[i].names,
            }
            for i, (name, one) in enumerate(zip(self.keys.names, self._stored, strict=False))
        ]
        return named + self._stored[len(named) :]

    def coded_by_numbers(self) -> list[str]:
        """The nominal columns that their values would not show to be so."""
        places = sorted(self.nominal)
        return [
            self.keys.names[i] for i in places if not holds_categories(self._categories[i].names)
        ]

    def commit(self, draft: Draft) -> None:
        draft.commit()
        self.nominal |= draft.nominal
        self._blank = [math.nan if i in self.nominal else self._absent for i in range(self.width)]
        columns = [
            (
                self.keys.values.get(i, name),
                self._categories[i].codes if i in self.nominal else None,
            )
            for i, name in enumerate(self.keys.names)
        ]
        self.familiar = Keys(columns, self._blank, self._selects)

    def refuse_categories(self, draft: Draft | None = None) -> None:
        draft = draft or Draft()
        for place in self.nominal | draft.nominal:
            raise ValueError(f"{draft.all(self.keys)[place]!r} holds categories, not numbers")

    def row(self, x: Row, draft: Draft, learning: bool) -> list[float]:
        row = self._blank.copy()
        for key, value in check_row(x).items():
            try:
                if is_absent(value) and self.keys.find(key) is None:
                    continue
                if (place := self._place(key, [value], draft, learning)) is not None:
                    row[place] = self._number(place, value, draft)
            except (TypeError, ValueError) as error:
                raise placed(error, f"feature {shown(key)}") from None
        return row

    def matrix(self, given: Table, draft: Draft, learning: bool) -> NDArray[np.float64]:
        places = self._places(given, draft, learning)
        if given.numbers is not None and not self.nominal and len(places) == self.width:
            x = np.ascontiguousarray(given.numbers, np.float64)
            if -MAX_MAGNITUDE <= x.min(initial=0) and x.max(initial=0) <= MAX_MAGNITUDE:
                return x
        x = np.tile(np.array(self._blank, float), (given.rows, 1))
        for number, (place, column) in enumerate(zip(places, given.columns, strict=True)):
            if place is not None:
                what = f"column {given.keys[number] if given.keys else number!r}"
                x[:, place] = self._column(place, column, draft, what)
        return x

    def _places(self, given: Table, draft: Draft, learning: bool) -> list[int | None]:
        if given.keys is None:
            if len(given.columns) != len(self.keys.names):
                raise ValueError(
                    f"X has {len(given.columns)} features, but the model has {len(self.keys.names)}"
                )
            return list(range(len(given.columns)))
        present = set(map(self.keys.find, given.keys))
        if lacking := [name for i, name in enumerate(self.keys.names) if i not in present]:
            raise ValueError(f"X lacks the columns {shown(lacking)}; it has {shown(given.keys)}")
        places = []
        for key, column in zip(given.keys, given.columns, strict=True):
            try:
                places.append(self._place(key, column[:1000], draft, learning))
            except ValueError as error:
                raise placed(error, f"column {key!r}") from None
        return places

    def _place(self, key: Any, values: Any, draft: Draft, learning: bool) -> int | None:
        if self.keys.find(key) is not None:
            return draft.code(self.keys, key)
        if not learning or self._selects or key in self._unused:
            return None
        if (place := draft.code(self.keys, key)) is None:
            raise ValueError(
                f"it is new, and all {self.width} columns are taken;"
                " make the model with a larger spare=, or list the features in features="
            )
        if holds_categories(values):
            draft.nominal.add(place)
        return place

    def _number(self, place: int, value: Any, draft: Draft) -> float:
        if place not in self.nominal and place not in draft.nominal:
            return quantity(value)
        code = None if is_absent(value) else draft.code(self._categories[place], value)
        return math.nan if code is None else code

    def _column(self, place: int, column: NDArray[Any], draft: Draft, what: str) -> NDArray[Any]:
        if column.dtype.kind not in "biufOU":
            raise TypeError(f"{what} holds {column.dtype}, not numbers or categories")
        if column.dtype.kind in "biuf" and place not in self.nominal:
            numbers = column.astype(np.float64)
            if not (np.abs(numbers) > MAX_MAGNITUDE).any():
                return numbers
        return translated(column.tolist(), lambda v: self._number(place, v, draft), float, what)
