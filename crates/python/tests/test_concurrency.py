"""Threads, forks and Ctrl-C."""

import multiprocessing
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import driftlearn
from driftlearn import Classifier

on_unix = pytest.mark.skipif(sys.platform == "win32", reason="it needs fork and timers")


def test_threads_that_teach_take_turns():
    model = Classifier("knn:k=1")

    def teach(thread):
        for label in range(thread, 200, 4):
            model.learn_one({"x": label}, f"class {label}")
            model.predict_one({"x": label})

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(teach, range(4)))
    finally:
        sys.setswitchinterval(interval)
    assert [model.predict_one({"x": x}) for x in range(200)] == [f"class {x}" for x in range(200)]


@on_unix
def test_ctrl_c_never_comes_between_a_class_and_its_label():
    model = Classifier("majority")
    model.learn_one({"x": 0}, (0,))
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    stops = 0
    for label in range(1, 300):
        try:
            signal.setitimer(signal.ITIMER_REAL, 2e-6 * label)
            model.learn_one({"x": 0}, (label,))
            signal.setitimer(signal.ITIMER_REAL, 0)
        except KeyboardInterrupt:
            stops += 1
    signal.signal(signal.SIGALRM, before)
    labels = driftlearn.load(model.to_bytes()).predict_proba_one({"x": 0})
    assert stops and all(isinstance(label, tuple) for label in labels)


@on_unix
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize(("spec", "batch"), [("arf", 1), ("auto", 100)])
def test_a_model_with_threads_works_in_a_forked_child(sea, spec, batch):
    rows = (Classifier(spec, threads=2), sea[0][:200], sea[1][:200])
    driftlearn.evaluate(*rows, batch=batch)
    child = multiprocessing.get_context("fork").Process(
        target=driftlearn.evaluate, args=rows, kwargs={"batch": batch}
    )
    child.start()
    child.join(60)
    code = child.exitcode
    child.kill()
    assert code == 0
