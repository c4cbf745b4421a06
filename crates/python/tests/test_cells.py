"""Python reads cells as the command does."""

import io
import json
import pickle
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import driftlearn
from driftlearn import Classifier, DataWarning, evaluate


def written(path, classes):
    answers = pd.read_csv(path, float_precision="round_trip")
    if "probabilities" in answers:  # a pipe's classes are not known beforehand
        answers = pd.DataFrame(map(json.loads, answers["probabilities"])).add_prefix("p_")
    return answers[[f"p_{label}" for label in classes]].fillna(0).to_numpy()


def row_by_row(model, rows, labels):
    answers = [model.process_one(x, y) for x, y in zip(rows, labels, strict=True)]
    return np.array([[one.get(label, 0) for label in model.classes_] for one in answers])


def hits(model, rows):
    """Whether each row is predicted right before it is learned."""
    right = []
    for x, y in rows:
        right.append(model.predict_one(x) == y)
        model.learn_one(x, y)
    return right


def coin_flips(count):
    return np.random.default_rng(1).integers(2, size=count).tolist()


@pytest.mark.filterwarnings("ignore:.*left out")
@pytest.mark.parametrize("spec", ["auto", "arf"])
def test_raw_rows_give_the_same_predictions_whichever_way_they_come(command, spec):
    text = command("generate orders --rows 1500")
    Path("orders.csv").write_text(text)
    orders = pd.read_csv("orders.csv", float_precision="round_trip")
    Path("orders.jsonl").write_text("\n".join(map(json.dumps, orders.to_dict("records"))) + "\n")
    flags = f"--model {spec} --probabilities --json --predictions"
    summary = json.loads(command(f"run orders.csv {flags} csv.out"))
    command(f"run orders.jsonl {flags} json.out")
    command(f"run - {flags} pipe.out", stdin=text)
    expected = written("csv.out", [0, 1])
    assert summary["columns"]["time"] == ["time"] and summary["columns"]["text"] == ["note"]
    assert len(np.unique(expected)) > 100

    X, y = orders.drop(columns="fraud"), orders["fraud"]
    typed = X.assign(time=pd.to_datetime(X["time"]))
    naive = typed.assign(time=typed["time"].dt.tz_localize(None))
    frames = {"frame": X, "typed": typed, "naive": naive, "arrow": pa.Table.from_pandas(X)}
    answers = {"json": written("json.out", [0, 1]), "pipe": written("pipe.out", [0, 1])}
    for way, frame in frames.items():
        result = evaluate(Classifier(spec), frame, y, probabilities=True)
        assert result.details["columns"] == summary["columns"], way
        answers[way] = result.probabilities
    answers["dicts"] = row_by_row(Classifier(spec), X.to_dict("records"), y)
    answers["typed dicts"] = row_by_row(Classifier(spec), typed.to_dict("records"), y)
    for way, found in answers.items():
        np.testing.assert_array_equal(found, expected, err_msg=way)


@pytest.mark.parametrize("first", ["NA", "?"])
@pytest.mark.parametrize("values", [(1.5, 7.25), ("north", "south")])
def test_a_first_value_that_marks_a_gap_settles_nothing(command, first, values):
    labels = coin_flips(200)
    cells = [first] + [values[label] for label in labels[1:]]
    pd.DataFrame({"a": cells, "y": labels}).to_csv("rows.csv", index=False)
    command("run rows.csv --model gnb --probabilities --predictions out")
    model = Classifier("gnb")
    answers = row_by_row(model, [{"a": cell} for cell in cells], labels)
    np.testing.assert_array_equal(answers, written("out", [0, 1]))
    assert model.summary()["accuracy"] > 0.95


@pytest.mark.parametrize("spec", ["auto", "gnb"])
@pytest.mark.parametrize("keys", [9, 100])
def test_any_number_of_new_keys_is_learned(spec, keys):
    """Each row brings a key, and only the last of them tells the label."""
    rows = [({"a": 0.5, f"key{number}": 0.5}, number % 2) for number in range(keys)]
    rows += [({"a": 0.5, "last": 10.5 * label}, label) for label in coin_flips(300)]
    model = Classifier(spec)
    assert np.mean(hits(model, rows)[-100:]) > 0.95
    assert model.n_features_in_ == keys + 2


@pytest.mark.parametrize("spec", ["auto", "gnb", "softmax"])
def test_one_hot_dicts_need_no_zeros(spec):
    colours = np.random.default_rng(1).integers(6, size=600).tolist()
    rows = [({f"colour_{colour}": 1}, colour % 2) for colour in colours]
    assert np.mean(hits(Classifier(spec), rows)[-200:]) > 0.95


def test_word_counts_need_no_arguments():
    """Each label has 100 words of its own, among 2,000 that tell nothing."""
    random = np.random.default_rng(1)
    rows = []
    for label in coin_flips(1500):
        words = [f"own{label}_{word}" for word in random.integers(100, size=3)]
        words += [f"any{word}" for word in random.integers(2000, size=5)]
        rows.append(({word: words.count(word) for word in words}, label))
    assert np.mean(hits(Classifier(), rows)[-300:]) > 0.95


def test_the_command_knows_that_absent_numbers_are_zero(command):
    rows = [{"a": 1.5, "b": 2.5} if label else {"a": 1.5} for label in coin_flips(100)]
    model = Classifier("gnb", absent="zero")
    for x in rows:
        model.learn_one(x, int("b" in x))
    model.save("m.ckpt")
    Path("rows.jsonl").write_text("\n".join(map(json.dumps, rows)) + "\n")
    command("predict rows.jsonl --checkpoint m.ckpt --probabilities --predictions out")
    ours = [[model.predict_proba_one(x)[label] for label in (0, 1)] for x in rows]
    np.testing.assert_array_equal(written("out", [0, 1]), ours)
    assert model.predict_proba_one({"a": 1.5})[0] > 0.99


