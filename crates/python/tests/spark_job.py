"""A streaming job whose worker and driver can be killed: `spark_job.py FOLDER`.

Every row passes a gate behind the models. At the order named in `FOLDER/kill-worker` the gate kills
its own Python worker, once. At the one in `FOLDER/hold` it writes `FOLDER/held` and waits, so that
the test can kill the driver in the middle of a micro-batch.
"""

import os
import signal
import sys
import time
from pathlib import Path

from spark_per_sensor import local_spark

from driftlearn.spark import predict_per_key

SCHEMA = "sensor int, seq long, reading long, a double, b double, c double, fault int"
SPEC = "arf:trees=3"


def predict(rows, **options):
    columns = {"key": "sensor", "order": "seq", "id": "reading", "target": "fault"}
    return predict_per_key(rows, **columns, features=["a", "b", "c"], spec=SPEC, **options)


def source(spark, folder):
    return spark.readStream.schema(SCHEMA).option("maxFilesPerTrigger", 1).json(f"{folder}/in")


def sink(answers, folder):
    writer = answers.writeStream.format("parquet").option("path", f"{folder}/out")
    return writer.option("checkpointLocation", f"{folder}/state")


def main(folder):
    def reached(name, rows):
        order = folder / name
        return order.exists() and int(order.read_text()) in rows["seq"].to_pylist()

    def gate(batches):
        for rows in batches:
            yield rows
            if reached("kill-worker", rows):
                (folder / "kill-worker").rename(folder / "worker-killed")
                os.kill(os.getpid(), signal.SIGKILL)
            if reached("hold", rows):
                (folder / "held").touch()
                time.sleep(300)

    answers = predict(source(local_spark(), folder))
    gated = answers.mapInArrow(gate, answers.schema)
    sink(gated, folder).trigger(availableNow=True).start().awaitTermination()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
