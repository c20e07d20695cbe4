"""Time treelaws against scikit-learn and J48, in one run: ``python -m tests.benchmarks.speed``.

Name parts to run only those: targets, cliffs, weka_peer, beside, million, jobs, path, load.
"""

import gc
import os
import re
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
from attrs import evolve
from sklearn.datasets import load_digits, make_classification, make_regression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treelaws as tl
from tests.peers.programs import weka

ROWS = 100_000


def timed(work, clock=time.process_time):
    gc.collect()
    began = clock()
    work()
    return clock() - began


def least(*works, times=3):
    """The least time of each. They take turns, so that a busy spell slows them all."""
    return map(min, zip(*([timed(work) for work in works] for _ in range(times)), strict=True))


def classes(rows=ROWS, k=2):
    informative = {"n_informative": 5} if k > 2 else {}
    return make_classification(rows, 20, n_classes=k, random_state=0, **informative)


def numbers(rows=ROWS, columns=20):
    return make_regression(rows, columns, random_state=0)


def report(name, ours, theirs, target=None):
    verdict = (
        "" if target is None else f"{target}, {'met' if ours <= target * theirs else 'MISSED'}"
    )
    print(f"{name:44} {ours:8.3f} s {theirs:8.3f} s {ours / theirs:7.2f}  {verdict}", flush=True)


def race(name, X, y, criterion, depth, target=None, times=3, **options):
    kind = DecisionTreeClassifier if criterion in ("gini", "entropy") else DecisionTreeRegressor
    model = kind(criterion=criterion, max_depth=depth, random_state=0)
    rules = evolve(tl.CART, criterion=criterion.replace("_", "-"), max_depth=depth)
    works = lambda: tl.grow(tl.from_arrays(X, y), rules, **options), lambda: model.fit(X, y)
    report(name, *least(*works, times=times), target)


def targets():
    X, y = classes()
    race("Gini, depth 8", X, y, "gini", 8, 1.0)
    race("Gini, full depth", X, y, "gini", None, 1.0)
    tree, model = tl.grow(tl.from_arrays(X, y)), DecisionTreeClassifier(random_state=0)
    verdicts = set()
    fit, ours, theirs = least(
        lambda: model.fit(X, y),
        lambda: verdicts.add(tl.check(tree, tl.from_arrays(X, y)).verdict),
        lambda: verdicts.add(tl.check_sklearn(model, X, y).verdict),
    )
    assert verdicts == {"conforms"}
    report("check of the full Gini tree", ours, fit, 1.5)
    report("check_sklearn of scikit-learn's", theirs, fit)
    race("entropy, five classes, depth 8", *classes(k=5), "entropy", 8, 0.5)
    race("squared error, depth 10", *numbers(), "squared_error", 10, 1.0)
    race("squared error, full depth", *numbers(), "squared_error", None, 6, times=1)


def against_weka(name, X, y, rules, target=None):
    head = [*(f"@attribute x{k} numeric" for k in range(20)), "@attribute y {0,1}", "@data"]
    rows = (",".join(map(repr, [*x, k])) for x, k in zip(X.tolist(), y.tolist(), strict=True))
    with tempfile.TemporaryDirectory() as folder:
        arff = Path(folder) / "data.arff"
        arff.write_text("\n".join(["@relation r", *head, *rows]).replace("nan", "?"))
        built = float(re.search(r"build model: ([\d.]+)", weka("J48", arff))[1])
    report(name, timed(lambda: tl.grow(tl.from_arrays(X, y), rules)), built, target)


def cliffs():
    X, y = classes()
    tree, model = tl.grow(tl.from_arrays(X, y)), DecisionTreeClassifier(random_state=0).fit(X, y)
    report("predict", *least(lambda: tl.predict(tree, X), lambda: model.predict(X)), 10)
    shares = least(lambda: tl.class_shares(tree, X), lambda: model.predict_proba(X))
    report("class shares", *shares, 10)
    race("absolute error, 2,000 × 8, depth 6", *numbers(2000, 8), "absolute_error", 6, 30)
    race("Gini on digits", *load_digits(return_X_y=True), "gini", None, 4)
    race("Gini, full depth, few-valued columns", X.round(), y, "gini", None, 2, times=1)
    X, y = numbers(20_000, 8)
    race("squared error, full depth, 20,000 × 8", X, y, "squared_error", None, 15, times=1)
    fit = timed(partial((model := DecisionTreeRegressor(random_state=0)).fit, X, y))
    report("check_sklearn of that", timed(lambda: tl.check_sklearn(model, X, y)), fit, 30)

    def grown(x, y):
        return partial(tl.grow, tl.read_table({"x": list(x), "y": list(map(str, y))}))

    letters = sorted("abcdefghijklmno" * 2)
    tied, pure = grown(letters, "PQ" * 15), grown(letters, ("PPQQ" * 8)[:30])
    report("15 tied categories, against pure ones", *least(tied, pure), 50)
    each = (grown(range(n), (f"c{k}" for k in range(n))) for n in (160, 80))
    report("a class for each row, 160 against 80", *least(*each, times=1), 5)


