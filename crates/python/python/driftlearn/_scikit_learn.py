"""scikit-learn's routing of weights, without depending on it."""

from importlib import import_module
from typing import Any, Self

#: True passes the weights, False does not, None refuses them, and a text passes those of that name.
Request = bool | str | None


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
