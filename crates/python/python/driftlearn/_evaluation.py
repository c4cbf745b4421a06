"""Whole evaluations, run in Rust."""

import html
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from . import _aims, _checks, _core
from ._arrays import weights
from ._cells import column_name
from ._classifier import Classifier
from ._labels import Labels
from ._learner import Answers
from ._progress import Progress, is_watched
from ._regressor import Forecast, Regressor
from ._tables import grid

_SCORES = (
    *("rows", "scored", "unanswered", "accuracy", "kappa", "log_loss"),
    *("auc", "average_precision", "flagged", "baselines"),
)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Drawn:
    #: What `str` turns into a web page.
    _page: object = field(default="", repr=False)
    #: With `explain`, each column's share of the importance, from the largest.
    importance: dict[str, float] | None = field(default=None, repr=False)

    def _repr_html_(self) -> str:
        """A notebook shows the scores, and the main one over time."""
        page = html.escape(str(self._page))
        style = "width: 100%; height: 760px; border: 0"
        return f'<div><iframe sandbox style="{style}" srcdoc="{page}"></iframe></div>'


@dataclass(frozen=True, eq=False)
class Evaluation(_Drawn):
    """How a model did. A score is None where it is undefined."""

    rows: int
    scored: int
    #: Rows that were not scored, because they came before any label.
    unanswered: int
    accuracy: float | None
    kappa: float | None
    log_loss: float | None
    #: The label of the class to find, which the next three are about.
    positive: Any
    auc: float | None
    average_precision: float | None
    #: The `share` of rows that were flagged, and their `precision` and `recall`.
    flagged: dict[str, float | None] | None
    #: The accuracy of the `no_change` and `majority` guesses, which use the labels alone.
    baselines: dict[str, float | None]
    #: Every score, as `driftlearn run --json` gives them.
    details: dict[str, Any] = field(repr=False)
    #: Each row's label as predicted before it was learned; the first ever met for no opinion.
    predictions: NDArray[Any] = field(repr=False)
    #: Whether the model had an opinion on each row.
    answered: NDArray[np.bool_] = field(repr=False)
    #: Whether each row was flagged.
    flags: NDArray[np.bool_] = field(repr=False)
    #: If asked for, a column for each of the model's `classes_`; all zero for no opinion.
    probabilities: NDArray[np.float64] | None = field(repr=False)


@dataclass(frozen=True, eq=False)
class RegressorEvaluation(_Drawn):
    """How a regressor did. A score is None where it is undefined."""

    rows: int
    scored: int
    #: Rows that were not scored, because they came before any target.
    unanswered: int
    mae: float | None
    rmse: float | None
    r2: float | None
    #: The share of the targets that lay in their intervals.
    coverage: float | None
    #: The MAE of the `last` and the `mean` guess, which use the targets alone.
    baselines: dict[str, float | None]
    #: Every score, as `driftlearn run --json` gives them.
    details: dict[str, Any] = field(repr=False)
    #: Each row's number as predicted before it was learned; NaN for no opinion.
    predictions: NDArray[np.float64] = field(repr=False)
    #: The low and the high end of each row's 90% interval, as two columns.
    intervals: NDArray[np.float64] = field(repr=False)
    #: Whether the model had an opinion on each row.
    answered: NDArray[np.bool_] = field(repr=False)


@overload
def evaluate(model: Classifier, X: Any, y: Any, **options: Any) -> Evaluation: ...
@overload
def evaluate(model: Regressor, X: Any, y: Any, **options: Any) -> RegressorEvaluation: ...
def evaluate(  # type: ignore[misc]
    model: Classifier | Regressor,
    X: Any,
    y: Any,
    *,
    delay: _aims.Span = 0,
    batch: _aims.Span | None = None,
    warmup: int = 0,
    holdout: tuple[int, int] | None = None,
    weight: Any = None,
    positive: Any = None,
    threshold: float | str | None = None,
    flag_top: float | str | None = None,
    assume: Any = None,
    after: _aims.Span | None = None,
    probabilities: bool = False,
    explain: bool = False,
    progress: bool | None = None,
) -> Evaluation | RegressorEvaluation:
    """Predicts, scores and learns each row in turn. A row without a label is only predicted.

    The model goes on from what it knew, and the scores are for these rows. After Ctrl-C it has
    learned the rows so far.

    Args:
        delay: Further rows that are predicted before a row's label arrives; or, for a model with
            `time`, a length such as `"2d"`. Labels still on their way at the end stay with the
            model, and arrive in its next evaluation or `process_one`.
        batch: Rows that are predicted before any of them is learned; or a period such as `"1d"`.
        warmup: First rows that are learned and not scored.
        holdout: Cycles of so many rows that are only learned, then so many that are only scored.
        weight: A weight for each row, or the name of their column.
        positive, threshold, flag_top, assume, after: Set the model's arguments of these names.
        probabilities: Whether to keep each row's probabilities.
        explain: Whether to find the columns' `importance`; `details` then has it by period.
        progress: Whether long work shows how far it is; by default on a terminal or in a notebook.
    """
    if not isinstance(model, Classifier | Regressor):
        kinds = "a driftlearn.Classifier or Regressor"
        raise TypeError(f"model must be {kinds}, got {_checks.shown(model)}")
    seeks_class = probabilities or any(aim is not None for aim in (positive, threshold, flag_top))
    if isinstance(model, Regressor) and seeks_class:
        raise ValueError("positive, threshold, flag_top and probabilities are for a Classifier")
    protocol: dict[str, Any] = {
        "warmup": _checks.whole("warmup", warmup),
        "max_pending": int(model.max_pending),
    }
    if holdout is not None:
        if not isinstance(holdout, tuple | list) or len(holdout) != 2:
            raise TypeError(f"holdout must be (train, test), got {_checks.shown(holdout)}")
        train, test = (_checks.whole("holdout", rows, 1, 2**60) for rows in holdout)
        protocol["holdout"] = {"train": train, "test": test}
    scoring = {
        "protocol": protocol,
        "delay": _aims.span("delay", delay),
        "batch": _aims.span("batch", batch, least=1),
        "explain": bool(explain),
    }
    rows = grid(X)
    aims = {"positive": positive, "assume": assume, "after": after}
    aims = {name: value for name, value in aims.items() if value is not None}
    if threshold is not None or flag_top is not None:
        aims |= {"threshold": threshold, "flag_top": flag_top}
    if isinstance(weight, str):
        if column_name(weight) not in rows.own_names():
            raise ValueError(f"X has no column {weight!r} to take the weights from")
        aims["weight"] = weight
        weight = None
    row_weights = weights("weight", weight, rows.rows)
    line = Progress(rows.rows) if (is_watched() if progress is None else progress) else None
    with model._lock:
        engine, table, draft = model.set_params(**aims)._prepare(model._engine, rows, y)
        table.weights = row_weights
        new = list(draft.new)
        kept = len(engine.labels.all) + len(new) if probabilities else 0
        if isinstance(model, Regressor):
            kept = len(Forecast._fields)
        try:
            with model._teaching(engine, draft):
                outcome = _core.evaluate(engine.model, table, new, json.dumps(scoring), kept, line)
        finally:
            if line:
                line.clear()
        if isinstance(model, Regressor):
            return _regressor_evaluation(*outcome)
        return _evaluation(engine.labels, *outcome, probabilities)


