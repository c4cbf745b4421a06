"""Mistakes raise ordinary exceptions that name the cause, and change nothing."""

import numpy as np
import pandas as pd
import pytest

import driftlearn
from driftlearn import Classifier, Detector, ReceptiveFields, evaluate

GOOD = [[1.0, 2.0], [3.0, 4.0]]


@pytest.mark.parametrize(
    ("mistake", "kind", "cause"),
    [
        (lambda m: m.partial_fit([1, 2], [0, 1]), ValueError, "rows and columns"),
        (lambda m: m.partial_fit([[1, 2], [3]], [0, 1]), ValueError, "equally long"),
        (lambda m: m.partial_fit([[1, 2, 3]], [5]), ValueError, "3 features.*expecting 2"),
        (lambda m: m.partial_fit(GOOD, [5]), ValueError, "2 rows, but y has 1"),
        (lambda m: m.partial_fit(GOOD, np.eye(2)), ValueError, "y must be one column"),
        (
            lambda m: m.partial_fit([[1, 2], [3, np.inf]], [5, 6]),
            ValueError,
            "row 1, column `x2`.*range",
        ),
        (lambda m: m.partial_fit([[1, 2], ["x", 4]], [5, 6]), ValueError, "row 1, .*`x` is not"),
        (lambda m: m.partial_fit(np.ones((1, 2), complex), [5]), ValueError, "Complex data"),
        (lambda m: m.fit(np.ones((50, 1)), np.arange(50) + 0.5), ValueError, "continuous"),
        (lambda m: m.fit(np.ones((1001, 1)), range(1001)), ValueError, "limit of 1000"),
        (lambda m: m.fit(np.ones((0, 2)), []), ValueError, "no rows"),
        (lambda m: m.predict(pd.DataFrame({"x1": [1]})), ValueError, "lacks.*x2"),
        (lambda m: m.predict({"x1": 1}), TypeError, "_one"),
        (lambda m: m.learn_one([1, 2], 0), TypeError, "must be a dict"),
        (lambda m: m.learn_one({"x1": {1}}, 5), TypeError, "`x1`.*not a number"),
        (lambda m: m.learn_one({"x1": 10**400}, 5), ValueError, "^column `x1`"),
        (lambda m: m.learn_one({"x1": 1}, None), ValueError, "nothing to learn"),
        (lambda m: m.learn_one({"x1": 1}, [0]), TypeError, "cannot be hashed"),
        (lambda m: m.predict_one({"x2": -np.inf}), ValueError, "`x2`.*range"),
        (lambda m: m.process_one({"x1": 1e30}, 5, id=1), ValueError, "`x1`.*range"),
        (lambda m: m.process_one({"x1": 1}, 5, id="i" * 2000), ValueError, "id is longer"),
        (lambda m: evaluate(m, [[1, 2], [np.inf, 4]], [5, 6]), ValueError, "row 1.*range"),
        (lambda m: driftlearn.adapt(m, [(GOOD, [5, 6])], [[1, "x"]]), ValueError, "X, row 0"),
        (lambda m: Classifier(dates="ymd"), ValueError, "dates must be 'dmy' or 'mdy'"),
        (lambda m: Classifier(text=["t"]).fit(GOOD, [0, 1]), ValueError, "no column `t`.*text="),
        (lambda m: Classifier().fit([["1,234"]], [0]), ValueError, 'decimal="comma"'),
        (lambda m: ReceptiveFields().fit([["red"]]), ValueError, "`red` is not a number"),
        (lambda m: driftlearn.detect([1, np.inf], strict=True), ValueError, "row 1.*range"),
        (lambda m: m.set_params(depth=3), ValueError, "no parameter 'depth'"),
        (lambda m: evaluate(m, GOOD, [0, 1], delay=-1), ValueError, "delay must be"),
        (lambda m: evaluate(m, GOOD, [0, 1], batch=1.5), TypeError, "batch must be"),
        (lambda m: evaluate("ht", GOOD, [0, 1]), TypeError, "Classifier"),
        (lambda m: driftlearn.adapt(m, [(GOOD, [0])], GOOD), ValueError, "source 0"),
        (lambda m: driftlearn.load(m.to_bytes()[:-1]), ValueError, "cut short|truncated"),
        (lambda m: driftlearn.load("no such file"), FileNotFoundError, "no such file"),
        (lambda m: m.save("no such folder/m.ckpt"), FileNotFoundError, "no such folder"),
        (lambda m: Classifier("arff"), ValueError, "arf"),
        (lambda m: Classifier("arf:trees=0"), ValueError, "trees"),
        (lambda m: Classifier(seed=-1), ValueError, "seed"),
        (lambda m: Classifier(max_memory="lots"), ValueError, "max_memory"),
        (lambda m: Classifier("mlp", max_memory=10).fit(GOOD, [0, 1]), ValueError, "budget"),
        (lambda m: Detector("ddm").update(7), ValueError, "7"),
        (lambda m: ReceptiveFields(2), ValueError, "fields"),
        (lambda m: driftlearn.generate("ocean", 5), ValueError, "ocean"),
        (lambda m: driftlearn.generate("sea", 2**60), ValueError, "rows"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_trace(mistake, kind, cause):
    model = Classifier("gnb", strict=True).fit(GOOD, [0, 1])
    before = model.to_bytes()
    with pytest.raises(kind, match=cause):
        mistake(model)
    assert model.to_bytes() == before
