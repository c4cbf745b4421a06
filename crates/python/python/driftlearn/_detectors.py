"""Change detectors."""

import math
from typing import Any

import numpy as np

from . import _checks, _core
from ._cells import is_missing
from ._estimator import Estimator
from ._frames import is_frame
from ._labels import Draft, Labels
from ._tables import grid
from ._watch import Watch


class Detector(Estimator):
    """Watches one value at a time, such as a model's errors as 0 and 1.

    Args:
        spec: The detector, such as `"adwin:delta=0.01"`; `catalogue()` lists them.
        seed: The seed of its random choices.
    """

    def __init__(self, spec: str = "adwin", *, seed: int = 1) -> None:
        self._detector = _core.Detector(_checks.spec(spec), _checks.seed(seed))
        self.spec, self.seed = spec, seed
        #: What the last value brought: `stable`, `warning`, or a drift that is a `rise` or `fall`.
        self.signal = "stable"

    def update(self, x: float) -> None:
        """Takes the next value."""
        self.signal = self._detector.update(math.nan if is_missing(x) else float(x))

    @property
    def drift_detected(self) -> bool:
        return self.signal in ("rise", "fall")

    @property
    def warning_detected(self) -> bool:
        return self.signal == "warning"

    @property
    def mean(self) -> float | None:
        """Its estimate of the values' present mean, if it has one."""
        return self._detector.mean()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_detector": self._detector.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _detector=_core.Detector.from_bytes(state["_detector"]))


def detect(
    X: Any, spec: str | None = None, *, y: Any = None, seed: int = 1, strict: bool = False
) -> list[int]:
    """The rows, counted from 0, at which any column changes. `Watch` also says how.

    Args:
        spec: A detector for numeric columns, to use in place of the watch.
        y: Labels, with which `detect-a` watches each class apart.
        strict: Raise `ValueError` at a cell that is no number, which is otherwise missing.
    """
    given = grid(np.reshape(X, (-1, 1)) if not is_frame(X) and np.ndim(X) == 1 else X)
    seed = _checks.seed(seed)
    if spec is None and y is None:
        alarms = Watch(strict=strict).update_many(given)
        return sorted({alarm.row for alarm in alarms})
    names = given.own_names()
    x = _core.NumericColumns(names, bool(strict)).matrix(given.table(names, names))
    if y is None:
        classes = np.zeros(len(x), np.int64)
    else:
        classes = Draft(Labels([], {}), lambda name: None).codes(y, len(x))
    if spec is None:
        spec = "adwin" if len(names) == 1 else "detect-a"
    return _core.detect(x, classes, _checks.spec(spec), seed)
