"""The checks that scikit-learn and River have for their own estimators."""

import pytest
from river import checks
from sklearn.utils.estimator_checks import check_estimator

from driftlearn import Classifier, ReceptiveFields, Regressor

pytestmark = pytest.mark.filterwarnings("ignore")

EXPECTED = {Classifier: {}, Regressor: {}, ReceptiveFields: {}}


@pytest.mark.parametrize("kind", EXPECTED)
def test_scikit_learns_checks_pass(kind):
    results = check_estimator(kind(), on_fail=None)
    failed = {one["check_name"]: one["exception"] for one in results if one["status"] == "failed"}
    assert failed.keys() == EXPECTED[kind].keys(), failed
    assert len(results) > 40


@pytest.mark.parametrize("kind", EXPECTED)
def test_rivers_checks_pass(kind):
    checks.check_estimator(kind())
