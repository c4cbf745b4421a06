"""Classifiers and regressors that keep learning while the data changes."""

from ._catalogue import catalogue, generate
from ._classifier import Classifier, Explanation
from ._core import VERSION as __version__
from ._detectors import Detector, detect
from ._estimator import NotFittedError
from ._evaluation import Evaluation, RegressorEvaluation, adapt, evaluate
from ._fields import ReceptiveFields
from ._loading import load
from ._regressor import Forecast, Regressor
from ._warnings import DataWarning

__all__ = [
    "Classifier",
    "DataWarning",
    "Detector",
    "Evaluation",
    "Explanation",
    "Forecast",
    "NotFittedError",
    "ReceptiveFields",
    "Regressor",
    "RegressorEvaluation",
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
    Forecast,
    NotFittedError,
    ReceptiveFields,
    Regressor,
    RegressorEvaluation,
):
    _kind.__module__ = __name__
