"""Any of driftlearn's classifiers, row by row or block by block."""

import json
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from . import _aims
from ._arrays import weights
from ._cells import as_dict, is_missing
from ._estimator import not_fitted
from ._frames import frame_like, series_like
from ._labels import Draft, spelled
from ._learner import Dates, Decimal, Learner, Row
from ._river import join_river
from ._tables import Table, grid


@dataclass(frozen=True)
class Explanation:
    """A model's rules or largest weights."""

    #: For people, a line each.
    text: str
    #: For programs, as `driftlearn run --explain --json` gives them.
    data: dict[str, Any]

    def __str__(self) -> str:
        return self.text


class Classifier(Learner):
    """A classifier that keeps learning. It reads its rows as the command reads a file's.

    Each column's kind is told from its values, and a column may first appear at any row.

    Args:
        spec: The model, such as `"ht"` or `"grf:fields=5+pa"`; `catalogue()` lists them.
        seed: The seed of its random choices.
        features: The columns. Others are then passed over, unless `spare` is given.
        nominal: Columns to read as categories, whatever they look like.
        text: Columns to read as words.
        time: The column with the rows' clock. It may hold Unix times.
        ignore: Columns to leave out.
        dates: The order of day and month, `dmy` or `mdy`, where the cells do not show it.
        decimal: The decimal mark of numbers that come as text, `point` or `comma`.
        missing: Further marks of a missing value, such as `[-999]`.
        strict: Raise `ValueError` at a cell that cannot be read. Otherwise the cell is missing,
            with a `DataWarning`.
        spare: Features kept for columns that appear later, which any model then has at once.
        absent: With `zero`, a number whose key a dict lacks is always 0. Otherwise it is 0 in
            columns that look like counts, and missing in others.
        target: The label's name in checkpoints; by default that of the first `y`, or `class`.
        positive: The class to find. By default, of two, `1`, `True` or `"yes"`, or else the rarer.
        threshold: Flags the rows for which that class has at least this probability.
        flag_top: Flags this share of the rows, such as `0.01` or `"1%"`: the likeliest of the latest.
        weight: The column with the rows' weights. It is no feature.
        assume: The label of a row that hears nothing in `process_one` or `evaluate`.
        after: How long every row then waits: a number of rows, or with `time` a length as `"30d"`.
        max_memory: The model's budget, in bytes or as in `"1MB"`; by default 1 GiB.
        max_pending: The most rows that `process_one` holds for their labels.
        threads: The most threads that it may use. Results do not depend on it.
    """

    _multiclass = True
    _estimator_type = "classifier"
    _task = "classify"
    threshold: float | str | None
    flag_top: float | str | None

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
        positive: Any = None,
        threshold: float | str | None = None,
        flag_top: float | str | None = None,
        weight: Hashable | None = None,
        assume: Any = None,
        after: _aims.Span | None = None,
        max_memory: int | str | None = None,
        max_pending: int = 100_000,
        threads: int = 1,
    ) -> None:
        self._keep(locals())

    def learn_one(self, x: Row, y: Any, w: float | None = None) -> None:
        """Learns that `x` has the label `y`, in a row that counts `w` times."""
        with self._lock:
            engine = self._engine or self._start(x)
            try:
                code: int | None = engine.labels.codes.get(y)
            except TypeError:  # the draft says what is wrong with it
                code = None
            if code is not None:
                return engine.model.learn_one(x, code, None, w)
            draft = engine.draft()
            if (code := draft.code(y)) is None:
                raise ValueError(f"the label is {y}, so there is nothing to learn")
            with self._teaching(engine, draft):
                engine.model.learn_one(x, code, next(iter(draft.new), None), w)

    def predict_one(self, x: Row) -> Any:
        """The likeliest label, or None while the model has no opinion."""
        with self._lock:
            if not (engine := self._engine):
                as_dict(x)
                return None
            code = engine.model.predict_one(x)
            return None if code is None else engine.labels.all[code]

    def predict_proba_one(self, x: Row) -> dict[Any, float]:
        """Each label's probability; empty while the model has no opinion."""
        with self._lock:
            if not (engine := self._engine):
                as_dict(x)
                return {}
            return dict(zip(engine.labels.all, engine.model.answer_one(x), strict=False))

    def flag_one(self, x: Row) -> bool:
        """Whether `threshold` or `flag_top` flags the row. Nothing is learned."""
        self._check_flag_rule()
        return self._engine is not None and self._engine.model.flag_one(x)

    def process_one(
        self, x: Row, y: Any = None, *, id: Any = None, w: float | None = None
    ) -> dict[Any, float]:
        """Gives each label's probability, and then scores and learns the row if it has a label.

        A row with an id and no label is held. When a label comes with that id, and `x` may then
        be empty, the held row is learned and its answer is given again. An unknown or repeated
        label gets no answer. `summary()` has the scores.
        """
        return self._process(x, y, id, w)[0]

    def _process(
        self, x: Row, y: Any, id: Any, w: float | None = None
    ) -> tuple[dict[Any, float], str]:
        """Also says whether a label was `matched`, `unknown`, `repeated` or `too_late`."""
        with self._lock:
            name = "" if is_missing(id) else spelled(id)
            engine = self._engine or self._start(x)
            draft = engine.draft()
            code = draft.code(y)
            if self._engine and not draft.given:
                shares, label = engine.model.process_one(x, code, None, name, w, self.max_pending)
            else:
                new = next(iter(draft.new), None)
                with self._teaching(engine, draft):
                    shares, label = engine.model.process_one(
                        x, code, new, name, w, self.max_pending
                    )
            return dict(zip(engine.labels.all, shares, strict=False)), label

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learns the labelled rows in order. If any is bad, none is learned.

        `classes` may name labels before they occur, but need not. If the rows are sorted by label,
        `auto` takes the labels in turn.
        """
        with self._lock:
            return self._learn(X, y, sample_weight, classes)

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest label of each row; the first ever met while the model has no opinion."""
        with self._lock:
            codes: NDArray[np.intp] = self._probabilities(X).argmax(axis=1)
            return self._fitted().labels.array()[codes]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """A column for each of `classes_`; all alike while the model has no opinion."""
        with self._lock:
            return self._probabilities(X)[:, self._fitted().labels.order()]

    def predict_many(self, X: Any) -> Any:
        """What `predict_one` would give for each row of a frame, as a series."""
        with self._lock:
            if not (engine := self._engine):
                return series_like(X, np.full(grid(X).rows, None))
            codes = self._answer_block(X, 0, are_dicts=True)[0]
            labels = engine.labels.array()
        if (codes < 0).any():
            labels = np.append(labels.astype(object), np.array([None]))
        return series_like(X, labels[codes])

    def predict_proba_many(self, X: Any) -> Any:
        """What `predict_proba_one` would give for each, as a frame with a column for each label."""
        with self._lock:
            if not (engine := self._engine):
                return frame_like(X, {})
            labels = engine.labels
            shares = self._answer_block(X, len(labels.all), are_dicts=True)[1]
        return frame_like(X, {labels.all[code]: shares[:, code] for code in labels.order()})

    def flag(self, X: Any) -> NDArray[np.bool_]:
        """Whether `threshold` or `flag_top` flags each row. Nothing is learned."""
        self._check_flag_rule()
        return self._answer_block(X, 0)[2]

    def _check_flag_rule(self) -> None:
        if self.threshold is None and self.flag_top is None:
            raise ValueError("there is no rule for flags; give the model threshold or flag_top")

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the labelled rows that are predicted right. Nothing is learned."""
        with self._lock:
            answers = self._probabilities(X).argmax(axis=1)
            codes = self._fitted().draft().codes(y, len(answers))
            counts = weights("sample_weight", sample_weight, len(codes))
            counts = np.ones(len(codes)) if counts is None else counts
            return float(np.average((answers == codes)[codes >= 0], weights=counts[codes >= 0]))

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels so far, sorted."""
        with self._lock:
            labels = self._fitted().labels
        return labels.array()[labels.order()]

    def explain(self, x: Row | None = None) -> Explanation:
        """The model's rules or largest weights, or those that bear on one row."""
        if (found := self._fitted().model.explain(x)) is None:
            raise ValueError(
                f"{self.spec!r} has no rules or weights; try 'thrfuzzy', a tree or a linear model"
            )
        return Explanation(found[0], json.loads(found[1]))

    def __sklearn_tags__(self) -> Any:
        utils = import_module("sklearn.utils")
        return utils.Tags(
            estimator_type="classifier",
            target_tags=utils.TargetTags(required=True),
            classifier_tags=utils.ClassifierTags(),
            input_tags=utils.InputTags(allow_nan=True, sparse=True, string=True),
        )

    def _label(self, table: Table, draft: Draft, y: Any) -> None:
        table.classes = draft.codes(y, table.rows)

    def _probabilities(self, X: Any) -> NDArray[np.float64]:
        engine = self._fitted()
        if not (classes := len(engine.labels.all)):
            raise not_fitted("the model has seen no labels; teach it some first")
        shares = self._answer_block(X, classes)[1]
        shares[~shares.any(axis=1)] = 1 / classes
        return shares


join_river(Classifier, "MiniBatchClassifier")
