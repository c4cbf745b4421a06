"""Any of driftlearn's models, row by row or block by block."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from . import _checks, _core
from ._columns import Row, check_row, first_features
from ._engine import Engine
from ._estimator import Estimator, join_river, not_fitted
from ._names import Draft, is_missing, spellings
from ._tables import Table, table

#: What the quick way through a row raises. The careful way then finds what is new, or wrong.
_UNFAMILIAR = (AttributeError, KeyError, OverflowError, TypeError, ValueError)


@dataclass(frozen=True)
class Explanation:
    """A model's rules or largest weights."""

    #: For people, a line each.
    text: str
    #: For programs, as `driftlearn run --explain --json` gives them.
    data: dict[str, Any]

    def __str__(self) -> str:
        return self.text


class Classifier(Estimator):
    """A classifier that keeps learning. Its columns are those of the first rows that it learns.

    Args:
        spec: The model, such as `"ht"` or `"grf:fields=5+pa"`; `catalogue()` lists them.
        seed: The seed of its random choices.
        features: The columns. Others are then passed over, unless `spare` is given.
        nominal: Columns whose numbers are categories. Columns of text are so anyway.
        spare: Columns kept for keys that appear later: 8 if the columns are those of a first
            dict, and otherwise none.
        absent: What a number is whose key a dict lacks: `missing`, or `zero` as in word counts.
        target: The label's name in checkpoints; by default that of the first `y`, or `class`.
        max_memory: The model's budget, in bytes or as in `"1MB"`; by default 1 GiB.
        max_pending: The most rows that `process_one` holds for their labels.
        threads: The most threads that it may use. Results do not depend on it.
    """

    _supervised = _multiclass = True
    _estimator_type = "classifier"

    def __init__(
        self,
        spec: str = "auto",
        *,
        seed: int = 1,
        features: Collection[Any] | None = None,
        nominal: Collection[Any] | None = None,
        spare: int | None = None,
        absent: Literal["missing", "zero"] = "missing",
        target: str | None = None,
        max_memory: int | str | None = None,
        max_pending: int = 100_000,
        threads: int = 1,
    ) -> None:
        _core.check_spec(_checks.spec(spec))
        _checks.seed(seed)
        _checks.ordered_names("features", features)
        _checks.names("nominal", nominal)
        _checks.whole("spare", 0 if spare is None else spare, most=_core.MAX_COLUMNS)
        _checks.whole("max_pending", max_pending, least=1)
        _checks.whole("threads", threads, least=1)
        _budget(max_memory)
        if absent not in ("missing", "zero"):
            raise ValueError(f"absent must be 'missing' or 'zero', got {_checks.shown(absent)}")
        self.spec, self.seed, self.threads = spec, seed, threads
        self.features, self.nominal, self.spare, self.target = features, nominal, spare, target
        self.absent, self.max_memory, self.max_pending = absent, max_memory, max_pending
        self._engine: Engine | None = None

    def learn_one(self, x: Row, y: Any) -> None:
        """Learns that `x` has the label `y`."""
        if engine := self._engine:
            try:
                return engine.model.learn_one(x, engine.columns.familiar, engine.labels.given[y])
            except _UNFAMILIAR:
                pass
        engine, draft = engine or self._start(check_row(x)), Draft()
        row, code = engine.columns.row(x, draft, learning=True), engine.labels.code(y, draft)
        if code is None:
            raise ValueError(f"the label is {y}, so there is nothing to learn")
        engine.model.learn_one(row, None, code)
        engine.commit(draft)
        self._engine = engine

    def predict_one(self, x: Row) -> Any:
        """The likeliest label, or None while the model has no opinion."""
        if not (engine := self._engine):
            check_row(x)
            return None
        try:
            code = engine.model.predict_one(x, engine.columns.familiar)
        except _UNFAMILIAR:
            code = -1
        if code == -1:
            code = engine.model.predict_one(engine.columns.row(x, Draft(), learning=False), None)
        return None if code is None else engine.labels.all[code]

    def predict_proba_one(self, x: Row) -> dict[Any, float]:
        """Each label's probability; empty while the model has no opinion."""
        if not (engine := self._engine):
            check_row(x)
            return {}
        try:
            shares = engine.model.predict_proba_one(x, engine.columns.familiar)
        except _UNFAMILIAR:
            shares = None
        if shares is None:
            shares = engine.model.predict_proba_one(
                engine.columns.row(x, Draft(), learning=False), None
            )
        return dict(zip(engine.labels.all, shares, strict=False))

    def process_one(self, x: Row, y: Any = None, *, id: Any = None) -> dict[Any, float]:
        """Gives each label's probability, and then scores and learns the row if it has a label.

        A row with an id and no label is held. When a label comes with that id, and `x` may then
        be empty, the held row is learned and its answer is given again. An unknown or repeated
        label gets no answer. `summary()` has the scores.
        """
        return self._process(x, y, id)[0]

    def _process(self, x: Row, y: Any, id: Any) -> tuple[dict[Any, float], str]:
        """Also says whether a label was `matched`, `unknown` or `repeated`."""
        name, shares, label = "" if is_missing(id) else spellings(id)[0], None, ""
        if len(name.encode()) > _core.MAX_NAME_BYTES:
            raise ValueError(f"the id is longer than {_core.MAX_NAME_BYTES} bytes")
        if engine := self._engine:
            try:
                keys, code = engine.columns.familiar, None if y is None else engine.labels.given[y]
                shares, label = engine.model.process_one(x, keys, code, name, self.max_pending)
            except _UNFAMILIAR:
                pass
        if engine is None or shares is None:
            engine, draft = engine or self._start(check_row(x)), Draft()
            row, code = engine.columns.row(x, draft, learning=True), engine.labels.code(y, draft)
            shares, label = engine.model.process_one(row, None, code, name, self.max_pending)
            if label not in ("unknown", "repeated"):
                engine.commit(draft)
            self._engine = engine
        return dict(zip(engine.labels.all, shares, strict=False)), label

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> "Classifier":
        """Learns the labelled rows in order. If any is bad, none is learned.

        `classes` may name labels before they occur, but need not.
        """
        engine, given = self._admit(self._engine, table(X), y, classes)
        engine.model.learn(given)
        return self

    def fit(self, X: Any, y: Any) -> "Classifier":
        """Forgets all, and learns the labelled rows once, in order."""
        engine, given = self._admit(None, table(X), y)
        engine.model.learn(given)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest label of each row; the first ever met while the model has no opinion."""
        codes: NDArray[np.intp] = self._probabilities(X).argmax(axis=1)
        return self._fitted().labels.array()[codes]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """A column for each of `classes_`; all alike while the model has no opinion."""
        return self._probabilities(X)[:, self._fitted().labels.order()]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the labelled rows that are predicted right. Nothing is learned."""
        answers = self._probabilities(X).argmax(axis=1)
        codes = self._fitted().labels.codes(y, Draft(), len(answers))
        weights = np.ones(len(codes)) if sample_weight is None else np.asarray(sample_weight)
        return float(np.average((answers == codes)[codes >= 0], weights=weights[codes >= 0]))

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels so far, sorted."""
        labels = self._fitted().labels
        return labels.array()[labels.order()]

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        """The columns so far, in the order in which an array must have them."""
        return np.array(self._fitted().columns.keys.names, object)

    @property
    def n_features_in_(self) -> int:
        return len(self.feature_names_in_)

    def explain(self, x: Row | None = None) -> Explanation:
        """The model's rules or largest weights, or those that bear on one row."""
        engine = self._fitted()
        row = None if x is None else engine.columns.row(x, Draft(), learning=False)
        if (found := engine.named().explain(row)) is None:
            raise ValueError(
                f"{self.spec!r} has no rules or weights; try 'thrfuzzy', a tree or a linear model"
            )
        return Explanation(found[0], json.loads(found[1]))

    def summary(self) -> dict[str, Any]:
        """Size, gauges, and the scores from `evaluate`, `process_one` and the command so far."""
        return dict(json.loads(self._fitted().named().summary()))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a checkpoint, whole or not at all, which `load` and the command go on from."""
        self._fitted().named().save(path)

    def to_bytes(self) -> bytes:
        """The checkpoint that `save` would write."""
        return self._fitted().named().to_bytes()

    def __getstate__(self) -> dict[str, Any]:
        # scikit-learn and subclasses keep attributes of their own here.
        state = {"attributes": {k: v for k, v in vars(self).items() if k != "_engine"}}
        if not (engine := self._engine):
            return state
        return {**state, "checkpoint": self.to_bytes(), "labels": engine.labels.names.values}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(Classifier()) | state["attributes"])
        if "checkpoint" in state:
            self._engine = Engine(_core.Model.from_bytes(state["checkpoint"]))
            self._engine.labels.restore(state["labels"])
            self._engine.model.set_threads(self.threads)

    def _take(self, fresh: Self) -> None:
        vars(self).update(vars(fresh), _engine=self._engine)
        if self._engine:
            self._engine.model.set_threads(self.threads)

    def __sklearn_is_fitted__(self) -> bool:
        return self._engine is not None

    def __sklearn_tags__(self) -> Any:
        utils = import_module("sklearn.utils")
        return utils.Tags(
            estimator_type="classifier",
            target_tags=utils.TargetTags(required=True),
            classifier_tags=utils.ClassifierTags(),
            input_tags=utils.InputTags(allow_nan=True, string=True),
        )

    @property
    def _raw_memory_usage(self) -> int:
        return int(self.summary()["memory_bytes"]) if self._engine else 0

    @property
    def _memory_usage(self) -> str:
        return f"{self._raw_memory_usage / 1024:.2f} KiB"

    def _fitted(self) -> Engine:
        if self._engine is None:
            raise not_fitted("the model has seen no rows; teach it some first")
        return self._engine

    def _start(self, first: Row | Table, y: Any = None) -> Engine:
        declared = _checks.ordered_names("features", self.features)
        nominal = _checks.names("nominal", self.nominal)
        features, spare = first_features(first, declared, nominal, self.spare)
        target = self.target or getattr(y, "name", None)
        target = target if isinstance(target, str) else "class"
        schema = json.dumps({"features": features, "target": target, "classes": []})
        model = _core.Model(
            self.spec, schema, spare, self.seed, _budget(self.max_memory), self.max_pending
        )
        model.set_threads(self.threads)
        rules = {"zeros": self.absent == "zero", "selects": bool(declared) and not spare}
        return Engine(model, rules)

    def _admit(
        self, engine: Engine | None, rows: Table, y: Any, classes: Any = None
    ) -> tuple[Engine, tuple[NDArray[np.float64], NDArray[np.int64]]]:
        """Checks and numbers rows that are about to be learned."""
        if engine is None and rows.rows == 0:
            raise ValueError("X has no rows, and a new model takes its columns from them")
        engine, draft = engine or self._start(rows, y), Draft()
        x = engine.columns.matrix(rows, draft, learning=True)
        codes = engine.labels.codes(y, draft, rows.rows)
        if classes is not None:
            engine.labels.codes(classes, draft, None, "classes")
        engine.admit(draft)
        self._engine = engine
        return engine, (x, codes)

    def _probabilities(self, X: Any) -> NDArray[np.float64]:
        engine = self._fitted()
        if not (classes := len(engine.labels.all)):
            raise not_fitted("the model has seen no labels; teach it some first")
        x = engine.columns.matrix(table(X), Draft(), learning=False)
        shares = engine.model.predict_proba(x, classes)
        shares[~shares.any(axis=1)] = 1 / classes
        return shares


def load(checkpoint: str | PathLike[str] | bytes | bytearray, *, threads: int = 1) -> Classifier:
    """The model in a checkpoint's file or bytes, whether Python or the command wrote it."""
    if isinstance(checkpoint, bytes | bytearray):
        engine = Engine(_core.Model.from_bytes(bytes(checkpoint)))
    else:
        engine = Engine(_core.Model.load(checkpoint))
    stored = {name: engine.facts[name] for name in ("seed", "max_memory", "max_pending")}
    model = Classifier(
        engine.facts["spec"],
        features=list(engine.columns.keys.names) if engine.rules["selects"] else None,
        nominal=engine.columns.coded_by_numbers() or None,
        absent="zero" if engine.rules["zeros"] else "missing",
        target=engine.schema()["target"],
        threads=threads,
        **stored,
    )
    engine.model.set_threads(threads)
    model._engine = engine
    return model


def _budget(size: int | str | None) -> int | None:
    if isinstance(size, str):
        if (parsed := _core.parse_bytes(size)) is None:
            raise ValueError(f"max_memory must be a size such as '500kB' or '2GiB', got {size!r}")
        return parsed
    return None if size is None else _checks.whole("max_memory", size)


join_river(Classifier, "Classifier")
