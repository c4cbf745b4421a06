import io
import json
import os
import signal
import subprocess
import sys
import time
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
import spark_job
import spark_per_sensor
from spark_job import SCHEMA, SPEC, predict, sink, source

import driftlearn
from driftlearn.spark import predict_per_key

KEYS = 50


@pytest.fixture(scope="module")
def spark():
    session = spark_per_sensor.local_spark()
    yield session
    session.stop()


def readings(count):
    """Rows of 50 sensors. A tenth are never labelled, and a tenth get their label 500 rows on."""
    X, y = driftlearn.generate("sea", count)
    rows = []
    for number, (x, label) in enumerate(zip(X.tolist(), y.tolist(), strict=True)):
        row = {"sensor": number % KEYS, "seq": 2 * number, "reading": number}
        fault, turn = label ^ (number % KEYS % 2), number // KEYS % 10
        rows.append(row | dict(zip("abc", x, strict=True)) | {"fault": fault if turn < 8 else None})
        if turn == 9:
            rows.append(row | {"seq": 2 * number + 1001, "fault": fault})
    return sorted(rows, key=lambda row: row["seq"])


def sequential(rows):
    models, answers = {}, []
    for row in rows:
        model = models.setdefault(row["sensor"], driftlearn.Classifier(SPEC, features=list("abc")))
        x = {name: row.get(name) for name in "abc"}
        shares = model.process_one(x, row["fault"], id=row["reading"])
        shares = {str(label): share for label, share in shares.items()}
        best = int(max(shares, key=shares.get)) if shares else None
        answers.append((row["sensor"], row["seq"], best, shares or None, "a" not in row, None))
    return answers


def collected(answers):
    columns = ["sensor", "seq", "prediction", "probabilities", "late_label", "error"]
    return sorted(map(tuple, answers.select(columns).collect()), key=lambda row: row[1])


def deliver(folder, number, rows):
    """Spark takes files by their age. Within one, the rows come backwards."""
    (folder / "in").mkdir(exist_ok=True)
    path = folder / "arriving"
    path.write_text("\n".join(map(json.dumps, reversed(rows))))
    os.utime(path, (1e9 + number, 1e9 + number))
    path.rename(folder / f"in/{number}.json")


