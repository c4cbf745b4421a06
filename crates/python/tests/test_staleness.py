import numpy as np
import pytest
from river import evaluate as river_evaluate
from river import metrics
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score

from driftlearn import Classifier, evaluate


@pytest.fixture(scope="module")
def runs():
    """Labels in runs of about 200 rows, of which one feature tells the class five times in six."""
    rng = np.random.default_rng(1)
    y = np.cumsum(rng.random(6000) < 0.005) % 2
    return (y + 1.2 * rng.random((2, 6000)).sum(axis=0))[:, None], y


def test_blocks_and_single_rows_stop_trusting_the_last_label(runs):
    X, y = runs
    model = Classifier(features=["x"]).fit(X[:4000], y[:4000])
    before = model.to_bytes()
    shares = model.predict_proba(X[4000:])
    assert model.score(X[4000:], y[4000:]) > 0.8
    assert (model.predict_proba(X[4000:][::-1])[::-1] == shares).all()

    first = model.predict_proba_one({"x": X[4000, 0]})
    assert first[y[3999]] > 0.9
    assert model.predict_proba_one({"x": X[4000, 0]}) == first
    later = [model.predict_proba_one({"x": x})[1] for x in X[4001:, 0]]
    assert later == pytest.approx(shares[1:, 1])
    assert model.to_bytes() == before


def test_rivers_delay_is_seen_through(runs):
    X, y = runs
    rows = [({"x": x}, int(label)) for x, label in zip(X[:, 0], y, strict=True)]
    score = river_evaluate.progressive_val_score(rows, Classifier(), metrics.Accuracy(), delay=300)
    assert score.get() > evaluate(Classifier(), X, y, delay=300).accuracy - 0.02


def test_rows_sorted_by_label_do_no_harm():
    assert cross_val_score(Classifier(), *load_iris(return_X_y=True)).mean() > 0.9

    rng = np.random.default_rng(1)
    y = (rng.random(4000) < 0.03).astype(int)
    X = rng.normal(size=(4000, 2)) + 1.5 * y[:, None]
    order = np.argsort(y[:2000], kind="stable")
    model = Classifier().partial_fit(X[order], y[order])
    assert model.predict_proba(X[2000:])[:, 1].mean() == pytest.approx(0.03, abs=0.015)
