"""What specs can name, and the synthetic streams."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _checks, _core


def catalogue() -> dict[str, dict[str, Any]]:
    """The `learners`, `regressors`, `stages`, `detectors` and `streams`, each with its keys."""
    return dict(json.loads(_core.catalogue()))


def generate(spec: str, rows: int, *, seed: int = 1) -> tuple[NDArray[np.float64], NDArray[Any]]:
    """`X` and `y` from a synthetic stream, such as `"sea:to=(sea:threshold=12),at=5000"`.

    Classes and categories are given by their numbers.
    """
    rows = _checks.whole("rows", rows)
    values, are_classes = _core.generate(_checks.spec(spec), rows, _checks.seed(seed))
    labels = values[:, -1].astype(np.int64 if are_classes else np.float64)
    return np.ascontiguousarray(values[:, :-1]), labels
