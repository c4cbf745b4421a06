"""The checks that scikit-learn and River have for their own estimators."""

import pytest
from river import checks
from sklearn.utils.estimator_checks import check_estimator

from driftlearn import Classifier, ReceptiveFields, Regressor

pytestmark = pytest.mark.filterwarnings("ignore")

OF_ALL = {
    "check_do_not_raise_errors_in_init_or_set_params": "as in River, a mistake is refused at once",
}
BY_ORDER = "it shuffles the weighted rows and not the repeated ones, and order matters to a stream"
OF_LEARNERS = OF_ALL | {
    "check_sample_weight_equivalence_on_dense_data": BY_ORDER,
    "check_sample_weight_equivalence_on_sparse_data": BY_ORDER,
}
#: scikit-learn's checks that fail, with the reason. River's one is in `_unit_test_skips`.
EXPECTED = {
    Classifier: OF_LEARNERS,
    Regressor: OF_LEARNERS,
    ReceptiveFields: OF_ALL | {"check_dtype_object": "a dict is refused, but not in NumPy's words"},
}


@pytest.mark.parametrize("kind", EXPECTED)
def test_scikit_learns_checks_pass(kind):
    results = check_estimator(kind(), on_fail=None)
    failed = {one["check_name"]: one["exception"] for one in results if one["status"] == "failed"}
    assert failed.keys() == EXPECTED[kind].keys(), failed
    assert len(results) > 40


@pytest.mark.parametrize("kind", EXPECTED)
def test_rivers_checks_pass(kind):
    checks.check_estimator(kind())
