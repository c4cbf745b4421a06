"""What River expects of any estimator, without depending on it."""

from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

# River's wrappers clone a model afresh only if it is of this class, and copy any other.
_Base = object
if not TYPE_CHECKING:
    with suppress(ImportError):
        _Base = import_module("river.base").Base


def join_river(estimator: type, base: str) -> None:
    """River's metrics and pipelines ask `isinstance`."""
    with suppress(ImportError):
        getattr(import_module("river.base"), base).register(estimator)


class RiverEstimator(_Base):
    """The parts of River's `Estimator` that need none of its code."""

    def __or__(self, other: Any) -> Any:
        return import_module("river.compose").Pipeline(self, other)

    def __ror__(self, other: Any) -> Any:
        return import_module("river.compose").Pipeline(other, self)

    @property
    def _tags(self) -> set[str]:
        return set()

    def _unit_test_skips(self) -> set[str]:
        """Those of River's checks that it is known to fail."""
        return set()
