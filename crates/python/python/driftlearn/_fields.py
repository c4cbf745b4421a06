"""Gaussian receptive fields, as a step in another library's pipeline."""

from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _checks, _core
from ._columns import Columns, Row, check_row, first_features
from ._estimator import Estimator, join_river, not_fitted
from ._names import Draft
from ._tables import Table, table


class ReceptiveFields(Estimator):
    """Spreads each numeric feature over bell curves that cover its range so far.

    Before one of driftlearn's own models, use a spec such as `"grf:fields=5+pa"` instead.

    Args:
        fields: Curves for each feature, at least 3.
        gamma: Their spacing over their width. Larger means less overlap.
        spare: Columns kept for keys that appear later, as in `Classifier`.
    """

    _supervised = False

    def __init__(self, fields: int = 3, gamma: float = 2.0, *, spare: int | None = None) -> None:
        _core.Fields(1, _checks.whole("fields", fields), gamma)
        _checks.whole("spare", 0 if spare is None else spare, most=_core.MAX_COLUMNS)
        self.fields, self.gamma, self.spare = fields, gamma, spare
        self._learned: tuple[Columns, _core.Fields] | None = None

    def learn_one(self, x: Row) -> None:
        """Widens the ranges to take in `x`."""
        (columns, encoder), draft = self._learned or self._start(check_row(x)), Draft()
        row = columns.row(x, draft, learning=True)
        columns.refuse_categories(draft)
        encoder.learn_one(row)
        columns.commit(draft)
        self._learned = columns, encoder

    def transform_one(self, x: Row) -> dict[str, float]:
        """Each field's excitation, under `KEY_0`, `KEY_1`, ...; empty before the first row."""
        if self._learned is None:
            return {}
        columns, encoder = self._learned
        excited = encoder.transform_one(columns.row(x, Draft(), learning=False))
        return dict(zip(self._names(columns.keys.names), excited, strict=False))

    def partial_fit(self, X: Any, y: Any = None) -> "ReceptiveFields":
        """Widens the ranges to take in `X`."""
        given, draft = table(X), Draft()
        columns, encoder = self._learned or self._start(given)
        x = columns.matrix(given, draft, learning=True)
        columns.refuse_categories(draft)
        encoder.learn(x)
        columns.commit(draft)
        self._learned = columns, encoder
        return self

    def fit(self, X: Any, y: Any = None) -> "ReceptiveFields":
        """Takes the ranges of `X` alone."""
        self._learned = self.clone().partial_fit(X)._learned
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        """`fields` columns for each of `X`. A missing value excites none."""
        columns, encoder = self._fitted()
        excited = encoder.transform(columns.matrix(table(X), Draft(), learning=False))
        return excited[:, : len(columns.keys.names) * self.fields]

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[np.float64]:
        return self.fit(X).transform(X)

    @property
    def n_features_in_(self) -> int:
        return len(self._fitted()[0].keys.names)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        names = self._fitted()[0].keys.names if input_features is None else input_features
        return np.array(self._names(names), object)

    def __getstate__(self) -> dict[str, Any]:
        if self._learned is None:
            return vars(self)
        columns, encoder = self._learned
        return vars(self) | {"_learned": (columns.features(), columns.spare, encoder.to_bytes())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if state["_learned"]:
            features, spare, encoder = state["_learned"]
            self._learned = Columns(features, spare), _core.Fields.from_bytes(encoder)

    def __sklearn_is_fitted__(self) -> bool:
        return self._learned is not None

    def __sklearn_tags__(self) -> Any:
        utils = import_module("sklearn.utils")
        return utils.Tags(
            estimator_type=None,
            target_tags=utils.TargetTags(required=False),
            transformer_tags=utils.TransformerTags(),
            input_tags=utils.InputTags(allow_nan=True),
        )

    def _names(self, keys: list[str]) -> list[str]:
        return [f"{key}_{field}" for key in keys for field in range(self.fields)]

    def _start(self, first: Row | Table) -> tuple[Columns, _core.Fields]:
        columns = Columns(*first_features(first, [], [], self.spare))
        columns.refuse_categories()
        return columns, _core.Fields(columns.width, self.fields, self.gamma)

    def _fitted(self) -> tuple[Columns, _core.Fields]:
        if self._learned is None:
            raise not_fitted("the encoder has seen no rows; fit it first")
        return self._learned


join_river(ReceptiveFields, "Transformer")
