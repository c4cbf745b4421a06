"""The row-by-row interface."""

import enum
import pickle

import numpy as np
import pytest

import driftlearn
from driftlearn import Classifier


def records(X):
    return [dict(zip("abc", row, strict=True)) for row in X.tolist()]


@pytest.mark.parametrize("spec", sorted(driftlearn.catalogue()["learners"]))
def test_dicts_arrays_and_a_pickle_give_the_same_bits(spec, sea):
    X, y = sea[0][:300], sea[1][:300]
    by_row = Classifier(spec)
    for number, (x, label) in enumerate(zip(records(X), y.tolist(), strict=True)):
        by_row.predict_one(x)
        by_row.learn_one(x, label)
        if number == 170:
            by_row = pickle.loads(pickle.dumps(by_row))
    by_block = Classifier(spec).partial_fit(X[:99], y[:99]).partial_fit(X[99:], y[99:])
    np.testing.assert_array_equal(by_row.predict_proba(X[:40]), by_block.predict_proba(X[:40]))


def test_a_new_model_has_no_opinion():
    assert Classifier().predict_one({"a": 1}) is None
    assert Classifier().predict_proba_one({"a": 1}) == {}


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


@pytest.mark.parametrize(
    "labels", [(False, True), (7, -3), ("1", "2"), (0.5, 1.5), (("a", 1), ("a", 2)), tuple(Colour)]
)
def test_labels_come_back_as_they_went_in(labels):
    model = Classifier("knn:k=1")
    for place, label in enumerate(labels):
        model.learn_one({"a": place}, label)
    copies = [model, pickle.loads(pickle.dumps(model))]
    if labels != tuple(Colour):
        copies.append(driftlearn.load(model.to_bytes()))
    for copy in copies:
        assert repr([copy.predict_one({"a": place}) for place in range(2)]) == repr(list(labels))
        assert set(copy.predict_proba_one({"a": 0})) == set(labels)


def test_an_absent_key_is_missing_and_the_order_of_keys_is_nothing(sea):
    model = Classifier("gnb")
    for x, label in zip(records(sea[0][:200]), sea[1], strict=False):
        model.learn_one(x, label)
    expected = model.predict_proba_one({"a": 1.0, "c": 2.0})
    for missing in (None, np.nan, ""):
        assert model.predict_proba_one({"c": 2, "b": missing, "a": np.float32(1)}) == expected
    assert model.predict_proba_one({"a": 1.0, "c": 2.0, "never learned": 5}) == expected
    assert model.predict_proba_one({"a": 1.0, "b": 9.0, "c": 2.0}) != expected


@pytest.mark.parametrize("values", [(0.0, 10.0), ("up", "down")])
def test_a_new_key_takes_a_spare_column(values):
    model = Classifier("gnb", spare=1)
    model.learn_one({"a": 0.0}, 0)
    for row in range(60):
        model.learn_one({"a": row % 7, "late": values[row % 2]}, row % 2)
    model = driftlearn.load(model.to_bytes())
    assert [model.predict_one({"a": 3, "late": value}) for value in values] == [0, 1]
    model.learn_one({"a": 1.0, "later": 1.0}, 0)
    assert list(model.feature_names_in_) == ["a", "late", "later"]


def test_a_late_label_is_scored_by_the_answer_given_at_the_time():
    model = Classifier("no-change", max_pending=2)
    model.process_one({"a": 0}, "old")
    answer = model.process_one({"a": 1}, id=17)
    model.process_one({"a": 2}, "new")
    assert model.process_one({}, "old", id="17") == answer == {"old": 1.0}
    assert model.process_one({}, "old", id=99) == {}
    for id in range(3):
        model.process_one({"a": 1}, id=id)
    summary = model.summary()
    assert (summary["scored"], summary["accuracy"]) == (2, 0.5)
    counts = {"matched": 1, "pending": 2, "expired": 1, "unknown": 1, "repeated": 0}
    assert summary["late_labels"] == counts


def test_rules_name_the_columns_and_classes(frame):
    model = Classifier("thrfuzzy").fit(frame[["wind", "heat"]], frame["state"])
    rules = model.explain()
    assert "wind" in str(rules) and "worn" in str(rules) and rules.data
    assert 0 < len(model.explain({"wind": 1, "heat": 1}).text) <= len(rules.text)
    with pytest.raises(ValueError, match="no rules or weights"):
        Classifier("knn").fit([[1]], [1]).explain()


def test_a_key_without_a_value_may_turn_out_to_be_text_and_any_name_will_do():
    model = Classifier("gnb")
    model.learn_one({"a": 1, "colour": None}, 0)
    model.learn_one({"a": 1, "colour": "red", "class": "first"}, 1)
    assert list(model.feature_names_in_) == ["a", "colour", "class"]


def test_true_and_1_stay_one_label_and_a_lost_label_is_no_class():
    model = driftlearn.load(Classifier("gnb").fit([[0], [1]], [True, False]).to_bytes())
    model.partial_fit([[0], [1], [2]], [1, 0, ""])
    model.process_one({}, "typo", id="never held")
    assert len(model.classes_) == 2


def test_labels_that_differ_in_letter_case_stay_apart():
    model = Classifier("knn:k=1").fit([[0], [1]], ["Cat", "CAT"])
    model = driftlearn.load(model.to_bytes())
    model.learn_one({"x1": 2}, "cat")
    assert model.predict([[0], [1], [2]]).tolist() == ["Cat", "CAT", "cat"]


@pytest.mark.filterwarnings("error")
def test_a_warning_that_is_raised_leaves_the_labels_whole():
    model = Classifier("majority").fit([[0.5], [1.5]], ["a", "b"])
    with pytest.raises(driftlearn.DataWarning):
        model.learn_one({"x1": np.inf}, 7)
    assert set(model.predict_proba_one({"x1": 1})) == {"a", "b", 7}


def test_a_row_with_none_of_the_models_keys_gets_a_warning():
    model = Classifier("gnb")
    for heat in range(10):
        model.learn_one({"heat": heat}, "fine")
    with pytest.warns(
        driftlearn.DataWarning, match="none of the model's columns, which are `heat`"
    ):
        model.predict_one({"temperature": 1})
