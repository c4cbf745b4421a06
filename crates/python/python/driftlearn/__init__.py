"""Classifiers that keep learning while the data changes."""

from ._catalogue import catalogue, generate
from ._classifier import Classifier, Explanation, load
from ._core import VERSION as __version__
from ._detectors import Detector, detect
from ._estimator import NotFittedError
from ._evaluation import Evaluation, adapt, evaluate
from ._fields import ReceptiveFields
from ._warnings import DataWarning

__all__ = [
    "Classifier",
    "DataWarning",
    "Detector",
    "Evaluation",
    "Explanation",
    "NotFittedError",
    "ReceptiveFields",
    "__version__",
    "adapt",
    "catalogue",
    "detect",
    "evaluate",
    "generate",
    "load",
]

# Pickles then name no private module.
for _kind in (
    Classifier,
    DataWarning,
    Detector,
    Evaluation,
    Explanation,
    NotFittedError,
    ReceptiveFields,
):
    _kind.__module__ = __name__
