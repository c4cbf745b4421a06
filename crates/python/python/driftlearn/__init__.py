"""Classifiers and regressors that keep learning while the data changes."""

from ._catalogue import catalogue, generate
from ._classifier import Classifier, Explanation
from ._core import VERSION as __version__
from ._detectors import Detector, detect
from ._estimator import NotFittedError
from ._evaluation import Evaluation, RegressorEvaluation, adapt, evaluate
from ._fields import ReceptiveFields
from ._loading import load
from ._reasons import Reason
from ._regressor import Forecast, Regressor
from ._warnings import DataWarning
from ._watch import Alarm, Watch

__all__ = [
    "Alarm",
    "Classifier",
    "DataWarning",
    "Detector",
    "Evaluation",
    "Explanation",
    "Forecast",
    "NotFittedError",
    "Reason",
    "ReceptiveFields",
    "Regressor",
    "RegressorEvaluation",
    "Watch",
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
    Alarm,
    Classifier,
    DataWarning,
    Detector,
    Evaluation,
    Explanation,
    Forecast,
    NotFittedError,
    Reason,
    ReceptiveFields,
    Regressor,
    RegressorEvaluation,
    Watch,
):
    _kind.__module__ = __name__