def adapt(
    model: Classifier,
    sources: Iterable[tuple[Any, Any]],
    X: Any,
    y: Any = None,
    *,
    batch: int = 500,
    probabilities: bool = False,
) -> Evaluation:
    """Predicts the unlabelled stream `X` while labelled streams, which may differ from it, teach.

    `aomsda` weighs the sources, and `details["source_weights"]` has its mean trust in each. Any
    other model learns them pooled.

    Args:
        sources: An `(X, y)` for each labelled stream.
        y: The labels of `X`, if there are any. They are used for the score alone.
        batch: Rows of each stream that are taken at a time. The first batch is not scored.
        probabilities: Whether to keep each row's probabilities.
    """
    batch, pairs = _checks.whole("batch", batch, least=1), list(sources)
    if not pairs or not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise TypeError("sources must be a list of one or more (X, y)")
    with _checked(model)._lock:
        return _adapt(model, pairs, (X, y), batch, probabilities)


def _adapt(
    model: Classifier,
    pairs: list[tuple[Any, Any]],
    unlabelled: tuple[Any, Any],
    batch: int,
    probabilities: bool,
) -> Evaluation:
    X, y = unlabelled
    pairs[0] = (grid(pairs[0][0]), pairs[0][1])
    engine = model._engine or model._start(*pairs[0])
    draft = engine.draft()
    tables = []
    for number, (rows, labels) in enumerate(pairs):
        try:
            source = engine.table(grid(rows))
            source.classes = draft.codes(labels, source.rows)
        except (TypeError, ValueError) as error:
            raise _checks.placed(error, f"source {number}") from None
        source.title = f"source {number}"
        tables.append(source)
    # The model gets only the sources' classes, so that it cannot tell what the target's are.
    new = list(draft.new)
    target = engine.table(grid(X))
    if y is not None:
        target.classes = draft.codes(y, target.rows)
    unheard = list(draft.new)[len(new) :]
    kept = len(engine.labels.all) + len(new) if probabilities else 0
    with model._teaching(engine, draft):
        outcome = _core.adapt(engine.model, [*tables, target], new, unheard, batch, kept)
    return _evaluation(engine.labels, *outcome, probabilities)


def _checked(model: object) -> Classifier:
    if isinstance(model, Classifier):
        return model
    raise TypeError(f"model must be a driftlearn.Classifier, got {_checks.shown(model)}")


def _evaluation(
    labels: Labels, scores: str, page: object, answers: Answers, keep: bool
) -> Evaluation:
    codes, shares, flags = answers
    details = json.loads(scores)
    label_of = dict(zip(labels.names, labels.all, strict=True))
    return Evaluation(
        **{name: details[name] for name in _SCORES},
        positive=label_of.get(details["positive"], details["positive"]),
        flags=flags,
        details=details,
        predictions=(labels.array() if labels.all else np.array([None]))[codes.clip(0)],
        answered=codes >= 0,
        probabilities=shares[:, labels.order()] if keep else None,
        importance=_importance(details),
        _page=page,
    )


def _regressor_evaluation(scores: str, page: object, given: Answers) -> RegressorEvaluation:
    opinions, answers, _ = given
    details = json.loads(scores)
    answers[opinions < 0] = np.nan
    names = ("rows", "scored", "unanswered", "mae", "rmse", "r2", "coverage", "baselines")
    return RegressorEvaluation(
        **{name: details[name] for name in names},
        details=details,
        predictions=answers[:, 0].copy(),
        intervals=answers[:, 1:].copy(),
        answered=opinions >= 0,
        importance=_importance(details),
        _page=page,
    )


def _importance(details: dict[str, Any]) -> dict[str, float] | None:
    if "importance" not in details:
        return None
    return dict(sorted(details["importance"].items(), key=lambda pair: -pair[1]))
