"""What River and scikit-learn both expect of any estimator, without depending on either."""

import copy
import html
import inspect
import sys
from typing import Any, Self, cast

from ._river import RiverEstimator

#: What scikit-learn's `set_` methods keep, which a clone has too.
_CHOICES = ("_weight_requests", "_output")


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


class Estimator(RiverEstimator):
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
        vars(made).update({name: vars(self)[name] for name in _CHOICES if name in vars(self)})
        return made.set_params(**(new_params or {}))

    def __sklearn_clone__(self) -> Self:
        return self.clone(copy.deepcopy(self.get_params()))

    def __repr__(self) -> str:
        usual = inspect.signature(type(self)).parameters
        given = (
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if name == "spec" or repr(value) != repr(usual[name].default)
        )
        return f"{type(self).__name__}({', '.join(given)})"

    __str__ = __repr__

    def _get_params(self) -> dict[str, Any]:
        return self.get_params()

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"
