"""What a classifier and a regressor have in common."""

import json
import threading
from collections.abc import Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from . import _aims, _checks, _core, _settings
from ._arrays import weights
from ._cells import column_name
from ._engine import Engine
from ._estimator import Estimator, not_fitted
from ._labels import Draft
from ._reasons import Reason, reasons_in
from ._scikit_learn import WeightRouting, warn_if_column_vector
from ._tables import Grid, Table, grid

Row = Mapping[Any, Any]
Dates = Literal["dmy", "mdy"]
Decimal = Literal["point", "comma"]
#: Each row's class or -1 for no opinion, its probabilities or numbers, and whether it is flagged.
Answers = tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.bool_]]


class Learner(Estimator, WeightRouting):
    """A model with its arguments, which starts when it gets its first rows.

    Each call holds the model's lock, so threads take turns.
    """

    _supervised = True
    _task: str
    _engine: Engine | None

    spec: str
    seed: int
    features: Collection[Any] | None
    nominal: Collection[Any] | None
    text: Collection[Any] | None
    time: Hashable | None
    ignore: Collection[Any] | None
    dates: Dates | None
    decimal: Decimal | None
    missing: Collection[Any] | None
    strict: bool
    spare: int | None
    absent: str
    target: str | None
    max_memory: int | str | None
    max_pending: int
    threads: int

    def _keep(self, arguments: Mapping[str, Any]) -> None:
        """Takes the constructor's arguments under their own names, and checks them."""
        vars(self).update({name: value for name, value in arguments.items() if name != "self"})
        self._engine = None
        self._lock = threading.RLock()
        _core.check_spec(_checks.spec(self.spec), self._task)
        _checks.seed(self.seed)
        _checks.ordered_names("features", self.features)
        _checks.names("nominal", self.nominal)
        _checks.names("text", self.text)
        _checks.names("ignore", self.ignore)
        _checks.names("missing", self.missing)
        if not isinstance(self.time, Hashable):
            raise TypeError(f"time must be one column, got {_checks.shown(self.time)}")
        if not isinstance(self.target, str | None):
            raise TypeError(f"target must be a text, got {_checks.shown(self.target)}")
        _checks.one_of("dates", self.dates, ("dmy", "mdy", None))
        _checks.one_of("decimal", self.decimal, ("point", "comma", None))
        _checks.one_of("absent", self.absent, ("missing", "zero"))
        _checks.whole("spare", 0 if self.spare is None else self.spare, most=_core.MAX_COLUMNS)
        _checks.whole("max_pending", self.max_pending, least=1)
        _checks.whole("threads", self.threads, least=1)
        _settings.budget(self.max_memory)
        _aims.aims(vars(self))

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Forgets all, and learns the labelled rows once, in order."""
        warn_if_column_vector(y)
        with self._lock:
            engine, table, draft = self._prepare(None, grid(X), y)
            table.weights = weights("sample_weight", sample_weight, table.rows)
            table.check_teaches()
            with self._teaching(engine, draft):
                _core.learn(engine.model, table, list(draft.new))
        return self

    def learn_many(self, X: Any, y: Any, w: Any = None) -> None:
        """Does what `learn_one` would for each labelled row of a frame. `w` is one weight, or many."""
        rows = grid(X)
        if rows.rows == 0:
            return
        w = np.full(rows.rows, w) if w is not None and np.ndim(w) == 0 else w
        with self._lock:
            self._learn(rows, y, weights("w", w, rows.rows), are_dicts=True)

    def _learn(
        self, X: Any, y: Any, sample_weight: Any, classes: Any = None, are_dicts: bool = False
    ) -> Self:
        engine, table, draft = self._prepare(self._engine, grid(X), y, are_dicts)
        table.weights = weights("sample_weight", sample_weight, table.rows)
        if classes is not None:
            draft.codes(classes, None, "classes")
        with self._teaching(engine, draft):
            _core.learn(engine.model, table, list(draft.new))
        return self

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        """The columns so far, in the order in which an array must have them."""
        return np.array(self._fitted().array_names(), object)

    @property
    def n_features_in_(self) -> int:
        return len(self.feature_names_in_)

    def reasons_one(self, x: Row, count: int = 3) -> list[Reason]:
        """Up to `count` reasons for a row's answer, from the strongest. Nothing is learned."""
        count = _checks.whole("count", count, least=1)
        with self._lock:
            return reasons_in(self._engine.model.reasons_one(x, count)) if self._engine else []

    def summary(self) -> dict[str, Any]:
        """Columns, size, gauges, and the scores from `evaluate`, `process_one` and the command."""
        return dict(json.loads(self._fitted().model.summary()))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a checkpoint, whole or not at all, which `load` and the command go on from."""
        with self._lock:
            self._fitted().noted().save(path)

    def to_bytes(self) -> bytes:
        """The checkpoint that `save` would write."""
        with self._lock:
            return self._fitted().noted().to_bytes()

    def __getstate__(self) -> dict[str, Any]:
        # scikit-learn and subclasses keep attributes of their own here.
        own = ("_engine", "_lock")
        state = {"attributes": {k: v for k, v in vars(self).items() if k not in own}}
        with self._lock:
            if not (engine := self._engine):
                return state
            return {**state, "checkpoint": self.to_bytes(), "labels": engine.labels.given}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(_plain(type(self))()) | state["attributes"])
        if "checkpoint" in state:
            self._engine = Engine(_core.Model.from_bytes(state["checkpoint"]))
            self._engine.restore(state["labels"])
            self._engine.model.configure(_settings.usage(vars(self)))

    def _take(self, fresh: Self) -> None:
        with self._lock:
            if engine := self._engine:
                engine.aim(vars(fresh))
                engine.model.configure(_settings.usage(vars(fresh)))
                before = _checks.names("ignore", self.ignore)
                now = _checks.names("ignore", fresh.ignore)
                if further := [column_name(key) for key in now if key not in before]:
                    engine.model.ignore(further)
            vars(self).update(vars(fresh), _engine=engine, _lock=self._lock)

    def __sklearn_is_fitted__(self) -> bool:
        return self._engine is not None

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
        settings = _settings.settings(vars(self), self._task, first, getattr(y, "name", None))
        model = _core.Model(settings)
        model.configure(_settings.usage(vars(self)))
        engine = Engine(model)
        if _settings.is_hashed(vars(self), first):
            engine.hashed_width = grid(first).width
        engine.aim(vars(self))
        return engine

    def _prepare(
        self, engine: Engine | None, X: Grid, y: Any, are_dicts: bool = False
    ) -> tuple[Engine, Table, Draft]:
        """Labelled rows for an engine, which is a new one if none is given. Nothing changes."""
        is_first = engine is None
        engine = engine or self._start(X, y)
        table = engine.table(X, are_dicts)
        table.is_first = is_first
        draft = engine.draft()
        self._label(table, draft, y)
        return engine, table, draft

    @contextmanager
    def _teaching(self, engine: Engine, draft: Draft) -> Iterator[None]:
        """A new engine takes over unless its rows are refused. After Ctrl-C it stays."""
        before = self._engine
        self._engine = engine
        engine.expect(draft)
        try:
            yield
        except Exception:
            self._engine = before
            raise

    def _answer_block(self, X: Any, kept: int, are_dicts: bool = False) -> Answers:
        """`kept` is the number of probabilities for each row, or 3 for a number and its interval."""
        engine = self._fitted()
        return _core.predict(engine.model, engine.table(grid(X), are_dicts), kept)

    def _unit_test_skips(self) -> set[str]:
        # The first row's keys give the features their order, and random draws go by that order.
        return {"check_shuffle_features_no_impact"}

    def _label(self, table: Table, draft: Draft, y: Any) -> None:
        """Gives the rows their labels."""
        raise NotImplementedError


def _plain(kind: type) -> type:
    """`Classifier` or `Regressor`, for a subclass whose constructor may need arguments."""
    return next(base for base in kind.__mro__ if Learner in base.__bases__)
