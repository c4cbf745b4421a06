"""Any of driftlearn's models, row by row or block by block."""

import json
from collections.abc import Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from . import _aims, _checks, _core, _settings
from ._cells import as_dict, column_name, is_missing
from ._engine import Engine
from ._estimator import Estimator, join_river, not_fitted
from ._labels import Draft, Labels, spelled
from ._tables import Grid, Table, grid, weights

Row = Mapping[Any, Any]
Dates = Literal["dmy", "mdy"]
Decimal = Literal["point", "comma"]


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

    _supervised = _multiclass = True
    _estimator_type = "classifier"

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
        _core.check_spec(_checks.spec(spec))
        _checks.seed(seed)
        _checks.ordered_names("features", features)
        _checks.names("nominal", nominal)
        _checks.names("text", text)
        _checks.names("ignore", ignore)
        _checks.names("missing", missing)
        if not isinstance(time, Hashable):
            raise TypeError(f"time must be one column, got {_checks.shown(time)}")
        if not isinstance(target, str | None):
            raise TypeError(f"target must be a text, got {_checks.shown(target)}")
        _checks.one_of("dates", dates, ("dmy", "mdy", None))
        _checks.one_of("decimal", decimal, ("point", "comma", None))
        _checks.one_of("absent", absent, ("missing", "zero"))
        _checks.whole("spare", 0 if spare is None else spare, most=_core.MAX_COLUMNS)
        _checks.whole("max_pending", max_pending, least=1)
        _checks.whole("threads", threads, least=1)
        _settings.budget(max_memory)
        self.spec = spec
        self.seed = seed
        self.features = features
        self.nominal = nominal
        self.text = text
        self.time = time
        self.ignore = ignore
        self.dates = dates
        self.decimal = decimal
        self.missing = missing
        self.strict = strict
        self.spare = spare
        self.absent = absent
        self.target = target
        self.positive = positive
        self.threshold = threshold
        self.flag_top = flag_top
        self.weight = weight
        self.assume = assume
        self.after = after
        _aims.aims(vars(self))
        self.max_memory = max_memory
        self.max_pending = max_pending
        self.threads = threads
        self._engine: Engine | None = None

    def learn_one(self, x: Row, y: Any, w: float | None = None) -> None:
        """Learns that `x` has the label `y`, in a row that counts `w` times."""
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
        if not (engine := self._engine):
            as_dict(x)
            return None
        code = engine.model.predict_one(x)
        return None if code is None else engine.labels.all[code]

    def predict_proba_one(self, x: Row) -> dict[Any, float]:
        """Each label's probability; empty while the model has no opinion."""
        if not (engine := self._engine):
            as_dict(x)
            return {}
        return dict(zip(engine.labels.all, engine.model.predict_proba_one(x), strict=False))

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
        name = "" if is_missing(id) else spelled(id)
        engine = self._engine or self._start(x)
        draft = engine.draft()
        code = draft.code(y)
        if self._engine and not draft.given:
            shares, label = engine.model.process_one(x, code, None, name, w, self.max_pending)
        else:
            new = next(iter(draft.new), None)
            with self._teaching(engine, draft):
                shares, label = engine.model.process_one(x, code, new, name, w, self.max_pending)
        return dict(zip(engine.labels.all, shares, strict=False)), label

    def partial_fit(
        self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None
    ) -> "Classifier":
        """Learns the labelled rows in order. If any is bad, none is learned.

        `classes` may name labels before they occur, but need not. If the rows are sorted by label,
        `auto` takes the labels in turn.
        """
        engine, table, draft = self._prepare(self._engine, grid(X), y)
        table.weights = weights("sample_weight", sample_weight, len(table.numbers))
        if classes is not None:
            draft.codes(classes, None, "classes")
        with self._teaching(engine, draft):
            _core.learn(engine.model, table, list(draft.new))
        return self

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "Classifier":
        """Forgets all, and learns the labelled rows once, in order."""
        engine, table, draft = self._prepare(None, grid(X), y)
        table.weights = weights("sample_weight", sample_weight, len(table.numbers))
        with self._teaching(engine, draft):
            _core.learn(engine.model, table, list(draft.new))
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest label of each row; the first ever met while the model has no opinion."""
        codes: NDArray[np.intp] = self._probabilities(X).argmax(axis=1)
        return self._fitted().labels.array()[codes]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """A column for each of `classes_`; all alike while the model has no opinion."""
        return self._probabilities(X)[:, self._fitted().labels.order()]

    def flag(self, X: Any) -> NDArray[np.bool_]:
        """Whether `threshold` or `flag_top` flags each row. Nothing is learned."""
        self._check_flag_rule()
        engine = self._fitted()
        return _core.predict(engine.model, engine.table(grid(X)), 0)[3]

    def _check_flag_rule(self) -> None:
        if self.threshold is None and self.flag_top is None:
            raise ValueError("there is no rule for flags; give the model threshold or flag_top")

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the labelled rows that are predicted right. Nothing is learned."""
        answers = self._probabilities(X).argmax(axis=1)
        codes = self._fitted().draft().codes(y, len(answers))
        counts = np.ones(len(codes)) if sample_weight is None else np.asarray(sample_weight)
        return float(np.average((answers == codes)[codes >= 0], weights=counts[codes >= 0]))

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels so far, sorted."""
        labels = self._fitted().labels
        return labels.array()[labels.order()]

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        """The columns so far, in the order in which an array must have them."""
        return np.array(self._fitted().model.names(), object)

    @property
    def n_features_in_(self) -> int:
        return len(self.feature_names_in_)

    def explain(self, x: Row | None = None) -> Explanation:
        """The model's rules or largest weights, or those that bear on one row."""
        if (found := self._fitted().model.explain(x)) is None:
            raise ValueError(
                f"{self.spec!r} has no rules or weights; try 'thrfuzzy', a tree or a linear model"
            )
        return Explanation(found[0], json.loads(found[1]))

    def summary(self) -> dict[str, Any]:
        """Columns, size, gauges, and the scores from `evaluate`, `process_one` and the command."""
        return dict(json.loads(self._fitted().model.summary()))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a checkpoint, whole or not at all, which `load` and the command go on from."""
        self._fitted().noted().save(path)

    def to_bytes(self) -> bytes:
        """The checkpoint that `save` would write."""
        return self._fitted().noted().to_bytes()

    def __getstate__(self) -> dict[str, Any]:
        # scikit-learn and subclasses keep attributes of their own here.
        state = {"attributes": {k: v for k, v in vars(self).items() if k != "_engine"}}
        if not (engine := self._engine):
            return state
        return {**state, "checkpoint": self.to_bytes(), "labels": engine.labels.given}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(Classifier()) | state["attributes"])
        if "checkpoint" in state:
            self._engine = Engine(_core.Model.from_bytes(state["checkpoint"]))
            self._engine.labels = Labels(self._engine.labels.names, state["labels"])
            self._engine.model.configure(_settings.usage(vars(self)))

    def _take(self, fresh: Self) -> None:
        if engine := self._engine:
            engine.aim(vars(fresh))
            engine.model.configure(_settings.usage(vars(fresh)))
            before = _checks.names("ignore", self.ignore)
            further = [key for key in _checks.names("ignore", fresh.ignore) if key not in before]
            if further:
                engine.model.ignore([column_name(key) for key in further])
        vars(self).update(vars(fresh), _engine=engine)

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

    def _start(self, first: Row | Grid, y: Any = None) -> Engine:
        model = _core.Model(_settings.settings(vars(self), first, getattr(y, "name", None)))
        model.configure(_settings.usage(vars(self)))
        engine = Engine(model)
        engine.aim(vars(self))
        return engine

    def _prepare(self, engine: Engine | None, X: Grid, y: Any) -> tuple[Engine, Table, Draft]:
        """Labelled rows for an engine, which is a new one if none is given. Nothing changes."""
        engine = engine or self._start(X, y)
        table = engine.table(X)
        draft = engine.draft()
        table.classes = draft.codes(y, X.rows)
        return engine, table, draft

    @contextmanager
    def _teaching(self, engine: Engine, draft: Draft) -> Iterator[None]:
        """A new engine takes over unless its rows are refused. After Ctrl-C it stays."""
        before = self._engine
        self._engine = engine
        try:
            yield
        except Exception:
            self._engine = before
            raise
        finally:
            engine.adopt(draft)

    def _probabilities(self, X: Any) -> NDArray[np.float64]:
        engine = self._fitted()
        if not (classes := len(engine.labels.all)):
            raise not_fitted("the model has seen no labels; teach it some first")
        shares = _core.predict(engine.model, engine.table(grid(X)), classes)[2]
        shares[~shares.any(axis=1)] = 1 / classes
        return shares


def load(
    checkpoint: str | PathLike[str] | bytes | bytearray,
    *,
    dates: Dates | None = None,
    decimal: Decimal | None = None,
    strict: bool = False,
    threads: int = 1,
) -> Classifier:
    """The model in a checkpoint's file or bytes, whether Python or the command wrote it.

    The other arguments are those of `Classifier` that a checkpoint does not keep.
    """
    if isinstance(checkpoint, bytes | bytearray):
        stored = _core.Model.from_bytes(bytes(checkpoint))
    else:
        stored = _core.Model.load(checkpoint)
    read = dict.fromkeys(stored.names())
    engine = Engine(stored)
    aims = json.loads(stored.aims())
    labels = dict(zip(engine.labels.names, engine.labels.all, strict=True))
    for name in ("positive", "assume"):
        aims[name] = labels.get(aims[name], aims[name])
    model = Classifier(
        **json.loads(stored.arguments()),
        **aims,
        features=list(read) if stored.is_closed() else None,
        ignore=[name for name in stored.all_names() if name not in read] or None,
        dates=dates,
        decimal=decimal,
        strict=strict,
        threads=threads,
    )
    stored.configure(_settings.usage(vars(model)))
    model._engine = engine
    return model


join_river(Classifier, "Classifier")
