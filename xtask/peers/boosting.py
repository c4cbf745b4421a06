"""Times LightGBM on one thread, and prints the CPU seconds as JSON.

boosting.py retrain TABLE ENTRY   from a raw table to its predictions, retraining for each block
boosting.py tree FILE DEPTH       one tree on all rows, and one on a sample, for two classes

ENTRY is the table's entry of the catalogue, as JSON.
"""

import json
import sys
import time
import warnings
from itertools import pairwise
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

DAYS = 50
UNSCORED_DAYS = 5
TREES = 100
QUIET = {"verbose": -1, "num_threads": 1}
CAREFUL = {"learning_rate": 0.06, "num_leaves": 15, "min_data_in_leaf": 50, "lambda_l2": 5}
SAMPLED = {"bagging_fraction": 0.25, "bagging_freq": 1, "feature_fraction": 0.7}


def parts_of_time(column: pd.Series, day_first: bool) -> list[pd.Series]:
    spelling: dict[str, Any] = {"format": "mixed", "dayfirst": day_first}
    if pd.api.types.is_numeric_dtype(column):
        spelling = {"unit": "s"}
    with warnings.catch_warnings(action="ignore"):
        times = pd.to_datetime(column, utc=True, errors="coerce", **spelling)
    hour = times.dt.hour + times.dt.minute / 60
    elapsed = (times - times.min()).dt.total_seconds()
    parts: list[pd.Series] = [hour, times.dt.day_of_week, times.dt.day, times.dt.month, elapsed]
    return [part for part in parts if part.nunique() > 1]


def features(frame: pd.DataFrame, entry: dict[str, Any]) -> tuple[Any, int]:
    """The categories, numbers and words of each row, and how many are categories."""
    categories, numbers = [], []
    for name, column in frame.items():
        if name in entry["times"]:
            numbers += parts_of_time(column, entry["day_first"])
        elif name in entry["texts"]:
            numbers.append(column.fillna("").str.len())
        elif pd.api.types.is_numeric_dtype(column) and name not in entry["ids"]:
            numbers.append(column)
        else:
            codes = pd.factorize(column)[0]
            categories.append(np.where(codes < 0, np.nan, codes))
    x = np.column_stack(categories + numbers).astype(np.float32)
    if not entry["texts"]:
        return x, len(categories)
    texts = [" ".join(cells) for cells in frame[entry["texts"]].fillna("").to_numpy()]
    counter = CountVectorizer(
        token_pattern=r"\w+|[^\w\s]", binary=True, min_df=5, max_features=5000, dtype=np.float32
    )
    return sparse.hstack([x, counter.fit_transform(texts)]).tocsr(), len(categories)


def retrain(path: str, entry: dict[str, Any]) -> float:
    started = time.process_time()
    frame = pd.read_csv(path, low_memory=False, na_values="?")
    target = frame.pop(entry["target"])
    objective: dict[str, Any] = {"objective": "l2"}
    y = target.to_numpy()
    if entry["task"] == "classify":
        y, classes = pd.factorize(target)
        objective = {"objective": "binary"}
        if len(classes) > 2:
            objective = {"objective": "multiclass", "num_class": len(classes)}
    x, categories = features(frame, entry)
    starts = [len(y) // DAYS * day for day in range(UNSCORED_DAYS, DAYS)]
    for start, end in pairwise([*starts, len(y)]):
        known = lightgbm.Dataset(x[:start], y[:start], categorical_feature=list(range(categories)))
        model = lightgbm.train(QUIET | CAREFUL | objective, known, TREES)
        model.predict(x[start:end], num_threads=1)
    return time.process_time() - started


def tree(path: str, depth: int) -> list[float]:
    frame = pd.read_csv(path)
    y = pd.factorize(frame.pop(frame.columns[-1]))[0]
    shape = QUIET | {"objective": "binary", "max_depth": depth, "num_leaves": 2**depth}
    rows = lightgbm.Dataset(frame.to_numpy(), y, params=QUIET | {"max_bin": 63}).construct()

    def seconds_a_tree(settings: dict[str, Any]) -> float:
        started = time.process_time()
        lightgbm.train(settings, rows, TREES, keep_training_booster=True)
        return (time.process_time() - started) / TREES

    return [min(seconds_a_tree(own) for _ in range(10)) for own in (shape, shape | SAMPLED)]


def main() -> None:
    task, path, more = sys.argv[1:]
    seconds = retrain(path, json.loads(more)) if task == "retrain" else tree(path, int(more))
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
