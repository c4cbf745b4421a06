"""What River and scikit-learn expect of any estimator, without depending on either."""

import copy
import inspect
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any, Self, cast


class NotFittedError(ValueError, AttributeError):
    """The estimator has seen no rows, so it has no columns yet."""

    def __reduce__(self) -> tuple[Any, ...]:
        return NotFittedError, self.args


def not_fitted(cause: str) -> NotFittedError:
    """It is scikit-learn's error too, for a program that has imported that."""
    if theirs := sys.modules.get("sklearn.exceptions"):
        both = type("NotFittedError", (NotFittedError, theirs.NotFittedError), {})
        return cast(NotFittedError, both(cause))
    return NotFittedError(cause)


def join_river(estimator: type, base: str) -> None:
    """River's metrics and pipelines ask `isinstance`."""
    with suppress(ImportError):
        getattr(import_module("river.base"), base).register(estimator)


class Estimator:
    """Its parameters are its constructor's, each kept unchanged under its own name."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Changes arguments. A model keeps what it has learned until the next `fit`; others forget.

        Its `threads`, `strict`, `dates` and `decimal` count at once, as do more names in `ignore`
        and new values of `positive`, `threshold`, `flag_top`, `weight`, `assume` and `after`.
        """
        if unknown := params.keys() - self.get_params().keys():
            raise ValueError(
                f"no parameter {min(unknown)!r}; choose from {list(self.get_params())}"
            )
        if params:
            self._take(type(self)(**self.get_params() | params))
        return self

    def _take(self, fresh: Self) -> None:
        vars(self).update(vars(fresh))

    def __copy__(self) -> Self:
        return copy.deepcopy(self)

    def clone(
        self, new_params: dict[str, Any] | None = None, include_attributes: bool = False
    ) -> Self:
        """One with the same arguments, which has learned nothing unless `include_attributes`."""
        made = copy.deepcopy(self) if include_attributes else type(self)(**self.get_params())
        return made.set_params(**(new_params or {}))

    def __repr__(self) -> str:
        usual = inspect.signature(type(self)).parameters
        given = (
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if name == "spec" or repr(value) != repr(usual[name].default)
        )
        return f"{type(self).__name__}({', '.join(given)})"

    def __or__(self, other: Any) -> Any:
        return import_module("river.compose").Pipeline(self, other)

    def __ror__(self, other: Any) -> Any:
        return import_module("river.compose").Pipeline(other, self)

    def _get_params(self) -> dict[str, Any]:
        return self.get_params()

    def _repr_html_(self) -> str:
        return f"<pre>{import_module('html').escape(repr(self))}</pre>"

    _tags: frozenset[str] = frozenset()
    _mutable_attributes: frozenset[str] = frozenset()