def wait_for(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail("it never came to pass")


def test_a_killed_worker_and_driver_lose_and_repeat_nothing(spark, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.path.dirname(spark_per_sensor.__file__), os.pathsep)
    rows = readings(4000)
    files = [rows[start : start + 1100] for start in range(0, len(rows), 1100)]
    for number, part in enumerate(files):
        deliver(tmp_path, number, part)
    (tmp_path / "kill-worker").write_text(str(files[1][500]["seq"]))
    (tmp_path / "hold").write_text(str(files[2][500]["seq"]))
    job = [sys.executable, spark_job.__file__, str(tmp_path)]
    driver = subprocess.Popen(job, start_new_session=True)
    try:
        wait_for(lambda: (tmp_path / "held").exists() or driver.poll() is not None)
    finally:
        os.killpg(driver.pid, signal.SIGKILL)
    assert driver.wait() == -signal.SIGKILL and (tmp_path / "worker-killed").exists()
    assert spark.read.parquet(f"{tmp_path}/out").count() == 2200

    (tmp_path / "hold").unlink()
    subprocess.run(job, check=True, timeout=300)
    assert collected(spark.read.parquet(f"{tmp_path}/out")) == sequential(rows)


def test_a_batch_gives_the_same(spark):
    rows = readings(1500)
    assert collected(predict(spark.createDataFrame(rows[::-1], SCHEMA))) == sequential(rows)


def test_bad_rows_are_flagged_and_teach_nothing(spark):
    good = [row for row in readings(1000) if row["sensor"] == 0]
    bad = [good[3] | {"seq": 1, "b": float("inf")}, good[3] | {"sensor": None, "seq": 3}]
    bad.append({"sensor": 0, "seq": 5, "reading": -1, "fault": 7})
    given = spark.createDataFrame([*good, *bad, good[3] | {"seq": None}], SCHEMA)
    answers = predict(given, strict=True).cache()
    assert collected(answers.where("error is null")) == sequential(good)
    assert {row.seq: row.error for row in answers.where("error is not null").collect()} == {
        1: "column `b`: `Infinity` is out of the range of ±1e19",
        3: "the key is null",
        5: "no row with this id waits for a label",
        None: "the order is null",
    }


def test_raw_columns_are_read_as_in_python(spark, command):
    orders = pd.read_csv(io.StringIO(command("generate orders --rows 300")))
    orders.loc[100, "amount"] = float("inf")
    features = ["time", "customer", "merchant", "amount", "country", "note"]
    with pytest.warns(driftlearn.DataWarning, match="row 100, column `amount`"):
        expected = driftlearn.evaluate(
            driftlearn.Classifier(), orders[features], orders["fraud"], probabilities=True
        )
    given = spark.createDataFrame(orders.assign(shop=1, time=orders["time"].str.rstrip("Z")))
    given = given.withColumn("time", given["time"].cast("timestamp"))
    answers = predict_per_key(given, key="shop", order="order", target="fraud", features=features)
    rows = answers.orderBy("order").collect()
    assert not any(row.error for row in rows)
    shares = [(row.probabilities or {}).get("0", 0) for row in rows]
    assert shares == expected.probabilities[:, 0].tolist()


def test_a_target_of_fractions_is_predicted_as_a_number(spark):
    X, y = driftlearn.generate("friedman", 200)
    table = pd.DataFrame(X[:, 3:5], columns=["a", "b"])
    expected = driftlearn.evaluate(driftlearn.Regressor("ht"), table, y)
    given = spark.createDataFrame(table.assign(k=1, seq=range(200), y=y))
    answers = predict_per_key(
        given, key="k", order="seq", target="y", features=["a", "b"], spec="ht"
    )
    found = [[row.prediction, row.low, row.high] for row in answers.orderBy("seq").collect()]
    assert found[0] == [None] * 3
    assert found[-1] == [expected.predictions[-1], *expected.intervals[-1]]


@pytest.mark.parametrize("id", [None, "reading"])
def test_rows_that_tie_do_not_give_each_others_labels_away(spark, id):
    flips = np.random.default_rng(1).integers(0, 2, 2000)
    rows = pd.DataFrame({"k": 1, "day": np.arange(2000) // 50, "reading": 7, "a": 0.0, "y": flips})
    answers = predict_per_key(
        spark.createDataFrame(rows),
        key="k",
        order="day",
        target="y",
        id=id,
        features=["a"],
        spec="no-change",
    )
    assert 0.46 < answers.where("prediction = y").count() / 2000 < 0.54


def test_a_stream_sends_its_workers_few_models_at_once(spark, tmp_path):
    setting = "spark.sql.execution.arrow.maxRecordsPerBatch"
    deliver(tmp_path, 0, [])
    spark.conf.unset(setting)
    predict(source(spark, tmp_path), max_memory="1MiB")
    assert spark.conf.get(setting) == "64"
    predict(source(spark, tmp_path))
    assert spark.conf.get(setting) == "32"


def test_a_folder_that_spark_wrote_is_read_as_its_csv_is(spark, command):
    with open("in.csv", "w") as file:
        file.write(command("generate orders --rows 300"))
    types = "order string, time timestamp, customer string, merchant int, amount decimal(9, 2),"
    rows = spark.read.csv(
        os.path.abspath("in.csv"), f"{types} country string, note string, fraud int", header=True
    )
    rows.write.option("maxRecordsPerFile", 25).parquet(os.path.abspath("parts"))
    expected = command("run in.csv --predictions -")
    assert command("run parts --predictions -") == expected


def test_an_idle_key_is_forgotten(spark, tmp_path):
    row = {"sensor": 1, "a": 1.0, "fault": 1}
    deliver(tmp_path, 0, [row | {"seq": 0}, row | {"seq": 1}])
    answers = predict(source(spark, tmp_path), idle=timedelta(milliseconds=1))
    query = sink(answers, tmp_path).start()

    def total(figure):
        return sum(figure(progress) for progress in query.recentProgress)

    try:
        wait_for(lambda: total(lambda batch: sum(s.numRowsRemoved for s in batch.stateOperators)))
        deliver(tmp_path, 1, [row | {"seq": 2}])
        wait_for(lambda: total(lambda batch: batch.numInputRows) == 3)
    finally:
        query.stop()
    assert [one[2] for one in collected(spark.read.parquet(f"{tmp_path}/out"))] == [None, 1, None]


def test_columns_keep_their_types_and_exact_values(spark):
    big, noon = 2**62 + 1, datetime(2026, 1, 1, 12, 0, 0, 1)
    rows = [("a", big, noon + timedelta(i), "xy"[i % 2], i % 2 == 0) for i in range(6)]
    rows.append(("a", big, noon + timedelta(9), "x", None))
    given = spark.createDataFrame(
        rows, "site string, `unit.id` long, at timestamp, c string, y boolean"
    )
    answers = predict_per_key(
        given, key=["site", "unit.id"], order="at", target="y", features=["c"], spec="gnb"
    )
    last = answers.orderBy("at").collect()[-1]
    assert tuple(last)[:5] == ("a", big, noon + timedelta(9), None, True)


def test_broken_text_and_a_far_date_stop_nothing(spark):
    given = spark.sql(
        "select 1 k, timestamp_ntz'9999-12-31' at, cast(X'ff' as string) c, 'y' y"
        " union all select 1, timestamp_ntz'0001-01-01', 'c', 'x'"
    )
    answers = predict_per_key(given, key="k", order="at", target="y", features=["c"], spec="gnb")
    assert [row.prediction for row in answers.orderBy("at").select("prediction").collect()] == [
        None,
        "x",
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"features": ["d"]}, "no column 'd'"),
        ({"features": ["a", "fault"]}, "cannot also be a feature"),
        ({"spec": "forest"}, "forest"),
        ({"spec": "mlp", "max_memory": 10}, "budget"),
        ({"idle": 60}, "timedelta"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(spark, options, cause):
    usual = {"key": "sensor", "order": "seq", "target": "fault", "features": ["a"]}
    with pytest.raises(ValueError, match=cause):
        predict_per_key(spark.createDataFrame([], SCHEMA), **usual | options)


def test_the_example_runs():
    example = [sys.executable, spark_per_sensor.__file__]
    last = subprocess.check_output(example, text=True).splitlines()[-1]
    assert float(last.removeprefix("accuracy ")) > 0.8
