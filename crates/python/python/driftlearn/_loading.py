"""A model from its checkpoint."""

import json
from os import PathLike

from . import _core, _settings
from ._classifier import Classifier
from ._engine import Engine
from ._learner import Dates, Decimal
from ._regressor import Regressor


def load(
    checkpoint: str | PathLike[str] | bytes | bytearray,
    *,
    dates: Dates | None = None,
    decimal: Decimal | None = None,
    strict: bool = False,
    threads: int = 1,
) -> Classifier | Regressor:
    """The model in a checkpoint's file or bytes, whether Python or the command wrote it.

    The other arguments are those of `Classifier` that a checkpoint does not keep.
    """
    if isinstance(checkpoint, bytes | bytearray):
        stored = _core.Model.from_bytes(bytes(checkpoint))
    else:
        stored = _core.Model.load(checkpoint)
    if stored.only_watches():
        raise ValueError("the checkpoint holds a watch; open it with driftlearn.Watch.load")
    read = dict.fromkeys(stored.names())
    engine = Engine(stored)
    aims = json.loads(stored.aims())
    labels = dict(zip(engine.labels.names, engine.labels.all, strict=True))
    for name in ("positive", "assume"):
        aims[name] = labels.get(aims[name], aims[name])
    kind = Regressor if stored.task() == "regress" else Classifier
    if kind is Regressor:
        del aims["positive"]
        aims["assume"] = aims["assume"] and float(aims["assume"])
    model = kind(
        **json.loads(stored.arguments()),
        **aims,
        features=list(read) if stored.is_closed() else None,
        ignore=[name for name in stored.all_names() if name not in read] or None,
        dates=dates,
        decimal=decimal,
        strict=strict,
        threads=threads,
    )
    stored.configure(_settings.usage(vars(model)))
    model._engine = engine
    return model
