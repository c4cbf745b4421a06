"""The watch on columns, importances and reasons."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import driftlearn
from driftlearn import Classifier, Regressor, Watch


@pytest.fixture
def frame():
    rng, row = np.random.default_rng(1), np.arange(4000)
    brazil = rng.random(4000) < np.where(row < 3000, 0.05, 0.5)
    return pd.DataFrame(
        {
            "at": pd.date_range("2025-03-01", periods=4000, freq="min"),
            "wait": rng.uniform(1, 3, 4000).round(3) * np.where(row < 2000, 1, 2),
            "country": np.where(brazil, "BR", rng.choice(["DE", "FR", "IT"], 4000)),
            "calm": rng.lognormal(size=4000).round(3),
        }
    )


def test_a_watch_names_each_change_by_frame_and_by_row(frame):
    wait, country = alarms = Watch().update_many(frame)
    assert (wait.column, wait.kind) == ("wait", "level") and 2000 <= wait.row < 2300
    assert (wait.before, wait.after) == pytest.approx((2, 4), rel=0.25)
    assert wait.time == frame["at"][wait.row].tz_localize("UTC")
    assert (country.column, country.kind, country.category) == ("country", "category", "BR")
    watch = Watch()
    assert [alarm for row in frame.to_dict("records") for alarm in watch.update(row)] == alarms
    assert driftlearn.detect(frame) == [wait.row, country.row]


def test_a_watch_goes_on_from_a_pickle_and_between_python_and_the_command(frame, tmp_path, command):
    expected, path = Watch().update_many(frame), tmp_path / "watch.ckpt"
    watch = Watch()
    assert watch.update_many(frame[:1500]) == []
    assert pickle.loads(pickle.dumps(watch)).update_many(frame[1500:]) == expected
    watch.save(path)
    frame[1500:2500].to_csv(tmp_path / "day.csv", index=False)
    result = json.loads(command("detect day.csv --checkpoint watch.ckpt --json"))
    assert result["drifts"] == [expected[0].row - 1500]
    assert Watch.load(path).update_many(frame[2500:]) == expected[1:]
    with pytest.raises(ValueError, match="Watch.load"):
        driftlearn.load(path)


@pytest.mark.parametrize("kind", [Classifier, Regressor])
def test_the_cause_leads_the_importances_and_the_reasons(frame, kind):
    model, X = kind(), frame.drop(columns="at")
    assert model.reasons_one({"calm": 1.0}) == []
    result = driftlearn.evaluate(model, X, (X["calm"] > 4).astype(int), explain=True)
    assert next(iter(result.importance)) == "calm" and result.importance["calm"] > 0.9
    reason = model.reasons_one({"wait": 4.0, "country": "DE", "calm": 7.5})[0]
    assert (reason.column, reason.value) == ("calm", "7.5") and reason.effect > 0.5
    assert str(reason).startswith("calm = 7.5 (+")
