"""Python and the command share checkpoints, and agree to the bit."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import driftlearn
from driftlearn import Classifier


def split(rows):
    return rows.drop(columns="state"), rows["state"]


def probabilities(path):
    written = pd.read_csv(path, float_precision="round_trip")
    return written[["p_fine", "p_worn"]].fillna(0).to_numpy()


@pytest.mark.parametrize("delay", [0, 25])
@pytest.mark.parametrize("spec", ["auto", "arf", "dsscn", "grf+pa"])
def test_command_then_python_then_command_equals_one_run(command, frame, spec, delay):
    for name, rows in {"all": frame, "first": frame[:200], "last": frame[400:]}.items():
        rows.to_csv(f"{name}.csv", index=False)
    flags = f"--model {spec} --seed 5 --delay {delay} --probabilities --json --predictions"
    whole = json.loads(command(f"run all.csv {flags} all.out"))
    command(f"run first.csv --checkpoint m.ckpt {flags} first.out")
    model = driftlearn.load("m.ckpt")
    middle = driftlearn.evaluate(model, *split(frame[200:400]), delay=delay, probabilities=True)
    model.save("m.ckpt")
    joined = json.loads(command(f"run last.csv --checkpoint m.ckpt {flags} last.out"))
    parts = [probabilities("first.out"), middle.probabilities, probabilities("last.out")]
    np.testing.assert_array_equal(np.vstack(parts), probabilities("all.out"))
    assert (joined["rows"], joined["log_loss"]) == (600, whole["log_loss"])


def test_the_command_goes_on_from_dicts_with_spare_columns(command, frame):
    X, y = split(frame)
    model = Classifier("arf", target="state", spare=2)
    for x, label in zip(X[:300].to_dict("records"), y, strict=False):
        model.learn_one(x, label)
    model.save("m.ckpt")
    frame[300:].to_csv("rest.csv", index=False)
    command("run rest.csv --checkpoint m.ckpt --probabilities --predictions rest.out")
    ours = driftlearn.evaluate(model, X[300:], y[300:], probabilities=True)
    np.testing.assert_array_equal(ours.probabilities, probabilities("rest.out"))
    np.testing.assert_array_equal(
        driftlearn.load("m.ckpt").predict_proba(X), model.predict_proba(X)
    )


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("--warmup 50 --batch 64", {"warmup": 50, "batch": 64}),
        ("--holdout 100:30 --delay 7", {"holdout": (100, 30), "delay": 7}),
    ],
)
def test_protocols_score_alike(command, frame, flags, options):
    frame.to_csv("all.csv", index=False)
    theirs = json.loads(command(f"run all.csv --model hat --json {flags}"))
    ours = driftlearn.evaluate(Classifier("hat"), *split(frame), **options).details
    for name in ("rows", "scored", "accuracy", "kappa", "log_loss", "baselines", "classes"):
        assert ours[name] == theirs[name]


def test_numbers_as_labels_keep_their_type_through_the_command(command):
    Path("sea.csv").write_text(command("generate sea --rows 100"))
    command("run sea.csv --model gnb --checkpoint m.ckpt")
    rows = pd.read_csv("sea.csv")
    model = driftlearn.load("m.ckpt")
    assert model.score(rows.iloc[:, :-1], rows.iloc[:, -1]) > 0.8
    assert model.classes_.tolist() == sorted(set(rows.iloc[:, -1]))


def test_a_label_may_respell_a_class_of_the_command(command):
    Path("rows.csv").write_text("a,y\n0.5,0\n9.5,1\n")
    command("run rows.csv --model knn:k=1 --checkpoint m.ckpt")
    model = driftlearn.load("m.ckpt").partial_fit([[0.5], [9.5]], [False, True])
    assert repr(model.classes_.tolist()) == "[False, True]"
