import json
import pickle

import numpy as np
import pandas as pd
import pytest
from river import evaluate as river_evaluate
from river import metrics, preprocessing
from sklearn.base import is_regressor
from sklearn.metrics import r2_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import driftlearn
from driftlearn import Regressor


@pytest.fixture(scope="module")
def plane():
    random = np.random.default_rng(1)
    X = random.random((600, 2))
    return X, 100 + X @ [30, -20] + random.normal(size=600)


def test_it_is_a_regressor_to_scikit_learn(plane):
    X, y = plane
    pipeline = make_pipeline(StandardScaler(), Regressor("linear"))
    assert is_regressor(pipeline)
    assert cross_val_score(pipeline, X, y, cv=3).min() > 0.98
    model = Regressor("linear").fit(X, y)
    weights = X[:, 0]
    assert model.score(X, y, weights) == pytest.approx(
        r2_score(y, model.predict(X), sample_weight=weights)
    )
    low, high = model.predict_interval(X).T
    assert 0.85 < np.mean((low <= y) & (y <= high)) < 0.97


def test_it_is_a_regressor_to_river(plane):
    rows = [(dict(zip("ab", x, strict=True)), y) for x, y in zip(*plane, strict=True)]
    pipeline = preprocessing.StandardScaler() | Regressor("linear")
    assert river_evaluate.progressive_val_score(rows, pipeline, metrics.MAE()).get() < 1.5
    assert Regressor().predict_one({"a": 1}) == 0
    assert Regressor().forecast_one({"a": 1}) is None


def test_it_answers_as_the_command_does_and_goes_on_from_its_checkpoint(command):
    with open("in.csv", "w") as file:
        file.write(command("generate demand --rows 400"))
    line = "run in.csv --batch 24 --predictions out.csv --checkpoint model.ckpt --json"
    expected = json.loads(command(line))
    rows = pd.read_csv("in.csv", float_precision="round_trip")
    X, y = rows.drop(columns="demand"), rows["demand"]
    result = driftlearn.evaluate(Regressor(), X, y, batch=24)
    answers = pd.read_csv("out.csv", float_precision="round_trip")
    np.testing.assert_array_equal(result.predictions, answers["prediction"])
    np.testing.assert_array_equal(result.intervals, answers[["low", "high"]])
    assert (result.mae, result.coverage) == (expected["mae"], expected["coverage"])

    loaded = driftlearn.load("model.ckpt")
    assert isinstance(loaded, Regressor)
    command("predict in.csv --checkpoint model.ckpt --predictions out.csv")
    steady = pd.read_csv("out.csv", float_precision="round_trip")["prediction"]
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(loaded)).predict(X), steady)


def test_a_late_target_is_scored_by_the_forecast_of_the_time():
    model = Regressor("mean")
    assert model.process_one({"x": 1}, 10) is None
    forecast = model.process_one({"x": 1}, id="a")
    model.process_one({"x": 1}, 20)
    assert model.process_one({}, 40, id="a") == forecast
    assert model.summary()["mae"] == (10 + 30) / 2


@pytest.mark.parametrize("bad", ["high", float("inf"), np.datetime64("2026-01-01")])
def test_a_bad_target_is_refused_with_its_row(bad):
    model = Regressor("mean").fit([[1]], [5])
    with pytest.raises(ValueError, match="y, row 1: the target"):
        model.partial_fit([[1], [2]], [7, bad])
    assert model.predict([[1]]).tolist() == [5]


def test_a_spec_that_cannot_regress_names_those_that_can():
    with pytest.raises(ValueError, match="these can: auto, boost"):
        Regressor("gnb")