@pytest.mark.parametrize("cell", [np.inf, 10**400, "x"])
def test_an_unreadable_cell_is_missing_with_a_warning(sea, cell):
    X, y = pd.DataFrame(sea[0][:100], columns=list("abc"), dtype=object), sea[1][:100]
    X.loc[70, "b"] = None
    expected = Classifier("gnb").fit(X, y)
    X.loc[70, "b"] = cell
    cause = "row 70, column `b`: .* taken as missing"
    with pytest.warns(DataWarning, match=cause) as heard:
        by_block = Classifier("gnb").fit(X, y)
    assert [warning.filename for warning in heard] == [__file__]
    by_row = Classifier("gnb")
    with pytest.warns(DataWarning, match=cause):
        row_by_row(by_row, X.to_dict("records"), y)
    for model in (by_block, by_row):
        np.testing.assert_array_equal(model.predict_proba(X[:9]), expected.predict_proba(X[:9]))
        assert model.summary()["unreadable"] == {"b": 1}


def test_a_column_that_stops_being_readable_refuses_its_block_until_it_is_ignored(sea):
    X, y = pd.DataFrame(sea[0], columns=list("abc"), dtype=object), sea[1]
    model = Classifier("gnb").fit(X[:200], y[:200])
    before = model.to_bytes()
    X.loc[1700:, "c"] = "broken"
    with pytest.raises(ValueError, match="row 1700, column `c`.*stopped being readable.*ignore="):
        model.partial_fit(X, y + 5)
    assert model.to_bytes() == before
    model.set_params(ignore=["c"]).partial_fit(X, y)
    assert list(model.feature_names_in_) == ["a", "b"]


def test_the_arguments_settle_what_the_flags_do(command):
    lines = ["at;day;price;code;title;leak;y"]
    for row, label in enumerate(coin_flips(120)):
        price = -999 if row % 9 == 0 else f"{1 + label},{row:03}"
        day = f"0{1 + row % 7}/02/2024"
        lines.append(
            f"{1700000000 + 4000 * row};{day};{price};{row % 3};t{row % 5};{label};{label}"
        )
    text = "\n".join(lines) + "\n"
    flags = "--time at --dates dmy --decimal comma --missing=-999 --nominal code --text title"
    command(f"run - {flags} --ignore leak --probabilities --predictions out", stdin=text)
    X = pd.read_csv(io.StringIO(text), sep=";")
    y = X.pop("y")
    kept = {"time": "at", "nominal": ["code"], "text": ["title"], "ignore": ["leak"]}
    model = Classifier(**kept, missing=[-999], dates="dmy", decimal="comma")
    answers = row_by_row(model.clone(), X.to_dict("records"), y)
    np.testing.assert_array_equal(answers, written("out", [0, 1]))
    np.testing.assert_array_equal(evaluate(model, X, y, probabilities=True).probabilities, answers)
    loaded = driftlearn.load(model.to_bytes()).get_params()
    assert {name: loaded[name] for name in kept} == kept
    assert (
        pickle.loads(pickle.dumps(model)).predict_proba(X).tolist()
        == model.predict_proba(X).tolist()
    )


def test_a_frame_is_read_ahead_for_its_dates_and_dicts_warn():
    days = ["01/02/2024"] * 1500 + ["13/02/2024"]
    model = Classifier("gnb", strict=True).fit(pd.DataFrame({"day": days}), coin_flips(1501))
    assert model.summary()["columns"]["time"] == ["day"]
    with pytest.warns(DataWarning, match="row 0, column `day`.*dates="):
        Classifier("gnb").learn_one({"day": days[0]}, 0)


def test_the_types_of_a_frame_and_of_values_count():
    noon = datetime(2026, 1, 1, 12, tzinfo=UTC)
    X = pd.DataFrame(
        {
            "kind": pd.Categorical([1, 2, 1]),
            "grade": [1, 2, 1],
            "on": [True, False, True],
            "day": [noon.date(), None, noon.date()],
            "wait": [timedelta(1), None, timedelta(2)],
            "price": [Decimal("1.5"), pd.NA, np.float32(2)],
        }
    )
    by_row = Classifier("gnb", nominal=["kind", "grade"])
    for number, row in X.iterrows():
        by_row.learn_one(row, number % 2)
    for model in (Classifier("gnb", nominal=[1]).fit(X, [0, 1, 0]), by_row):
        columns = model.summary()["columns"]
        assert columns["nominal"] == ["kind", "grade", "on"]
        assert (columns["time"], columns["numeric"]) == (["day"], ["wait", "price"])


def test_long_ids_stay_exact():
    labels = coin_flips(40)
    X = pd.DataFrame({"card": [2**60 + label for label in labels]})
    assert Classifier("gnb", nominal=["card"]).fit(X, labels).score(X, labels) == 1


def test_a_column_that_is_passed_over_may_hold_anything():
    X = pd.DataFrame({"a": [0.5, 9.5], "raw": [[1], {}]})
    for model in (Classifier("knn:k=1", features=["a"]), Classifier("knn:k=1", ignore=["raw"])):
        assert model.fit(X, ["low", "high"]).predict_one({"a": 9, "raw": [2]}) == "high"


def test_a_label_that_is_named_after_a_feature_does_not_hide_it():
    X = pd.DataFrame({"heat": np.arange(20.0)})
    assert Classifier("gnb").fit(X, X["heat"] > 9).score(X, X["heat"] > 9) == 1
