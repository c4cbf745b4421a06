"""One table in every form in which people keep it."""

import datetime
import decimal
import io
import json
import tracemalloc

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.sparse

import driftlearn
from driftlearn import Classifier


@pytest.fixture
def orders(command):
    """With a zone whose clocks change, decimals, categories, long ids and gaps."""
    rows = pd.read_csv(io.StringIO(command("generate orders --rows 300")))
    start = pd.Timestamp("2024-03-29 12:00", tz="Europe/Berlin")
    rows["time"] = start + pd.to_timedelta(rows.index * 23, "min")
    rows["amount"] = [decimal.Decimal(f"{amount:.2f}") for amount in rows["amount"]]
    rows["country"] = rows["country"].astype("category")
    rows["merchant"] = (rows["merchant"] + 2**60).astype("Int64").mask(rows.index % 50 == 7)
    rows["fraud"] = (rows["amount"] > 40) ^ (rows["time"].dt.hour < 6)
    rows["fraud"] = rows["fraud"].astype(int)
    return rows


def answers_of_command(command, path, flags=""):
    command(f"run {path} --predictions out.csv --probabilities {flags}")
    return pd.read_csv("out.csv", float_precision="round_trip")["p_1"].fillna(0).tolist()


def answers_of_python(X, y):
    return driftlearn.evaluate(Classifier(), X, y, probabilities=True).probabilities[:, 1].tolist()


def test_files_and_frames_give_the_same_predictions(orders, command):
    orders.to_csv("in.csv", index=False)
    expected = answers_of_command(command, "in.csv")
    assert len(set(expected)) > 250

    table = pa.Table.from_pandas(orders)
    orders.to_parquet("pandas.parquet", row_group_size=7)
    orders.set_index("order").to_parquet("indexed.parquet", compression="gzip")
    pl.from_arrow(table).write_parquet("polars.parquet")
    pq.write_table(table, "int96.parquet", use_deprecated_int96_timestamps=True, compression="lz4")
    for name in ("pandas", "indexed", "polars", "int96"):
        assert answers_of_command(command, f"{name}.parquet") == expected, name

    X, y = table.drop_columns("fraud"), table["fraud"]
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute("set TimeZone = 'Europe/Berlin'")
    frames = [orders.drop(columns="fraud"), X, X.to_reader(11), pl.from_arrow(X)]
    for frame in [*frames, connection.from_arrow(X)]:
        assert answers_of_python(frame, y) == expected, type(frame)


def test_pandas_needs_no_arrow(orders, monkeypatch):
    X, y = orders.drop(columns="fraud"), orders["fraud"]
    expected = answers_of_python(X, y)
    monkeypatch.delattr(pa, "array")
    monkeypatch.setattr(driftlearn._frames, "import_module", lambda name: __import__("absent"))
    assert answers_of_python(X, y) == expected


