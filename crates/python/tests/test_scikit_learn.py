import copy

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import driftlearn
from driftlearn import Classifier, ReceptiveFields


def test_naive_bayes_agrees_with_theirs_column_for_column():
    X, codes = load_iris(return_X_y=True)
    y = np.array(["c", "a", "b"])[codes]
    ours, theirs = Classifier("gnb").fit(X, y), GaussianNB().fit(X, y)
    assert list(ours.classes_) == list(theirs.classes_)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6)
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))
    assert ours.score(X, y) == theirs.score(X, y)


@pytest.mark.parametrize("scoring", ["accuracy", "roc_auc", "f1"])
def test_a_pipeline_is_cross_validated(sea, scoring):
    pipeline = make_pipeline(StandardScaler(), Classifier("softmax"))
    assert is_classifier(pipeline)
    scores = cross_val_score(pipeline, sea[0][:1000], sea[1][:1000], cv=3, scoring=scoring)
    assert scores.min() > 0.8


def test_a_clone_has_the_settings_and_nothing_learned(sea):
    model = Classifier("ht", seed=7, nominal=[2], max_memory="1MB").fit(*sea)
    fresh = clone(model)
    assert fresh.get_params() == model.get_params()
    with pytest.raises(NotFittedError):
        fresh.predict(sea[0])


def test_a_search_over_specs_runs_in_other_processes(sea):
    search = GridSearchCV(Classifier(), {"spec": ["majority", "gnb"]}, cv=2, n_jobs=2)
    assert search.fit(sea[0][:1000], sea[1][:1000]).best_params_ == {"spec": "gnb"}


def test_fit_forgets_and_partial_fit_goes_on():
    model = Classifier("majority").fit([[0], [0]], ["a", "a"])
    assert model.partial_fit([[0]], ["b"], classes=["c"]).predict([[0]]) == ["a"]
    assert list(model.classes_) == ["a", "b", "c"]
    assert model.predict_proba([[0]]).shape == (1, 3)
    assert list(model.fit([[0, 1]], ["b"]).classes_) == ["b"]


def test_a_frames_columns_are_matched_by_name_whatever_their_types(frame):
    X, y = frame.drop(columns="state"), frame["state"]
    expected = Classifier("ht").fit(X, y).predict_proba(X)
    for variant in (X.convert_dtypes(), X.astype({"line": "category"}), X.astype(object)):
        model = Classifier("ht").fit(variant, y.astype("category"))
        assert list(model.feature_names_in_) == list(X.columns)
        np.testing.assert_array_equal(model.predict_proba(variant.iloc[:, ::-1]), expected)
    np.testing.assert_array_equal(model.predict_proba(X.to_numpy()), expected)


def test_any_layout_and_type_of_array(sea):
    X, y = sea[0][:200].round(), sea[1][:200]
    expected = Classifier("gnb").fit(X, y).predict_proba(X)
    strided = np.repeat(X, 2, axis=1)[:, ::2]
    for variant in (np.asfortranarray(X), X.astype(np.int8), X.astype(">f4"), strided, X.tolist()):
        np.testing.assert_array_equal(Classifier("gnb").fit(variant, y).predict_proba(X), expected)


def test_fields_let_a_linear_model_learn_a_band():
    X = np.linspace(0, 1, 300)[:, None]
    y = abs(X[:, 0] - 0.5) < 0.2
    assert LogisticRegression().fit(X, y).score(X, y) < 0.7
    assert (
        clone(make_pipeline(ReceptiveFields(7), LogisticRegression())).fit(X, y).score(X, y) > 0.95
    )


def test_features_selects_columns_whose_names_need_not_be_text(frame):
    X, y = frame.rename(columns={"heat": 7}), frame["state"]
    model = driftlearn.load(Classifier("gnb", features=[7, "wind"]).fit(X, y).to_bytes())
    expected = (
        Classifier("gnb")
        .fit(X[[7, "wind"]].to_numpy(), y)
        .partial_fit(X[[7, "wind"]].to_numpy(), y)
    )
    answers = model.partial_fit(X, y).predict_proba(X.iloc[:, ::-1])
    np.testing.assert_array_equal(answers, expected.predict_proba(X[[7, "wind"]].to_numpy()))


def test_set_params_and_a_copy_leave_the_model_alone(sea):
    model = Classifier("gnb").fit(*sea)
    before = model.to_bytes()
    copy.copy(model).partial_fit(*sea)
    assert model.set_params(threads=2, spec="ht").to_bytes() == before
    assert model.fit(*sea).summary()["model"] == "ht"


@pytest.mark.parametrize(
    "y",
    [
        pd.Series([3, None, 4], dtype="Int64"),
        pd.Series(pd.to_datetime(["2021-01-01", None, "2022-01-01"])),
        pd.Series([2**63, None, -1], dtype=object),
    ],
)
def test_labels_keep_their_type(y):
    predicted = Classifier("knn:k=1").fit([[0], [1], [2]], y).predict([[0], [2]])
    assert pd.Series(predicted).astype(str).tolist() == y[[0, 2]].astype(str).tolist()


def test_weights_are_routed_through_a_search():
    X, y = np.zeros((40, 1)), np.arange(40) % 4 == 0
    with config_context(enable_metadata_routing=True):
        assert cross_val_score(Classifier("majority"), X, y, cv=2).tolist() == [0.75] * 2
        model = Classifier("majority").set_fit_request(sample_weight=True)
        model.set_score_request(sample_weight=False)
        weights = {"sample_weight": np.where(y, 9, 1)}
        assert cross_val_score(model, X, y, cv=2, params=weights).tolist() == [0.25] * 2


def test_the_encoder_gives_frames_when_a_pipeline_asks(frame):
    X = frame[["wind", "heat"]][10:20]
    pipeline = make_pipeline(StandardScaler(), ReceptiveFields()).set_output(transform="pandas")
    excited = clone(pipeline).fit_transform(X)
    assert (excited.columns[-1], excited.index[0]) == ("heat_2", 10)
