import html
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import driftlearn
from driftlearn import Classifier, Detector, ReceptiveFields, evaluate


def test_a_delay_shows_in_what_no_change_repeats():
    labels = list("abcdef")
    result = evaluate(Classifier("no-change"), np.zeros((6, 1)), labels, delay=2)
    assert result.answered.tolist() == [False] * 3 + [True] * 3
    assert result.predictions[3:].tolist() == ["a", "b", "c"]


def test_a_second_evaluation_scores_its_own_rows_and_unlabelled_ones_are_only_predicted():
    model = Classifier("no-change")
    assert evaluate(model, np.zeros((4, 1)), list("abab")).accuracy == 0
    result = evaluate(model, np.zeros((4, 1)), ["b", None, "b", "b"], warmup=1)
    assert (result.rows, result.scored, result.accuracy) == (4, 2, 1)
    assert model.summary()["scored"] == 5


def test_threads_change_nothing(sea):
    one, two = (evaluate(Classifier("arf", threads=n), *sea, probabilities=True) for n in (1, 2))
    np.testing.assert_array_equal(one.probabilities, two.probabilities)


def test_another_thread_runs_meanwhile_and_ctrl_c_stops_it():
    X, y = driftlearn.generate("sea", 1_000_000)
    model, seen = Classifier("arf:trees=100").fit(X[:10], y[:10]), []

    def interrupt():
        # It can see a part of the rows only if the evaluation has let go of the GIL.
        while not (rows := model.summary()["rows"]):
            pass
        seen.append(rows)
        signal.raise_signal(signal.SIGINT)

    watcher = threading.Thread(target=interrupt)
    with pytest.raises(KeyboardInterrupt):
        watcher.start()
        evaluate(model, X, y)
    watcher.join()
    done = driftlearn.load(model.to_bytes()).summary()["rows"]
    assert 0 < seen[0] <= done < len(X)
    unbroken = Classifier("arf:trees=100").fit(X[:10], y[:10]).partial_fit(X[:done], y[:done])
    np.testing.assert_array_equal(model.predict_proba(X[:20]), unbroken.predict_proba(X[:20]))


def test_adaptation_never_learns_the_targets_labels():
    streams = [driftlearn.generate("sea", 1500, seed=seed) for seed in (1, 2, 3)]
    (X, y), sources = streams[0], streams[1:]
    scored = driftlearn.adapt(Classifier("aomsda"), sources, X, y, batch=100, probabilities=True)
    blind = driftlearn.adapt(Classifier("aomsda"), sources, X, batch=100, probabilities=True)
    np.testing.assert_array_equal(scored.probabilities, blind.probabilities)
    assert scored.accuracy == np.mean((scored.predictions == y)[100:]) > 0.8
    assert blind.accuracy is None and len(blind.details["source_weights"]) == 2


def test_adaptation_takes_raw_sources_of_any_length(frame):
    X, y = frame.drop(columns="state"), frame["state"]
    sources = [(X[:50], y[:50]), (X[50:300], y[50:300])]
    model = Classifier("gnb")
    result = driftlearn.adapt(model, sources, X[300:], [*y[300:-1], "unheard"], batch=50)
    assert result.accuracy > 0.75 and result.details["columns"]["nominal"] == ["line"]
    assert result.details["classes"][-1]["label"] == "unheard"
    assert list(model.classes_) == ["fine", "worn"]


def test_several_threads_predict_with_one_model(frame):
    X = frame.drop(columns="state")
    model = Classifier("arf").fit(X, frame["state"])
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(model.predict_proba, [X] * 8))
    np.testing.assert_array_equal(answers, [model.predict_proba(X)] * 8)


def test_a_detector_finds_a_step_also_across_a_pickle():
    values = np.random.default_rng(1).normal(np.repeat([0.2, 0.8], 500), 0.05)
    detector, alarms = Detector("adwin"), []
    for row, value in enumerate(values):
        detector = pickle.loads(pickle.dumps(detector)) if row == 490 else detector
        detector.update(value)
        alarms += [(row, detector.signal)] if detector.drift_detected else []
    assert 500 < alarms[0][0] < 560 and alarms[0][1] == "rise"
    assert 500 < driftlearn.detect(values, "adwin")[0] < 560
    assert detector.mean == pytest.approx(0.8, abs=0.02)


def test_several_columns_are_watched_together():
    values = np.random.default_rng(1).normal(size=(4000, 3)) + np.repeat([0, 3], 2000)[:, None]
    assert any(2000 <= row <= 2600 for row in driftlearn.detect(values))


def test_fields_follow_the_formula_by_row_and_by_block():
    encoder = ReceptiveFields(fields=4, gamma=1.0).fit([[0.0], [2.0]])
    expected = np.exp(-((0.5 - np.array([-0.5, 0.5, 1.5, 2.5])) ** 2) / 2)
    encoder = pickle.loads(pickle.dumps(encoder))
    np.testing.assert_allclose(encoder.transform([[0.5]])[0], expected, rtol=1e-9)
    np.testing.assert_allclose(list(encoder.transform_one({"x1": 0.5}).values()), expected, 1e-9)


def test_numpy_is_all_that_it_needs():
    script = """
import sys
sys.modules.update(dict.fromkeys(["river", "sklearn", "pandas", "pyspark", "scipy"]))
import driftlearn
print(driftlearn.Classifier("gnb").fit([[0], [1], [9], [10]], list("aabb")).predict([[8]])[0])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "b"


def test_a_result_draws_itself_also_after_a_pickle(sea):
    result = driftlearn.evaluate(Classifier("gnb"), *sea)
    page = html.unescape(result._repr_html_())
    assert "<svg" in page and f"{result.accuracy:.4f}" in page
    assert pickle.loads(pickle.dumps(result))._repr_html_() == result._repr_html_()


def test_long_work_shows_its_progress_to_one_who_watches(sea, monkeypatch, capsys):
    monkeypatch.setattr(driftlearn._progress, "_PATIENCE", 0)
    driftlearn.evaluate(Classifier("gnb"), *sea)
    assert not capsys.readouterr().err
    driftlearn.evaluate(Classifier("gnb"), *sea, progress=True)
    assert "2,000 of 2,000 rows, 0:00:00 left" in capsys.readouterr().err
