"""What Spark's workers do with one key's rows."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from hashlib import blake2b
from typing import Any

import pandas as pd
from pyspark.sql.streaming.state import GroupState

from ._classifier import Classifier
from ._loading import load
from ._regressor import Regressor

#: The output's own columns for each task, with their types.
_OUTCOME = {"late_label": "boolean", "error": "string"}
ANSWERS = {
    "classify": {
        "prediction": "string",
        "confidence": "double",
        "probabilities": "map<string, double>",
        **_OUTCOME,
    },
    "regress": {"prediction": "double", "low": "double", "high": "double", **_OUTCOME},
}
_LOST = {
    "unknown": "no row with this id waits for a label",
    "repeated": "this id has had its label",
    "too_late": "this id has been given the assumed label",
}

#: A row's `target`, `id`, `order`, keys and features `x0`, `x1`, ... It lacks those that are null.
Row = dict[str, Any]


@dataclass
class Work:
    """Each row comes as the text of a JSON object."""

    fresh: Classifier | Regressor
    features: list[str]
    #: What the output repeats of a row.
    passed: list[str]
    keys: list[str]
    has_text_order: bool
    idle: timedelta | None

    def step(
        self, key: Any, chunks: Iterable[pd.DataFrame], state: GroupState
    ) -> Iterator[pd.DataFrame]:
        if state.hasTimedOut:
            state.remove()
            return
        model = self._stored(state.get[0]) if state.exists else self.fresh.clone()
        answers = self.answer(model, (text for chunk in chunks for text in chunk["row"]))
        if model.__sklearn_is_fitted__():
            state.update((model.to_bytes(),))
            if self.idle:
                state.setTimeoutDuration(self.idle // timedelta(milliseconds=1))
        yield answers

    def _stored(self, checkpoint: bytes) -> Classifier | Regressor:
        fresh = self.fresh
        model = load(checkpoint, dates=fresh.dates, decimal=fresh.decimal, strict=fresh.strict)
        advice = "start a new checkpointLocation"
        if model.features != self.features:
            had = f"the features {model.features}, and not {self.features}"
            raise ValueError(f"the stored models have {had}; {advice}")
        if model._task != fresh._task:
            raise ValueError(f"the stored models have the task {model._task!r}; {advice}")
        return model

    def answer(self, model: Classifier | Regressor, texts: Iterable[str]) -> pd.DataFrame:
        inputs = [(name, f"x{i}") for i, name in enumerate(self.features)]
        lines = []
        for row in self._in_order(texts):
            x = {name: row.get(alias) for name, alias in inputs}
            lines.append((*map(row.get, self.passed), *self._answer_one(model, x, row)))
        # As objects, so that pandas turns no null into a NaN.
        return pd.DataFrame(lines, columns=[*self.passed, *ANSWERS[model._task]], dtype=object)

    def _in_order(self, texts: Iterable[str]) -> list[Row]:
        """Rows that tie are shuffled by their hashes, so that a retried task does the same.

        Sorting them by their values would put equal labels together, and each would give the next
        one away. For the same reason, each copy of a row has a hash of its own.
        """
        copies: Counter[str] = Counter()
        ranked = []
        for text in texts:
            row = json.loads(text)
            copies[text] += 1
            order = row.get("order", "") if self.has_text_order else _number(row)
            # A label that ties with its own row comes after that.
            by_id = (_hash(row["id"]), "target" in row) if row.get("id") else None
            shuffled = _hash(f"{copies[text]} {text}")
            ranked.append(((order, by_id or (shuffled, False), shuffled), row))
        ranked.sort(key=lambda pair: pair[0])
        return [row for _, row in ranked]

    def _answer_one(self, model: Classifier | Regressor, x: Row, row: Row) -> tuple[Any, ...]:
        try:
            if any(key not in row for key in self.keys):
                raise ValueError("the key is null")
            if "shown" not in row:
                raise ValueError("the order is null")
            said, late = _process(model, x, row.get("target"), row.get("id"))
        except ValueError as error:
            return None, None, None, False, str(error)
        return *said, bool(late), _LOST.get(late)


def _number(row: Row) -> Decimal:
    """The order with all its digits. A row that has none is refused, wherever it stands."""
    return Decimal(row["order"] if "shown" in row else 0)


def _hash(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=8).digest()


def _process(
    model: Classifier | Regressor, x: Row, label: Any, id: Any
) -> tuple[tuple[Any, Any, Any], str]:
    """The first three columns of a row's answer, and what became of a late label."""
    if isinstance(model, Regressor):
        forecast, late = model._process(x, label, id)
        return forecast or (None, None, None), late
    shares, late = model._process(x, label, id)
    best = max(shares, key=shares.__getitem__, default=None)
    return (best, shares.get(best), shares or None), late
