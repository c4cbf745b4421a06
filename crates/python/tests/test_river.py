import pickle

import pandas as pd
import polars as pl
import pytest
from river import (
    datasets,
    drift,
    evaluate,
    feature_extraction,
    metrics,
    naive_bayes,
    preprocessing,
    stream,
)

import driftlearn
from driftlearn import Classifier


def score(model, metric=None, **options):
    metric = metrics.Accuracy() if metric is None else metric
    return evaluate.progressive_val_score(datasets.Phishing(), model, metric, **options).get()


def test_river_scores_a_model_as_we_do():
    rows, labels = zip(*datasets.Phishing(), strict=True)
    ours = driftlearn.evaluate(Classifier("arf"), [list(x.values()) for x in rows], labels)
    # Both leave out the first row, about which the model has no opinion.
    hits = score(Classifier("arf")) * (len(rows) - 1)
    assert round(hits) == round(ours.accuracy * ours.scored) > 0.87 * len(rows)


def test_probabilities_delays_and_progress_lines(capsys):
    area = score(Classifier(), metrics.ROCAUC(), delay=20, print_every=1000, show_memory=True)
    assert area > 0.9
    assert "KiB" in capsys.readouterr().out


def test_a_river_pipeline_ends_in_our_model():
    pipeline = preprocessing.StandardScaler() | Classifier("softmax")
    assert score(pipeline) > 0.85
    x = next(iter(datasets.Phishing()))[0]
    assert pickle.loads(pickle.dumps(pipeline)).predict_proba_one(x) == pipeline.predict_proba_one(
        x
    )
    assert pipeline.clone().predict_one(x) is None
    assert "softmax" in repr(pipeline)


def test_sparse_keys_appear_as_they_are_met_and_can_count_as_zero():
    rows = [("free cash", True), ("hello there", False), ("hello again", False)] * 40
    model = Classifier("gnb", absent="zero")
    pipeline = feature_extraction.BagOfWords() | model
    assert evaluate.progressive_val_score(rows, pipeline, metrics.Accuracy()).get() > 0.9
    assert model.n_features_in_ == 5
    loaded = driftlearn.load(model.to_bytes())
    assert loaded.predict_proba_one({"cash": 1}) == model.predict_proba_one({"cash": 1})


def test_positions_as_keys_are_the_columns_of_an_array(sea):
    X, y = sea[0][:50], sea[1][:50]
    model = Classifier("gnb").fit(X, y)
    assert [model.predict_one(x) for x, _ in stream.iter_array(X)] == model.predict(X).tolist()


def test_our_encoder_and_detector_serve_rivers_models():
    assert score(driftlearn.ReceptiveFields(5) | naive_bayes.MultinomialNB()) > 0.85
    assert (
        score(drift.DriftRetrainingClassifier(Classifier("ht"), driftlearn.Detector("ddm"))) > 0.8
    )


def test_many_classes():
    rows = datasets.ImageSegments().take(700)
    assert evaluate.progressive_val_score(rows, Classifier("gnb"), metrics.MacroF1()).get() == (
        pytest.approx(0.75, abs=0.08)
    )


def test_a_wrappers_clone_has_learned_nothing():
    wrapper = drift.DriftRetrainingClassifier(Classifier("ht"))
    wrapper.learn_one({"x": 1}, True)
    assert wrapper.predict_one({"x": 1}) is True
    assert wrapper.clone().predict_one({"x": 1}) is None


def test_weights_pass_through_a_pipeline():
    pipeline = preprocessing.StandardScaler() | Classifier("majority")
    pipeline.learn_one({"x": 1}, "heavy", w=9)
    pipeline.learn_many(pd.DataFrame({"x": [1, 2]}), pd.Series(["light"] * 2), w=0.5)
    assert pipeline.predict_proba_one({"x": 1}) == pytest.approx({"heavy": 0.9, "light": 0.1})


def test_mini_batches_answer_in_the_library_that_asked(frame):
    X, y = frame.drop(columns="state").set_axis(range(5, 605)), frame["state"]
    model = Classifier("gnb")
    assert model.predict_many(X).isna().all()
    model.learn_many(X, y)
    expected = model.predict(X).tolist()
    assert model.predict_many(X).to_dict() == dict(zip(X.index, expected, strict=True))
    assert model.predict_many(pl.from_pandas(X)).to_list() == expected
    assert model.predict_proba_many(pl.from_pandas(X)).columns == ["fine", "worn"]
