"""A model's arguments, in the form that the compiled half takes."""

import json
from collections.abc import Mapping
from typing import Any

from . import _checks, _core
from ._cells import column_name, paths
from ._tables import Grid

#: Beyond so many columns, `auto` takes only the stored cells of a sparse matrix.
_WIDE = 2000


def budget(size: int | str | None) -> int | None:
    if isinstance(size, str):
        if (parsed := _core.parse_bytes(size)) is None:
            raise ValueError(f"max_memory must be a size such as '500kB' or '2GiB', got {size!r}")
        return parsed
    return None if size is None else _checks.whole("max_memory", size)


def usage(arguments: Mapping[str, Any]) -> str:
    """What may change in a model's life."""
    usage = {name: arguments[name] for name in ("dates", "decimal")}
    usage["threads"] = int(arguments["threads"])
    usage["strict"] = bool(arguments["strict"])
    return json.dumps(usage)


def is_hashed(arguments: Mapping[str, Any], first: Any) -> bool:
    """Whether the first rows are so wide and sparse that the model takes them as sparse dicts."""
    is_wide = isinstance(first, Grid) and hasattr(first.values, "tocsr") and first.width > _WIDE
    return is_wide and arguments["spec"].partition(":")[0] == "auto" and not arguments["features"]


def settings(arguments: Mapping[str, Any], task: str, first: Any, label_name: Any) -> str:
    """What a new model is made from. `first` is its first row, or the `Grid` of its first rows."""
    features = [column_name(key) for key in _checks.names("features", arguments["features"])]
    if len(set(features)) < len(features):
        raise ValueError("two features have the same name")
    categorical = []
    # The cells of dicts and lists come with their names, and any of them may be absent.
    is_keyed = is_hashed(arguments, first) or not isinstance(first, Grid) or bool(first.nested())
    if isinstance(first, Grid):
        first.check_not_empty()
        present = first.names_beside(features)
        categorical = first.nominal(present)
    else:
        present = paths(first)

    is_closed = bool(features) and not arguments["spare"]
    chosen = _chosen_columns(arguments, present if isinstance(first, Grid) else [])
    if is_closed:
        chosen = {key: [one for one in names if one in features] for key, names in chosen.items()}
    known = categorical if is_keyed and isinstance(first, Grid) else present
    names = features if is_closed else features + known
    if is_keyed:
        names = names + [name for names in chosen.values() for name in names]
    return json.dumps(
        {
            **chosen,
            "time": next(iter(chosen["time"]), None),
            "spec": arguments["spec"],
            "task": task,
            "seed": int(arguments["seed"]),
            "budget": budget(arguments["max_memory"]),
            "max_pending": int(arguments["max_pending"]),
            "target": _target(arguments["target"], label_name, features or present),
            "names": list(dict.fromkeys(names)),
            "categorical": categorical,
            "is_closed": is_closed,
            "spare": int(arguments["spare"] or 0),
            "absent_is_zero": is_hashed(arguments, first) or arguments["absent"] == "zero",
            "missing": [str(mark) for mark in _checks.names("missing", arguments["missing"])],
        }
    )


def _chosen_columns(arguments: Mapping[str, Any], table: list[str]) -> dict[str, list[str]]:
    """The names that each argument lists. In a table, a number may also be a position."""

    def name_of(key: Any) -> str:
        is_position = not isinstance(key, str) and key in range(len(table))
        return table[key] if is_position and column_name(key) not in table else column_name(key)

    keys = {name: _checks.names(name, arguments[name]) for name in ("nominal", "text", "ignore")}
    keys["time"] = [] if arguments["time"] is None else [arguments["time"]]
    return {name: [name_of(key) for key in listed] for name, listed in keys.items()}


def _target(target: str | None, label_name: Any, columns: list[str]) -> str | None:
    """A column with the label's name is passed over, so the label gets none by chance."""
    if target:
        return None if target == "class" else target
    if isinstance(label_name, str) and label_name.lower() not in map(str.lower, columns):
        return label_name or None
    return None
