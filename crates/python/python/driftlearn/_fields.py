"""Gaussian receptive fields, as a step in another library's pipeline."""

import sys
from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from . import _checks, _core
from ._cells import as_dict, column_name
from ._estimator import Estimator, not_fitted
from ._frames import frame_like
from ._river import join_river
from ._tables import Grid, grid


class _Learned:
    """The columns so far, and their ranges."""

    def __init__(self, names: list[str], ranges: _core.Fields) -> None:
        self.names = names
        self.ranges = ranges
        self.columns = _core.NumericColumns(names, strict=True)

    def with_columns(self, names: Iterable[str]) -> "_Learned":
        names = list(dict.fromkeys([*self.names, *names]))
        return self if len(names) == len(self.names) else _Learned(names, self.ranges)


class ReceptiveFields(Estimator):
    """Spreads each numeric feature over bell curves that cover its range so far.

    Before one of driftlearn's own models, use a spec such as `"grf:fields=5+pa"` instead.
    A column may first appear at any row. A cell that is no number raises `ValueError`.

    Args:
        fields: Curves for each feature, at least 3.
        gamma: Their spacing over their width. Larger means less overlap.
        spare: Has no effect, since any number of keys may appear later.
    """

    _supervised = False
    _output: str

    def __init__(self, fields: int = 3, gamma: float = 2.0, *, spare: int | None = None) -> None:
        _core.Fields(_checks.whole("fields", fields), gamma, [])
        _checks.whole("spare", 0 if spare is None else spare, most=_core.MAX_COLUMNS)
        self.fields, self.gamma, self.spare = fields, gamma, spare
        self._learned: _Learned | None = None

    def learn_one(self, x: Mapping[Any, Any]) -> None:
        """Widens the ranges to take in `x`."""
        learned = (self._learned or self._start()).with_columns(map(column_name, as_dict(x)))
        learned.ranges.learn_one(learned.columns.row(x))
        self._learned = learned

    def transform_one(self, x: Mapping[Any, Any]) -> dict[str, float]:
        """Each field's excitation, under `KEY_0`, `KEY_1`, ...; empty before the first row."""
        if (learned := self._learned) is None:
            return {}
        excited = learned.ranges.transform_one(learned.columns.row(x))
        return dict(zip(self._names(learned.names), excited, strict=True))

    def learn_many(self, X: Any) -> None:
        """Does what `learn_one` would for each row of a frame."""
        given = grid(X)
        names = given.own_names()
        learned = (self._learned or self._start()).with_columns(names)
        table = given.table(names, names)
        table.are_dicts = True
        learned.ranges.learn(learned.columns.matrix(table))
        self._learned = learned

    def transform_many(self, X: Any) -> Any:
        """What `transform_one` would give for each, as a frame."""
        if (learned := self._learned) is None:
            return frame_like(X, {})
        given = grid(X)
        names = given.own_names()
        table = given.table(names, sorted(set(names) & set(learned.names)))
        table.are_dicts = True
        return self._as_frame(X, learned.ranges.transform(learned.columns.matrix(table)))

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Widens the ranges to take in `X`."""
        given = grid(X)
        learned = self._learned or self._start()
        names = given.names_beside(learned.names, type(self).__name__)
        learned = learned.with_columns(names)
        learned.ranges.learn(learned.columns.matrix(given.table(names, learned.names)))
        self._learned = learned
        return self

    def fit(self, X: Any, y: Any = None) -> Self:
        """Takes the ranges of `X` alone."""
        given = grid(X)
        given.check_not_empty()
        self._learned = self.clone().partial_fit(given)._learned
        return self

    def transform(self, X: Any) -> Any:
        """`fields` columns for each of `X`. A missing value excites none."""
        return self._transform(X, grid(X))

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        given = grid(X)
        return self.fit(given)._transform(X, given)

    def set_output(
        self, *, transform: Literal["default", "pandas", "polars"] | None = None
    ) -> Self:
        """Makes `transform` give a frame, as in scikit-learn."""
        _checks.one_of("transform", transform, ("default", "pandas", "polars", None))
        if transform:
            self._output = transform
        return self

    def _transform(self, X: Any, given: Grid) -> Any:
        learned = self._fitted()
        table = given.table(given.names_beside(learned.names, type(self).__name__), learned.names)
        excited = learned.ranges.transform(learned.columns.matrix(table))
        sklearn = sys.modules.get("sklearn")
        usual = sklearn.get_config()["transform_output"] if sklearn else "default"
        output = getattr(self, "_output", usual)
        return excited if output == "default" else self._as_frame(X, excited, output)

    def _as_frame(self, X: Any, excited: NDArray[np.float64], library: str = "") -> Any:
        names = self._names(self._fitted().names)
        return frame_like(X, dict(zip(names, excited.T, strict=True)), library)

    @property
    def n_features_in_(self) -> int:
        return len(self._fitted().names)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        names = self._fitted().names if input_features is None else input_features
        return np.array(self._names(names), object)

    def __getstate__(self) -> dict[str, Any]:
        if self._learned is None:
            return vars(self)
        return vars(self) | {"_learned": (self._learned.names, self._learned.ranges.to_bytes())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        match state["_learned"]:
            case (names, stored):
                self._learned = _Learned(names, _core.Fields(self.fields, self.gamma, stored))
            case (features, spare, stored):  # as the first release pickled it
                names = [feature["name"] for feature in features[: len(features) - spare]]
                self._learned = _Learned(names, _core.Fields(self.fields, self.gamma, [stored]))

    def __sklearn_is_fitted__(self) -> bool:
        return self._learned is not None

    def __sklearn_tags__(self) -> Any:
        utils = import_module("sklearn.utils")
        return utils.Tags(
            estimator_type=None,
            target_tags=utils.TargetTags(required=False),
            transformer_tags=utils.TransformerTags(),
            input_tags=utils.InputTags(allow_nan=True, sparse=True),
        )

    def _names(self, keys: list[str]) -> list[str]:
        return [f"{key}_{field}" for key in keys for field in range(self.fields)]

    def _start(self) -> _Learned:
        return _Learned([], _core.Fields(self.fields, self.gamma, []))

    def _fitted(self) -> _Learned:
        if self._learned is None:
            raise not_fitted("the encoder has seen no rows; fit it first")
        return self._learned


join_river(ReceptiveFields, "MiniBatchTransformer")
