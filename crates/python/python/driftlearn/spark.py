"""One model for each key of a Spark DataFrame. It needs `pip install "driftlearn[spark]"`."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, Literal

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T
from pyspark.sql.streaming.state import GroupStateTimeout

from . import _checks, _core, _settings
from ._classifier import Classifier
from ._learner import Dates, Decimal
from ._regressor import Regressor
from ._spark_worker import ANSWERS, Work

__all__ = ["predict_per_key"]

#: So many different whole numbers are sure to span more than classes can.
_TELLING_VALUES = 1002
#: Spark sends a worker the models of all the keys among so many rows at once, whatever their size.
_BATCH_SETTING = "spark.sql.execution.arrow.maxRecordsPerBatch"
#: That is set to this, or to as many models as fit these bytes if their size is bounded.
_BATCH_ROWS = 32
_BATCH_BYTES = 64 << 20
_FRACTIONS = (T.FloatType, T.DoubleType)
_LABELS = (T.StringType, T.NumericType, T.BooleanType, T.DateType)
_CELLS = (*_LABELS, T.TimestampType, T.TimestampNTZType)


def predict_per_key(
    rows: DataFrame,
    *,
    key: str | Sequence[str],
    order: str,
    target: str,
    features: Sequence[str],
    spec: str = "auto",
    task: Literal["classify", "regress"] | None = None,
    id: str | None = None,
    nominal: Sequence[str] = (),
    text: Sequence[str] = (),
    time: str | None = None,
    dates: Dates | None = None,
    decimal: Decimal | None = None,
    missing: Sequence[Any] = (),
    strict: bool = False,
    idle: timedelta | None = None,
    seed: int = 1,
    max_memory: int | str | None = None,
    max_pending: int = 100_000,
) -> DataFrame:
    """Predicts each row with its key's model, and then teaches it the row if it has a label.

    A stream's models live in Spark's state store, so they survive as the query does.

    Args:
        rows: A streaming or a batch DataFrame.
        key: The column or columns whose values each get a model.
        order: The column by which a key's rows are sorted within a micro-batch.
        target: The label. A row in which it is null is only predicted.
        features: Columns of numbers, booleans, texts, dates or timestamps. Null is missing.
        task: Whether the label is a class or a number. In a batch it is found from the values, as
            the command finds it. A stream's labels cannot be seen beforehand, and are classes.
        id: Holds a row without a label until a later row with its key and id brings one.
        strict: Gives a row with a cell that cannot be read an `error`. Otherwise the cell is
            missing, with a warning in the executor's log.
        idle: Drops the model of a key that has had no rows for so long, by the clock.
        spec, nominal, text, time, dates, decimal, missing, seed, max_memory, max_pending: As in
            `Classifier`, for each key.

    Returns:
        A row for each of `rows`, with its key, order, id and target, and `prediction`,
        `confidence`, `probabilities`, `late_label` and `error`. For a number, `low` and `high`
        take the place of the second and third. The first three are null while the model has no
        opinion. A `late_label` row brought the label of a held row, and repeats its answer. A
        row with an `error` was neither predicted nor learned.
    """
    keys = [key] if isinstance(key, str) else _checks.names("key", key)
    features = _checks.ordered_names("features", features)
    nominal = _checks.names("nominal", nominal)
    text = _checks.names("text", text)
    kept = [*keys, order, *([] if id is None else [id]), target]
    if not keys or not features:
        raise ValueError("key and features must each name a column")
    if target in [*features, *kept[:-1]]:
        raise ValueError(f"the target {target!r} cannot also be a feature, key, order or id")
    for argument, names in {
        "nominal": nominal,
        "text": text,
        "time": [time] if time else [],
    }.items():
        if unknown := sorted(set(names) - set(features)):
            raise ValueError(f"{argument} lists {unknown}, not in features")
    if idle is not None and not (isinstance(idle, timedelta) and idle >= timedelta(milliseconds=1)):
        raise ValueError(f"idle must be a timedelta of a millisecond or more, got {idle!r}")
    kinds = {name: _kind(rows, name, _CELLS) for name in [*features, *kept[:-1]]}
    kinds[target] = _kind(rows, target, _LABELS)
    _checks.one_of("task", task, ("classify", "regress", None))
    task = task or _find_task(rows, target, kinds[target], spec)
    if task == "regress":
        _kind(rows, target, (T.NumericType, T.StringType))
    answer = ANSWERS[task]
    if clash := [name for name in kept if name.lower() in answer]:
        raise ValueError(f"the output has its own column {clash[0]!r}; rename yours")
    fresh = (Regressor if task == "regress" else Classifier)(
        spec,
        seed=seed,
        features=features,
        nominal=nominal,
        text=text,
        time=time,
        dates=dates,
        decimal=decimal,
        missing=missing,
        strict=strict,
        target=target,
        max_memory=max_memory,
        max_pending=max_pending,
    )
    # A model that cannot be built would otherwise fail on every row.
    fresh.clone().process_one(dict.fromkeys(features, 0))

    # pandas turns whole numbers beside a null into floats, so what must stay exact goes as text.
    texts = {f"key{i}": name for i, name in enumerate(keys)} | {"target": target, "shown": order}
    texts |= {} if id is None else {"id": id}
    passed = {alias: _as_text(name, kinds[name]) for alias, name in texts.items()}
    cells = {f"x{i}": _cell(name, kinds[name], name in nominal) for i, name in enumerate(features)}
    whole = passed | cells | {"order": _sortable(order, kinds[order]).cast("string")}
    # Spark converts each column of each key's rows on its own, so a row goes as one text.
    row = F.to_json(F.struct(*(value.alias(alias) for alias, value in whole.items())))
    groups = [*texts][: len(keys)]
    prepared = rows.select(*(passed[alias].alias(alias) for alias in groups), row.alias("row"))
    has_text_order = isinstance(kinds[order], T.StringType | T.BooleanType)
    work = Work(fresh, features, list(texts), groups, has_text_order, idle)
    types = dict.fromkeys(texts, "string") | answer
    output = ", ".join(f"{name} {kind}" for name, kind in types.items())
    grouped = prepared.groupBy(*groups)
    if rows.isStreaming:
        _limit_models_a_batch(rows.sparkSession, _settings.budget(max_memory))
        timeout = GroupStateTimeout.ProcessingTimeTimeout if idle else GroupStateTimeout.NoTimeout
        done = grouped.applyInPandasWithState(work.step, output, "model binary", "append", timeout)
    else:
        done = grouped.applyInPandas(lambda group: work.answer(fresh.clone(), group["row"]), output)
    aliases = {name: alias for alias, name in texts.items()}
    predicted = T.DoubleType() if task == "regress" else kinds[target]
    return done.select(
        *(_from_text(aliases[name], kinds[name]).alias(name) for name in dict.fromkeys(kept)),
        _from_text("prediction", predicted).alias("prediction"),
        *list(answer)[1:],
    )


def _limit_models_a_batch(session: SparkSession, model_bytes: int | None) -> None:
    most = max(1, _BATCH_BYTES // model_bytes) if model_bytes else _BATCH_ROWS
    if not 0 < int(session.conf.get(_BATCH_SETTING) or 0) <= most:
        session.conf.set(_BATCH_SETTING, most)


def _find_task(
    rows: DataFrame, target: str, kind: T.DataType, spec: str
) -> Literal["classify", "regress"]:
    def can(task: str) -> bool:
        try:
            _core.check_spec(_checks.spec(spec), task)
        except ValueError:
            return False
        return True

    if can("regress") and not can("classify"):
        return "regress"
    if rows.isStreaming or not isinstance(kind, T.NumericType) or not can("regress"):
        return "classify"
    values = rows.select(_column(target).cast("double")).dropna().distinct().limit(_TELLING_VALUES)
    found = _core.target_kind([row[0] for row in values.collect()])
    if found == "unclear":
        raise ValueError(
            f"{target!r} has over 50 different whole numbers, which may be classes or quantities;"
            " give task='classify' or task='regress'"
        )
    return "regress" if found == "quantities" else "classify"


def _kind(rows: DataFrame, name: str, allowed: tuple[type, ...]) -> T.DataType:
    if name not in rows.columns:
        raise ValueError(f"there is no column {name!r}; the columns are {rows.columns}")
    kind = rows.schema[name].dataType
    if not isinstance(kind, allowed):
        raise TypeError(f"column {name!r} is of type {kind.simpleString()}, which cannot be used")
    return kind


def _column(name: str) -> Column:
    return F.col(f"`{name.replace('`', '``')}`")


def _exact(name: str, kind: T.DataType) -> Column:
    """A time without its zone, in which an hour can come twice, and NaN as null."""
    if isinstance(kind, _FRACTIONS):
        return F.when(~F.isnan(_column(name)), _column(name))
    return F.unix_micros(_column(name)) if isinstance(kind, T.TimestampType) else _column(name)


def _as_text(name: str, kind: T.DataType) -> Column:
    return F.make_valid_utf8(_exact(name, kind).cast("string"))


def _cell(name: str, kind: T.DataType, is_nominal: bool) -> Column:
    """A feature as a file would have it. A timestamp is on the clock of Spark's time zone."""
    if isinstance(kind, (*_FRACTIONS, T.DecimalType)) and not is_nominal:
        return _column(name).cast("double")
    if isinstance(kind, T.TimestampType):
        return _column(name).cast("string")
    return _as_text(name, kind)


def _from_text(alias: str, kind: T.DataType) -> Column:
    if isinstance(kind, T.TimestampType):
        return F.timestamp_micros(F.col(alias).cast("long"))
    return F.col(alias).cast(kind)


def _sortable(name: str, kind: T.DataType) -> Column:
    """Times go as whole numbers, since pandas cannot hold every year."""
    if isinstance(kind, T.TimestampNTZType | T.DateType):
        start = F.lit("1970-01-01").cast("timestamp_ntz")
        whole = F.timestamp_diff("MICROSECOND", start, _column(name).cast("timestamp_ntz"))
    elif isinstance(kind, T.IntegralType | T.TimestampType):
        whole = _exact(name, kind)
    else:
        return _as_text(name, kind) if isinstance(kind, T.StringType) else _column(name)
    return F.coalesce(whole, F.lit(0))
