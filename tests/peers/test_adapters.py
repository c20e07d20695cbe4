"""``conform`` on libraries that we did not write, and each finding confirmed without treelaws."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from C45 import C45Classifier

from treelaws.testing import conform

ADAPTERS = Path(__file__).parents[2] / "docs" / "adapters"


def node(code):
    return subprocess.run(["node", "-e", code], capture_output=True, text=True)


needs_ml_cart = pytest.mark.skipif(
    not shutil.which("node") or node("require('ml-cart')").returncode,
    reason="needs node, with npm's ml-cart on NODE_PATH",
)


def broken(campaign):
    return {found.rule: len(found.case.y) for found in reversed(campaign.counterexamples)}


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "extremes"), [("scikit-learn", True), ("cart", False)])
def test_scikit_learn_passes(rules, extremes):
    command = [sys.executable, ADAPTERS / "scikit_learn.py"]
    assert (
        conform(command, rules, categorical=False, extremes=extremes, timeout=60).verdict
        == "conforms"
    )


@needs_ml_cart
@pytest.mark.slow
def test_conform_finds_faults_in_ml_cart():
    found = broken(conform(["node", ADAPTERS / "ml_cart.js"], categorical=False, whole_labels=True))
    assert max(found["stop.early"], found["split.best"]) <= 8


@needs_ml_cart
@pytest.mark.parametrize(
    ("x", "y", "cut", "predicted"),
    [
        ([0, 0, 1], [0, 1, 1], None, [1, 1, 1]),
        ([1, 1 + 2**-52], [0, 1], None, [0, 0]),
    ],
)
def test_ml_cart_itself_has_them(x, y, cut, predicted):
    done = node(f"""const {{ DecisionTreeClassifier }} = require("ml-cart");
    const X = {[[v] for v in x]};
    const model = new DecisionTreeClassifier({{ minNumSamples: 1, gainThreshold: -1 }});
    model.train(X, {y});
    const cut = model.root.left ? model.root.splitValue : null;
    console.log(JSON.stringify([cut, model.predict(X)]));""")
    assert json.loads(done.stdout) == [cut, predicted]


@pytest.mark.slow
def test_conform_finds_faults_in_c45_decision_tree():
    command = [sys.executable, ADAPTERS / "c45_decision_tree.py"]
    found = broken(conform(command, "c45", numeric=False, limits=False, timeout=60))
    assert max(found["stop.early"], found["split.best"]) <= 8


def test_c45_decision_tree_itself_has_them():
    def fitted(y, **columns):
        model = C45Classifier()
        model.fit(
            pd.DataFrame({k: list(v) for k, v in columns.items()}), pd.Series(list(y), name="y")
        )
        return model.tree

    assert not hasattr(fitted("RP", x="cb"), "children")
    assert fitted("QPQQ", first="ddda", second="bcac").attribute == "first"
    assert fitted("QPQQ", second="bcac", first="ddda").attribute == "second"
