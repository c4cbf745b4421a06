import os
import subprocess

import pandas as pd
import pytest

import driftlearn


@pytest.fixture(scope="session")
def sea():
    return driftlearn.generate("sea:to=(sea:threshold=12),at=1000", 2000)


@pytest.fixture(scope="session")
def frame(sea):
    """Numbers, a category, missing values and text labels, of which the first does not sort first."""
    X, y = sea[0][:600].round(3), sea[1][:600]
    rows = pd.DataFrame(X, columns=["wind", "heat", "damp"])
    rows["line"] = [("north", "south", "west")[int(value) % 3] for value in X[:, 0]]
    rows.loc[5::17, "damp"] = None
    rows["state"] = ["worn" if label == y[0] else "fine" for label in y]
    return rows


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs the `driftlearn` command in an empty folder, which the test is in too."""
    binary = os.path.abspath(os.environ["DRIFTLEARN_BINARY"])
    monkeypatch.chdir(tmp_path)

    def run(line, stdin=None):
        ended = subprocess.run(
            [binary, *line.split()], input=stdin, capture_output=True, text=True, check=False
        )
        assert ended.returncode == 0, ended.stderr
        return ended.stdout

    return run
