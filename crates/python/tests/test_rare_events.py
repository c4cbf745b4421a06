import io
import json
import pickle
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, precision_score, roc_auc_score

import driftlearn
from driftlearn import Classifier, evaluate


@pytest.fixture(scope="module")
def rare():
    rng = np.random.default_rng(1)
    rows = pd.DataFrame({"x": rng.random(6000).round(4), "w": rng.integers(1, 9, 6000)})
    rows["at"] = pd.date_range("2025-01-01", periods=6000, freq="10min")
    return rows, (rng.random(6000) < 0.4 * rows["x"] ** 7).astype(int).rename("y")


def test_scores_are_scikit_learns_with_weights_too(rare):
    X, y = rare
    result = evaluate(
        Classifier("gnb"), X[["x"]], y, weight=X["w"], flag_top="5%", delay=9, probabilities=True
    )
    assert (result.unanswered, result.positive) == (10, 1)
    y, shares, w = y[10:], result.probabilities[10:, 1], X["w"][10:]
    assert result.auc == pytest.approx(roc_auc_score(y, shares, sample_weight=w), abs=0.002)
    expected = average_precision_score(y, shares, sample_weight=w)
    assert result.average_precision == pytest.approx(expected, abs=0.002)
    expected = precision_score(y, result.flags[10:], sample_weight=w)
    assert result.flagged["precision"] == pytest.approx(expected)
    assert result.flagged["share"] == pytest.approx(0.05, abs=0.005)


def test_the_command_gives_the_same_and_goes_on_with_the_same_rules(rare, command):
    X, y = rare
    X.assign(y=y).to_csv("in.csv", index=False)
    flags = "--model ht --time at --delay 36h --weight w --flag-top 5%"
    theirs = json.loads(command(f"run in.csv {flags} --json --checkpoint m"))
    model = Classifier("ht", time="at")
    ours = evaluate(model, X, y, delay=timedelta(hours=36), weight="w", flag_top=0.05).details
    for key in ("unanswered", "auc", "log_loss", "flagged", "columns"):
        assert ours[key] == theirs[key]
    loaded = driftlearn.load("m")
    assert (loaded.weight, loaded.flag_top, loaded.time) == ("w", 0.05, "at")
    flagged = pd.read_csv(io.StringIO(command("predict in.csv --checkpoint m")))["flag"]
    assert loaded.flag(X).tolist() == model.flag(X).tolist() == flagged.astype(bool).tolist()


def test_weights_by_row_and_by_block_give_their_odds():
    by_row = Classifier("majority")
    by_row.learn_one({"x1": 0}, "a", w=9)
    by_row.process_one({"x1": 0}, "b", w=1)
    by_row.learn_one({"x1": 0}, "b", w=0)
    by_block = Classifier("majority").fit([[0]] * 3, list("abb"), sample_weight=[9, 1, 0])
    for model in (by_row, by_block):
        assert model.predict_proba([[0]])[0] == pytest.approx([0.9, 0.1])


def test_a_label_is_assumed_after_a_wait_also_across_a_pickle():
    model = Classifier("majority", assume=False, after=2, threshold=0.4)
    for row in range(3):
        model.process_one({"x": row}, id=row)
    model.process_one({}, True, id=1)
    model = pickle.loads(pickle.dumps(model))
    assert model.process_one({"x": 3}, id=3) == {False: 1}
    assert model.process_one({"x": 4}, id=4) == {False: 0.5, True: 0.5}
    assert model.summary()["late_labels"]["assumed"] == 1 and model.flag_one({"x": 5})


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Classifier("dsscn").learn_one({"x": 1}, 0, w=2), "cannot take row weights"),
        (lambda: Classifier("dsscn").fit([[1]], [0], sample_weight=[2]), "cannot take row"),
        (lambda: Classifier().fit([[1], [2]], [0, 1], sample_weight=[1, -1]), "row 1"),
        (lambda: Classifier().learn_one({"x": 1}, 0, w=float("nan")), "weight"),
        (lambda: evaluate(Classifier(), [[1]], [0], delay="2d"), "time="),
        (lambda: evaluate(Classifier(), [[1]], [0], delay="soon"), "delay: expected"),
        (lambda: evaluate(Classifier(), [[1]], [0], weight="w"), "no column 'w'"),
        (lambda: Classifier(threshold=0.5, flag_top=0.1), "not both"),
        (lambda: Classifier(assume=0), "after="),
        (lambda: Classifier(threshold=0.5).fit([[1]] * 3, list("abc")), "positive="),
        (lambda: Classifier().fit([[1]], [0]).flag([[1]]), "no rule"),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
