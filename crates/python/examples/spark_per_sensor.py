"""A model for each of 20 sensors, on a local Spark that this script starts on loopback.

It needs Java 17 and `pip install "driftlearn[spark]"`.
"""

import os
import sys
import tempfile
from pathlib import Path

import pandas as pd
from pyspark.sql import SparkSession

import driftlearn
from driftlearn.spark import predict_per_key

SENSORS, DAYS, ROWS_A_DAY = 20, 2, 200


def write_readings(folder: Path) -> None:
    """A file a day. Each sensor has its own rule, which changes on the second day."""
    sensors = []
    for sensor in range(SENSORS):
        spec = f"sea:threshold={6 + sensor % 5},to=(sea:threshold=12),at={ROWS_A_DAY}"
        X, y = driftlearn.generate(spec, DAYS * ROWS_A_DAY, seed=sensor)
        rows = pd.DataFrame(X, columns=["heat", "load", "hum"])
        sensors.append(rows.assign(sensor=sensor, tick=rows.index, fault=y))
    readings = pd.concat(sensors)
    folder.mkdir()
    for day, rows in readings.groupby(readings["tick"] // ROWS_A_DAY):
        rows.to_json(folder / f"day-{day}.json", orient="records", lines=True)


def local_spark() -> SparkSession:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    return (
        SparkSession.builder.master("local[2,4]")  # two cores, and four attempts at each task
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.sql.shuffle.partitions", "2")
        .getOrCreate()
    )


def main() -> None:
    spark = local_spark()
    with tempfile.TemporaryDirectory() as folder:
        write_readings(Path(folder, "in"))
        schema = "sensor int, tick long, heat double, load double, hum double, fault int"
        readings = spark.readStream.schema(schema).option("maxFilesPerTrigger", 1)
        answers = predict_per_key(
            readings.json(f"{folder}/in"),
            key="sensor",
            order="tick",
            target="fault",
            features=["heat", "load", "hum"],
        )
        query = (
            answers.writeStream.option("checkpointLocation", f"{folder}/state")
            .trigger(availableNow=True)
            .start(f"{folder}/out", format="parquet")
        )
        query.awaitTermination()
        written = spark.read.parquet(f"{folder}/out")
        written.orderBy("tick", ascending=False).show(5)
        print(f"accuracy {written.where('prediction = fault').count() / written.count():.3f}")
    spark.stop()


if __name__ == "__main__":
    main()