def test_nested_values_are_read_as_in_json(command):
    random = np.random.default_rng(1)
    rows = [
        {"gps": {"lat": a, "lon": b}, "wheels": [c, a][: 1 + row % 2], "y": int(a + c > 1)}
        for row, (a, b, c) in enumerate(random.random((200, 3)).tolist())
    ]
    with open("in.jsonl", "w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    expected = answers_of_command(command, "in.jsonl")
    table = pa.Table.from_pylist(rows)
    pq.write_table(table, "in.parquet")
    assert answers_of_command(command, "in.parquet") == expected
    for X in (table.drop_columns("y"), pd.DataFrame(rows).drop(columns="y")):
        assert answers_of_python(X, table["y"]) == expected
    model = Classifier()
    found = [model.process_one(row, row.pop("y")).get(1, 0) for row in rows]
    assert found == expected


def test_digit_codes_of_a_categorical_type_are_categories(command):
    codes = [str(code) for code in np.random.default_rng(1).integers(0, 10, 600)]
    y = [int(code) % 2 for code in codes]
    table = pa.table({"code": pa.array(codes).dictionary_encode()})
    for X in (table, table.to_pandas(), pl.from_arrow(table)):
        assert Classifier("softmax").fit(X, y).score(X, y) == 1
    pq.write_table(table.append_column("y", pa.array(y)), "in.parquet")
    assert json.loads(command("run in.parquet --json"))["columns"]["nominal"] == ["code"]


def test_pandas_own_types_keep_their_meaning():
    X = pd.DataFrame({"band": pd.cut(np.arange(60) % 6, 3), "mixed": ["a", 1, "b"] * 20})
    X["day"] = [datetime.date(2024, 1, 1 + row % 28) for row in range(60)]
    columns = Classifier().fit(X, [0, 1] * 30).summary()["columns"]
    assert (columns["nominal"], columns["time"]) == (["band", "mixed"], ["day"])


def test_a_frames_numbered_columns_are_matched_by_name(sea):
    X, y = pd.DataFrame(sea[0][:300, :2], columns=[1, 0]) * [1, 10], sea[1][:300]
    model = Classifier("gnb").fit(X, y)
    np.testing.assert_array_equal(model.predict_proba(X[[0, 1]]), model.predict_proba(X))


def test_a_sparse_matrix_is_read_as_its_array_would_be_and_stays_sparse():
    X = scipy.sparse.random_array((300, 20), density=0.2, rng=1)
    y = X.toarray()[:, 0] > 0
    expected = Classifier("mnb").fit(X.toarray(), y).predict_proba(X.toarray())
    for form in (X, X.tocsc(), scipy.sparse.csr_matrix(X), X.todok()):
        np.testing.assert_array_equal(Classifier("mnb").fit(form, y).predict_proba(form), expected)
    X = scipy.sparse.random_array((1000, 1000), density=0.001, rng=1)
    tracemalloc.start()
    Classifier("majority").fit(X, np.arange(1000) % 2)
    _, most_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert most_bytes < 1000 * 1000


def test_predictions_in_parquet_are_those_in_csv(orders, command):
    orders.to_csv("in.csv", index=False)
    for name in ("out.csv", "out.parquet"):
        command(f"run in.csv --model ht --id order --probabilities --predictions {name}")
    expected = pd.read_csv("out.csv", float_precision="round_trip", dtype={"prediction": str})
    found = pd.read_parquet("out.parquet")
    pd.testing.assert_frame_equal(found[5:], expected[5:])
    assert found.loc[0].isna().tolist() == [False, True, True, False, True, True]


def test_auto_learns_from_any_column_of_a_very_wide_matrix():
    rows = np.arange(1500)
    # The first rows use up the room for columns, with three words each that never come again.
    words = np.where(
        rows[:, None] < 400, 3 * rows[:, None] + [0, 1, 2], 99_980 + rows[:, None] % 20
    )
    X = scipy.sparse.csr_array((np.ones(4500), words.ravel(), 3 * np.arange(1501)), (1500, 100_000))
    y = rows % 20 % 3 == 0
    model = driftlearn.load(Classifier().fit(X, y).to_bytes())
    assert model.score(X[1400:], y[1400:]) == 1
    assert model.n_features_in_ == 100_000
    assert (model.predict_proba(X[-2:].toarray()) == model.predict_proba(X[-2:])).all()
    with pytest.raises(ValueError, match="expecting 100000 features"):
        model.predict(X[:2, :5000])


def test_an_empty_column_and_an_index_that_came_along_are_no_features():
    X = pl.DataFrame({"a": [1.0, 2.0], "b": [None, None], "c": [[], []]})
    assert Classifier("gnb").fit(X, [0, 1]).predict(X).tolist() == [0, 1]
    shuffled = pa.table(pd.DataFrame({"a": [1.0, 2.0]}, index=[7, 3]))
    assert Classifier("gnb").fit(shuffled, [0, 1]).feature_names_in_.tolist() == ["a"]
