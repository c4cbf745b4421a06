"""Any of driftlearn's regressors, row by row or block by block."""

from collections.abc import Collection, Hashable
from importlib import import_module
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from . import _aims
from ._arrays import weights
from ._cells import as_dict, is_missing
from ._estimator import not_fitted
from ._frames import series_like
from ._labels import Draft, spelled
from ._learner import Dates, Decimal, Learner, Row
from ._river import join_river
from ._tables import Table, grid
from ._targets import target, targets


class Forecast(NamedTuple):
    """A number, and the interval that holds 90% of such targets."""

    prediction: float
    low: float
    high: float


class Regressor(Learner):
    """A regressor that keeps learning. It reads its rows as the command reads a file's.

    The arguments are those of `Classifier`, but for those that find and flag a class.

    Args:
        spec: The model, such as `"linear"` or `"auto:loss=squared"`; `catalogue()` lists them.
        assume: The target of a row that hears nothing in `process_one` or `evaluate`, such as 0.
    """

    _estimator_type = "regressor"
    _task = "regress"

    def __init__(
        self,
        spec: str = "auto",
        *,
        seed: int = 1,
        features: Collection[Any] | None = None,
        nominal: Collection[Any] | None = None,
        text: Collection[Any] | None = None,
        time: Hashable | None = None,
        ignore: Collection[Any] | None = None,
        dates: Dates | None = None,
        decimal: Decimal | None = None,
        missing: Collection[Any] | None = None,
        strict: bool = False,
        spare: int | None = None,
        absent: Literal["missing", "zero"] = "missing",
        target: str | None = None,
        weight: Hashable | None = None,
        assume: float | None = None,
        after: _aims.Span | None = None,
        max_memory: int | str | None = None,
        max_pending: int = 100_000,
        threads: int = 1,
    ) -> None:
        self._keep(locals())

    def learn_one(self, x: Row, y: Any, w: float | None = None) -> None:
        """Learns that `x` has the target `y`, in a row that counts `w` times."""
        with self._lock:
            if (number := target(y)) is None:
                raise ValueError(f"the target is {y}, so there is nothing to learn")
            engine = self._engine or self._start(x)
            engine.model.learn_one(x, number, None, w)
            self._engine = engine

    def predict_one(self, x: Row) -> float:
        """The number; as in River, 0 while the model has no opinion."""
        forecast = self.forecast_one(x)
        return forecast.prediction if forecast else 0.0

    def forecast_one(self, x: Row) -> Forecast | None:
        """The number with its interval, or None while the model has no opinion."""
        if not (engine := self._engine):
            as_dict(x)
            return None
        return _forecast(engine.model.answer_one(x))

    def process_one(
        self, x: Row, y: Any = None, *, id: Any = None, w: float | None = None
    ) -> Forecast | None:
        """Gives the forecast, and then scores and learns the row if it has a target.

        A row with an id and no target is held. When a target comes with that id, and `x` may then
        be empty, the held row is learned and its answer is given again. An unknown or repeated
        target gets no answer. `summary()` has the scores.
        """
        return self._process(x, y, id, w)[0]

    def _process(
        self, x: Row, y: Any, id: Any, w: float | None = None
    ) -> tuple[Forecast | None, str]:
        """Also says whether a target was `matched`, `unknown`, `repeated` or `too_late`."""
        with self._lock:
            name = "" if is_missing(id) else spelled(id)
            engine = self._engine or self._start(x)
            answer, label = engine.model.process_one(x, target(y), None, name, w, self.max_pending)
            self._engine = engine
            return _forecast(answer), label

    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learns the rows that have a target, in order. If any is bad, none is learned."""
        with self._lock:
            return self._learn(X, y, sample_weight)

    def predict(self, X: Any) -> NDArray[np.float64]:
        """The number of each row."""
        return self._answers(X)[:, 0].copy()

    def predict_many(self, X: Any) -> Any:
        """What `predict_one` would give for each row of a frame, as a series."""
        if not self._engine:
            return series_like(X, np.zeros(grid(X).rows))
        with self._lock:
            return series_like(X, self._answer_block(X, 1, are_dicts=True)[1][:, 0])

    def predict_interval(self, X: Any) -> NDArray[np.float64]:
        """The low and the high end of each row's 90% interval, as two columns."""
        return self._answers(X)[:, 1:].copy()

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R² on the rows that have a target, as scikit-learn has it. Nothing is learned."""
        answers = self.predict(X)
        truths = targets(y, len(answers))
        counts = weights("sample_weight", sample_weight, len(answers))
        known = ~np.isnan(truths)
        counts = None if counts is None else counts[known]
        answers, truths = answers[known], truths[known]
        error = np.average((truths - answers) ** 2, weights=counts)
        variance = np.average((truths - np.average(truths, weights=counts)) ** 2, weights=counts)
        return float(1 - error / variance) if variance else float(error == 0)

    def __sklearn_tags__(self) -> Any:
        utils = import_module("sklearn.utils")
        return utils.Tags(
            estimator_type="regressor",
            target_tags=utils.TargetTags(required=True),
            regressor_tags=utils.RegressorTags(),
            input_tags=utils.InputTags(allow_nan=True, sparse=True, string=True),
        )

    def _label(self, table: Table, draft: Draft, y: Any) -> None:
        table.targets = targets(y, table.rows)

    def _answers(self, X: Any) -> NDArray[np.float64]:
        with self._lock:
            opinions, answers, _ = self._answer_block(X, 3)
            if (opinions < 0).any():
                raise not_fitted("the model has seen no targets; teach it some first")
            return answers


def _forecast(answer: list[float]) -> Forecast | None:
    return Forecast(*answer) if answer else None


join_river(Regressor, "MiniBatchRegressor")
