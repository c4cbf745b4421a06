"""What scikit-learn expects of a learner, without depending on it."""

import sys
import warnings
from importlib import import_module
from typing import Any, Self

#: True passes the weights, False does not, None refuses them, and a text passes those of that name.
Request = bool | str | None


def warn_if_column_vector(y: Any) -> None:
    """As its own estimators do, for a program that has imported it."""
    theirs = sys.modules.get("sklearn.exceptions")
    if theirs and getattr(y, "shape", ())[1:] == (1,):
        text = "A column-vector y was passed when a 1d array was expected; give y.ravel()"
        warnings.warn(text, theirs.DataConversionWarning, stacklevel=3)


class WeightRouting:
    """Says which methods get `sample_weight`, where scikit-learn's metadata routing is on."""

    _weight_requests: dict[str, Request]

    def set_fit_request(self, *, sample_weight: Request) -> Self:
        """Says whether a pipeline or a search passes weights to `fit`."""
        return self._request("fit", sample_weight)

    def set_partial_fit_request(self, *, sample_weight: Request) -> Self:
        """The same for `partial_fit`."""
        return self._request("partial_fit", sample_weight)

    def set_score_request(self, *, sample_weight: Request) -> Self:
        """The same for `score`."""
        return self._request("score", sample_weight)

    def get_metadata_routing(self) -> Any:
        """What scikit-learn asks."""
        routing = import_module("sklearn.utils.metadata_routing").MetadataRequest(owner=self)
        for method in ("fit", "partial_fit", "score"):
            request = getattr(self, "_weight_requests", {}).get(method)
            getattr(routing, method).add_request(param="sample_weight", alias=request)
        return routing

    def _request(self, method: str, request: Request) -> Self:
        self._weight_requests = getattr(self, "_weight_requests", {}) | {method: request}
        return self
