"""Whole evaluations, run in Rust."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _checks, _core
from ._classifier import Classifier
from ._labels import Labels
from ._tables import grid


@dataclass(frozen=True, eq=False)
class Evaluation:
    """How a model did. A score is None where it is undefined."""

    rows: int
    scored: int
    accuracy: float | None
    kappa: float | None
    #: The accuracy of the `no_change` and `majority` guesses, which use the labels alone.
    baselines: dict[str, float | None]
    #: Every score, as `driftlearn run --json` gives them.
    details: dict[str, Any] = field(repr=False)
    #: Each row's label as predicted before it was learned; the first ever met for no opinion.
    predictions: NDArray[Any] = field(repr=False)
    #: Whether the model had an opinion on each row. None is scored as wrong.
    answered: NDArray[np.bool_] = field(repr=False)
    #: If asked for, a column for each of the model's `classes_`; all zero for no opinion.
    probabilities: NDArray[np.float64] | None = field(repr=False)


def evaluate(
    model: Classifier,
    X: Any,
    y: Any,
    *,
    delay: int = 0,
    batch: int | None = None,
    warmup: int = 0,
    holdout: tuple[int, int] | None = None,
    probabilities: bool = False,
) -> Evaluation:
    """Predicts, scores and learns each row in turn. A row without a label is only predicted.

    The model goes on from what it knew, and the scores are for these rows. After Ctrl-C it has
    learned the rows so far.

    Args:
        delay: Further rows that are predicted before a row's label arrives. Labels still on their
            way at the end stay with the model, and arrive in its next evaluation or `process_one`.
        batch: Rows that are predicted before any of them is learned.
        warmup: First rows that are learned and not scored.
        holdout: Cycles of so many rows that are only learned, then so many that are only scored.
        probabilities: Whether to keep each row's probabilities.
    """
    protocol: dict[str, Any] = {
        "delay": _checks.whole("delay", delay),
        "batch": None if batch is None else _checks.whole("batch", batch, least=1),
        "warmup": _checks.whole("warmup", warmup),
        "max_pending": int(_checked(model).max_pending),
    }
    if holdout is not None:
        if not isinstance(holdout, tuple | list) or len(holdout) != 2:
            raise TypeError(f"holdout must be (train, test), got {_checks.shown(holdout)}")
        train, test = (_checks.whole("holdout", rows, 1, 2**60) for rows in holdout)
        protocol["holdout"] = {"train": train, "test": test}
    engine, table, draft = model._prepare(model._engine, grid(X), y)
    new = list(draft.new)
    kept = len(engine.labels.all) + len(new) if probabilities else 0
    with model._teaching(engine, draft):
        outcome = _core.evaluate(engine.model, table, new, json.dumps(protocol), kept)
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
    engine = _checked(model)._engine or model._start(grid(pairs[0][0]), pairs[0][1])
    draft = engine.draft()
    tables = []
    for number, (rows, labels) in enumerate(pairs):
        try:
            source = engine.table(grid(rows))
            source.classes = draft.codes(labels, len(source.numbers))
        except (TypeError, ValueError) as error:
            raise _checks.placed(error, f"source {number}") from None
        source.title = f"source {number}"
        tables.append(source)
    # The model gets only the sources' classes, so that it cannot tell what the target's are.
    new = list(draft.new)
    target = engine.table(grid(X))
    if y is not None:
        target.classes = draft.codes(y, len(target.numbers))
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
    labels: Labels, scores: str, codes: NDArray[np.int64], shares: NDArray[np.float64], keep: bool
) -> Evaluation:
    details = json.loads(scores)
    return Evaluation(
        **{name: details[name] for name in ("rows", "scored", "accuracy", "kappa", "baselines")},
        details=details,
        predictions=(labels.array() if labels.all else np.array([None]))[codes.clip(0)],
        answered=codes >= 0,
        probabilities=shares[:, labels.order()] if keep else None,
    )
