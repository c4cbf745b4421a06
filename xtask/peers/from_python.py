"""Times our Python package, and prints the result as JSON.

from_python.py rows|evaluate|river SPEC FILE    seconds
from_python.py spark SPEC KEYS                  rows a second, and bytes of state for each key
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import fastest, read, river, row_by_row
from spark_per_sensor import local_spark

import driftlearn
from driftlearn.spark import predict_per_key

BATCHES, BATCH_ROWS = 5, 100_000


def seconds(how: str, spec: str, path: str) -> float:
    data = read(path)
    if how == "river":
        return river(spec, data)[0]
    if how == "rows":
        return fastest(lambda: driftlearn.Classifier(spec), row_by_row(data))[0]
    X, y = np.array(data.rows), np.array(data.labels)
    return fastest(lambda: driftlearn.Classifier(spec), lambda m: driftlearn.evaluate(m, X, y))[0]


def on_spark(spec: str, keys: int, folder: Path) -> tuple[float, float]:
    X, y = driftlearn.generate("rbf:features=8", BATCHES * BATCH_ROWS)
    features = [f"x{column}" for column in range(X.shape[1])]
    rows = pd.DataFrame(X, columns=features).assign(y=y, tick=np.arange(len(y)))
    rows["key"] = rows["tick"] % keys
    (folder / "in").mkdir()
    for number in range(BATCHES):
        path = folder / f"in/{number}.parquet"
        rows[number * BATCH_ROWS : (number + 1) * BATCH_ROWS].to_parquet(path)
        os.utime(path, (1e9 + number, 1e9 + number))

    # Reading the state at the end takes a second copy of it, for which the usual heap is too small.
    os.environ["SPARK_DRIVER_MEMORY"] = "4g"
    spark = local_spark()
    source = spark.readStream.schema(spark.read.parquet(f"{folder}/in").schema)
    given = source.option("maxFilesPerTrigger", 1).parquet(f"{folder}/in")
    answers = predict_per_key(
        given, key="key", order="tick", target="y", features=features, spec=spec
    )
    sink = answers.writeStream.option("checkpointLocation", f"{folder}/state")
    query = sink.trigger(availableNow=True).start(f"{folder}/out", format="parquet")
    query.awaitTermination()
    if spark.read.parquet(f"{folder}/out").where("error is null").count() != len(rows):
        raise RuntimeError("Spark did not answer every row")
    timed = query.recentProgress[1:]
    speed = sum(one.numInputRows for one in timed) / sum(one.batchDuration / 1e3 for one in timed)
    state = spark.read.format("statestore").load(f"{folder}/state")
    return speed, state.selectExpr("avg(length(value.groupState.model))").collect()[0][0]


def main() -> None:
    how, spec, argument = sys.argv[1:]
    if how == "spark":
        with tempfile.TemporaryDirectory() as folder:
            print(json.dumps(on_spark(spec, int(argument), Path(folder))))
    else:
        print(json.dumps(seconds(how, spec, argument)))


if __name__ == "__main__":
    main()
