"""What specs can name, and the synthetic streams."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _checks, _core


def catalogue() -> dict[str, dict[str, Any]]:
    """The `learners`, `stages`, `detectors` and `streams`, each with its keys and defaults."""
    return dict(json.loads(_core.catalogue()))


def generate(
    spec: str, rows: int, *, seed: int = 1
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """`X` and `y` from a synthetic stream, such as `"sea:to=(sea:threshold=12),at=5000"`.

    Classes and categories are given by their numbers.
    """
    values = _core.generate(_checks.spec(spec), _checks.whole("rows", rows), _checks.seed(seed))
    return np.ascontiguousarray(values[:, :-1]), values[:, -1].astype(np.int64)
