"""What the first release stored opens whole. It wrote the fixtures, so never make them anew."""

import pickle
from pathlib import Path

import pytest

import driftlearn

FIXTURES = Path(__file__).with_name("fixtures")


def test_a_classifier_a_detector_and_an_encoder_go_on():
    model, detector, encoder, expected = pickle.loads((FIXTURES / "format-1.pickle").read_bytes())
    assert model.process_one({}, "odd", id="held") == expected["held"]
    assert model.predict_proba_one({"a": 3.0, "late": "x"}) == expected["next"]
    assert (detector.mean, encoder.transform_one({"a": 3.0})) == expected["others"]
    for value in (0.0, 2.0):
        encoder.learn_one({f"key{number}": value for number in range(12)})
    excited = pickle.loads(pickle.dumps(encoder)).transform_one({"key0": 1.0, "key11": 1.0})
    assert excited["key0_1"] == excited["key11_1"] == pytest.approx(1)


def test_columns_labels_and_scores_are_kept_by_pickles_and_checkpoints():
    stored = pickle.loads((FIXTURES / "format-1-columns.pickle").read_bytes())
    assert len(stored) == 3
    for pickled, checkpoint, params, summary, names, answers in stored.values():
        loaded = driftlearn.load(checkpoint)
        assert {name: pickled.get_params()[name] for name in params} == params
        assert (loaded.features, loaded.absent) == (params["features"], params["absent"])
        assert set(loaded.nominal or []) >= set(params["nominal"] or [])
        for model in (pickled, loaded, pickle.loads(pickle.dumps(pickled))):
            assert list(model.feature_names_in_) == list(names)
            for name in ("model", "rows", "accuracy", "log_loss", "classes", "late_labels"):
                assert model.summary()[name] == summary[name]
            assert model.summary()["columns"]["nominal"] == summary["columns"]["nominal"]
            for x, probabilities in answers:
                assert repr(model.predict_proba_one(x)) == repr(probabilities)
            x, probabilities = answers[0]
            assert model.process_one(x, next(iter(probabilities))) == probabilities
            assert set(model.classes_) == set(probabilities)
