"""The watch on every column."""

import json
import threading
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from os import PathLike
from typing import Any, Literal, Self

from . import _core, _settings
from ._classifier import Classifier
from ._engine import Engine
from ._learner import Dates, Decimal, Row
from ._tables import Grid, grid

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Alarm:
    """A change in one column."""

    #: The row at which it was seen, among all that the watch has had, from 0.
    row: int
    #: That row's time, if the rows have a clock.
    time: datetime | None
    column: str
    kind: Literal["level", "spread", "category", "gaps"]
    #: The category whose share has changed.
    category: str | None
    #: The median, the width of the middle 80%, or the share; as it was, and since.
    before: float
    after: float


class Watch:
    """Watches each column on its own for a change that matters, as `driftlearn detect` does.

    The arguments say how columns are read, as those of `Classifier` do.
    """

    def __init__(
        self,
        *,
        features: Collection[Any] | None = None,
        nominal: Collection[Any] | None = None,
        text: Collection[Any] | None = None,
        time: Hashable | None = None,
        ignore: Collection[Any] | None = None,
        dates: Dates | None = None,
        decimal: Decimal | None = None,
        missing: Collection[Any] | None = None,
        strict: bool = False,
    ) -> None:
        given = {name: value for name, value in locals().items() if name != "self"}
        self._arguments = Classifier("majority", **given).get_params()
        self._engine: Engine | None = None
        self._lock = threading.RLock()

    @classmethod
    def load(cls, path: str | PathLike[str], **reading: Any) -> Self:
        """The watch in a checkpoint of Python's or of `driftlearn detect`.

        A checkpoint does not keep `dates`, `decimal` and `strict`, so they may be given.
        """
        if kept := set(reading) - {"dates", "decimal", "strict"}:
            raise TypeError(f"the checkpoint settles {', '.join(sorted(kept))}")
        watch, model = cls(**reading), _core.Model.load(path)
        if not model.only_watches():
            raise ValueError(f"{path} holds a model; open it with driftlearn.load")
        watch._engine = watch._engine_of(model)
        return watch

    def update(self, x: Row) -> list[Alarm]:
        """Takes the next row, and gives the changes that it shows."""
        with self._lock:
            engine = self._engine or self._start(x)
            alarms = engine.model.watch_one(x)
            self._engine = engine
        return _alarms(alarms)

    def update_many(self, X: Any) -> list[Alarm]:
        """The same for the rows of a frame or an array."""
        rows = grid(X)
        if rows.rows == 0:
            return []
        with self._lock:
            engine = self._engine or self._start(rows)
            table = engine.table(rows)
            table.is_first = self._engine is None
            alarms = _core.watch(engine.model, table)
            self._engine = engine
        return _alarms(alarms)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a checkpoint, whole or not at all."""
        with self._lock:
            if self._engine is None:
                raise ValueError("the watch has seen no rows, so there is nothing to save")
            self._engine.model.save(path)

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            checkpoint = self._engine and self._engine.model.to_bytes()
        return {"arguments": self._arguments, "checkpoint": checkpoint}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._arguments, self._lock = state["arguments"], threading.RLock()
        stored = state["checkpoint"]
        self._engine = stored and self._engine_of(_core.Model.from_bytes(stored))

    def _start(self, first: Row | Grid) -> Engine:
        settings = json.loads(_settings.settings(self._arguments, "classify", first, None))
        return self._engine_of(_core.Model(json.dumps(settings | {"target": ""})))

    def _engine_of(self, model: _core.Model) -> Engine:
        model.configure(_settings.usage(self._arguments))
        return Engine(model)


def _alarms(listed: str) -> list[Alarm]:
    alarms = json.loads(listed)
    for alarm in alarms:
        if alarm["time"] is not None:
            alarm["time"] = _EPOCH + timedelta(seconds=alarm["time"])
    return [Alarm(**alarm) for alarm in alarms]
