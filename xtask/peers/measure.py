"""Times one of MOA's or River's learners on CSV files, each row predicted and then learned.

    measure.py PEER LEARNER FILE...

PEER is `river`, or the path of MOA's jar. A file has a header and the class last; for ADWIN it has
one column of values, and for a regressor a number last. Each file gets a line of JSON: the accuracy
or the MAE, and the seconds of the fastest of some runs. Rows are parsed beforehand, and the JVM is
warmed up.
"""

import csv
import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LEAST_SECONDS = 3.0
# With less, the JVM is still compiling, and MOA is timed at a third of its speed.
WARM_UP_SECONDS = 7.0
WARM_UP_ROWS = 3000
MOA_LEARNERS = {
    "gnb": "bayes.NaiveBayes",
    "sgd": "functions.SGD",
    "ht": "trees.HoeffdingTree",
    "hat": "trees.HoeffdingAdaptiveTree",
    "levbag": "meta.LeveragingBag",
    "sam-knn": "lazy.SAMkNN",
    "arf": "meta.AdaptiveRandomForest -s 10",
    "srp": "meta.StreamingRandomPatches -s 10",
    "knn": "lazy.kNN",
    "sgbt": "meta.StreamingGradientBoostedTrees",
    "adwin": "moa.learners.ChangeDetectorLearner -d ADWINChangeDetector",
}
MOA_REGRESSORS = {
    "arf-regressor": "meta.AdaptiveRandomForestRegressor -s 10",
    "soknl": "meta.SelfOptimisingKNearestLeaves",
    "sgbr": "meta.StreamingGradientBoostedRegression",
}
# They are slow, and only their errors are wanted.
UNTIMED = {"soknl", "sgbr"}


@dataclass
class Data:
    rows: list[list[float]]
    labels: list[int]
    numbers: list[float] | None = None


def read(path: str, is_of_numbers: bool = False) -> Data:
    with open(path, newline="") as file:
        lines = list(csv.reader(file))[1:]
    if len(lines[0]) == 1:
        return Data([[float(value)] for (value,) in lines], [0] * len(lines))
    rows = [[float(value) for value in line[:-1]] for line in lines]
    if is_of_numbers:
        return Data(rows, [], [float(line[-1]) for line in lines])
    codes = {name: code for code, name in enumerate(sorted({line[-1] for line in lines}))}
    return Data(rows, [codes[line[-1]] for line in lines])


def fastest(
    make: Callable[[], Any], run: Callable[[Any], Any], seconds: float = LEAST_SECONDS
) -> tuple[float, Any]:
    """The least CPU time that `run` takes on a fresh model, and its last result."""
    best, stop = float("inf"), time.process_time() + seconds
    while True:
        model = make()
        start = time.process_time()
        result = run(model)
        best = min(best, time.process_time() - start)
        if time.process_time() >= stop:
            return best, result


def arff(data: Data) -> Iterator[str]:
    yield "@relation data"
    yield from (f"@attribute x{column} numeric" for column in range(len(data.rows[0])))
    if data.numbers:
        yield "@attribute target numeric"
    else:
        classes = ",".join(f"c{code}" for code in range(max(*data.labels, 1) + 1))
        yield f"@attribute class {{{classes}}}"
    yield "@data"
    labels = [repr(number) for number in data.numbers or []] or [f"c{n}" for n in data.labels]
    for row, label in zip(data.rows, labels, strict=True):
        yield ",".join(map(repr, row)) + f",{label}"


def moa(jar: str, learner: str, data: Data) -> tuple[float, Any]:
    """Also gives each row's class, or a regressor's MAE."""
    import jpype

    if not jpype.isJVMStarted():
        jpype.startJVM("-XX:+UseSerialGC", "-Xms1g", "-Xmx4g", classpath=[jar])
    java = jpype.JClass
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "data.arff")
        path.write_text("\n".join(arff(data)) + "\n")
        source = java("moa.streams.ArffFileStream")(str(path), -1)
        rows = java("com.yahoo.labs.samoa.instances.Instances")(source.getHeader(), 0)
        while source.hasMoreInstances():
            rows.add(source.nextInstance().getData())
    stream = java("moa.streams.CachedInstancesStream")(rows)
    loop = java("moa.evaluation.EfficientEvaluationLoops").PrequentialEvaluation
    answers = learner != "adwin"

    def make() -> Any:
        stream.restart()
        kind = java("moa.classifiers.Classifier")
        name = (MOA_LEARNERS | MOA_REGRESSORS)[learner]
        model = java("moa.options.ClassOption").cliStringToObject(name, kind, None)
        model.prepareForUse()
        model.setModelContext(stream.getHeader())
        return model

    def mae(model: Any, rows: int = -1) -> float:
        scores = java("moa.evaluation.BasicRegressionPerformanceEvaluator")()
        loop(stream, model, scores, None, rows, 1, False, False)
        return float(scores.getMeanError())

    if learner in UNTIMED:
        return fastest(make, mae, 0)
    if data.numbers:
        fastest(make, lambda model: mae(model, WARM_UP_ROWS), WARM_UP_SECONDS)
        return fastest(make, mae)
    fastest(
        make,
        lambda model: loop(stream, model, None, None, WARM_UP_ROWS, 1, False, answers),
        WARM_UP_SECONDS,
    )
    seconds, result = fastest(
        make, lambda model: loop(stream, model, None, None, -1, 1, False, answers)
    )
    return seconds, json.loads(str(result.predictions.toString())) if answers else []


def row_by_row(data: Data) -> Callable[[Any], list[int]]:
    names = [f"x{column}" for column in range(len(data.rows[0]))]
    records = [dict(zip(names, row, strict=True)) for row in data.rows]

    def classify(model: Any) -> list[int]:
        answers = []
        for x, label in zip(records, data.labels, strict=True):
            answers.append(model.predict_one(x))
            model.learn_one(x, label)
        return answers

    return classify


def river(learner: str, data: Data) -> tuple[float, list[int]]:
    from river import drift, forest, linear_model, naive_bayes, preprocessing, tree

    makers: dict[str, Callable[[], Any]] = {
        "gnb": naive_bayes.GaussianNB,
        "sgd": lambda: preprocessing.StandardScaler() | linear_model.LogisticRegression(),
        "ht": tree.HoeffdingTreeClassifier,
        "hat": lambda: tree.HoeffdingAdaptiveTreeClassifier(seed=1),
        "arf": lambda: forest.ARFClassifier(n_models=10, seed=1),
        "adwin": drift.ADWIN,
    }
    values = [row[0] for row in data.rows]

    def detect(detector: Any) -> list[int]:
        for value in values:
            detector.update(value)
        return []

    return fastest(makers[learner], detect if learner == "adwin" else row_by_row(data))


def main() -> None:
    peer, learner, *paths = sys.argv[1:]
    for data in (read(path, learner in MOA_REGRESSORS) for path in paths):
        seconds, answers = river(learner, data) if peer == "river" else moa(peer, learner, data)
        result = {"rows": len(data.rows), "model_seconds": seconds}
        if data.numbers:
            print(json.dumps({**result, "mae": answers}))
            continue
        hits = sum(answer == label for answer, label in zip(answers, data.labels, strict=False))
        print(json.dumps({**result, "accuracy": hits / len(answers) if answers else None}))


if __name__ == "__main__":
    main()