def weka_peer():
    X, y = classes(20_000)
    against_weka("j48, 20,000 rows, against Weka's J48", X, y, tl.J48, 10)
    X[np.random.default_rng(0).random(X.shape) < 0.1] = np.nan
    # Without a limit on depth this would not end: see the page on limits.
    against_weka("c45, 10% missing, to depth 8 only", X, y, evolve(tl.C45, max_depth=8))


def beside():
    """Each of the other rules, against scikit-learn's tree of the same depth."""
    (X, y), (_, target) = classes(20_000), numbers(20_000)
    gappy = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
    for name, rows, changes in [
        ("surrogates, 10% missing", gappy, {"missing": "surrogates"}),
        ("priors", X, {"priors": [0.3, 0.7]}),
        ("misclassification", X, {"criterion": "misclassification"}),
        ("gain ratio", X, {"criterion": "gain-ratio"}),
    ]:
        ours = partial(tl.grow, tl.from_arrays(rows, y), max_depth=8, **changes)
        theirs = partial(DecisionTreeClassifier(max_depth=8).fit, rows, y)
        report(f"{name}, 20,000 rows, depth 8", *least(ours, theirs, times=1))
    counts = np.abs(target / 20).round()
    race("Poisson, 20,000 rows, depth 8", numbers(20_000)[0], counts, "poisson", 8, times=1)
    race("plain path, Gini, depth 8, 500 rows", *classes(500), "gini", 8, times=1, plain=True)
    random = np.random.default_rng(0)
    many = {"x": [f"v{k}" for k in random.integers(0, 200, 1000)], "y": list(map(str, y[:1000]))}
    print(f"1,000 rows of 200 categories take {timed(partial(tl.grow, many)):.2f} s")


def _depth_eight(rows):
    X, y = classes(rows)
    (seconds,) = least(lambda: tl.grow(tl.from_arrays(X, y), evolve(tl.CART, max_depth=8)))
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def million():
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        (small, _), (large, peak) = fresh.map(_depth_eight, (ROWS, 10 * ROWS))
    report("a million rows against 100,000, depth 8", large, small, 14)
    print(f"  peak memory {peak:.2f} GB, where the target is 2")


def jobs():
    data, small = tl.from_arrays(*numbers()), tl.from_arrays(*classes(ROWS // 5))
    tree, shallow = tl.grow(small), evolve(tl.CART_REGRESSION, max_depth=10)
    work = {
        "squared error, full depth": lambda **on: tl.grow(data, tl.CART_REGRESSION, **on),
        "squared error, depth 10": lambda **on: tl.grow(data, shallow, **on),
        "10 folds of 20,000 rows": lambda **on: tl.choose_alpha(tree, small, **on),
    }
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        list(pool.map(_depth_eight, (10, 10)))
        for name, run in work.items():
            both = timed(partial(run, executor=pool), time.perf_counter)
            report(f"2 jobs against 1: {name}", both, timed(run))


def path():
    X, y = make_regression(10_000, 20, random_state=0)
    data = tl.from_arrays(X, y)
    tree = tl.grow(data, tl.CART_REGRESSION)
    theirs = timed(lambda: DecisionTreeRegressor().cost_complexity_pruning_path(X, y))
    report("pruning path of 10,000 leaves", timed(lambda: tl.pruning_path(tree, data)), theirs)


def load():
    import pandas as pd

    X, y = classes(3 * ROWS)
    for name, values, target in [("4 decimals", X.round(4), 6), ("17 digits", X, None)]:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "data.csv"
            pd.DataFrame(values[:, :19]).assign(y=y).to_csv(file, index=False)
            ours, theirs = (timed(partial(read, file)) for read in (tl.read_table, pd.read_csv))
        report(f"300,000 × 20 CSV, {name}, against pandas", ours, theirs, target)


if __name__ == "__main__":
    print(f"{'work':44} {'treelaws':>10} {'peer':>10} {'ratio':>7}  target")
    for part in (targets, cliffs, weka_peer, beside, million, jobs, path, load):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
