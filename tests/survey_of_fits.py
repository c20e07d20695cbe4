"""The survey's last section: single fits that ``check`` finds wrong, each run twice over."""

import subprocess
import sys
import tempfile
from pathlib import Path

import treelaws as tl
from tests.peers.programs import run_r

OLD = "1.6.1"
FITS = [
    ("Classifier()", "nan→1 5→0", None),
    ("Regressor(criterion='absolute_error')", "2→7 2→1 3→6", [2, 1, 3]),
    ("Classifier()", "0→1 4e-8→0", None),
    ("Regressor(max_depth=1, random_state=0)", "1,1→1 nan,nan→2 nan,2→0 3,nan→2", None),
    (
        "Regressor(max_depth=1, random_state=0, min_impurity_decrease=0.1)",
        "4,2→0 nan,nan→1 2,3→2 0,1→2 3,5→0 1,4→0",
        None,
    ),
]
ALONE = """
from sklearn.tree import *
pairs = [row.split("→") for row in {rows!r}.split()]
X, y = [[float(v) for v in x.split(",")] for x, _ in pairs], [int(k) for _, k in pairs]
model = DecisionTree{model}.fit(X, y, sample_weight={weights})
"""
PREDICT = "print(*(f'{value:.3g}' for value in model.predict(X)))"
CHECK = """
import treelaws
found = treelaws.check_sklearn(model, X, y, {weights}).findings
print(next((f"``{{f.rule}}``" for f in found if f.grade == "violation"), "conforms"))
"""
HEAD = f"""Single fits
-----------

These were found by ``check_sklearn`` and ``check``. The predictions are for the table's own rows,
and come from a process that imports the library alone. The models are scikit-learn's
``DecisionTreeClassifier`` and ``DecisionTreeRegressor``.

.. csv-table::
   :header-rows: 1
   :delim: |

   model | rows | {OLD} predicts | {{new}} predicts | finding in {OLD} | in {{new}}
"""
RPART = """
On ``1→0 2→4 3→0`` with ``cp=0``, rpart's tree has {} node under ``minsplit=1``, which rounds the
default ``minbucket`` to 0, and {} under ``minsplit=2``. The first **{}**, and the second **{}**.
"""


def _run(script, first_on_path):
    script = f"import sys; sys.path[:0] = {first_on_path}\n{script}"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def _rpart():
    script = """
    data <- data.frame(x = 1:3, y = c(0, 4, 0))
    for (least in 1:2) save(rpart(y ~ x, data, minsplit = least, cp = 0), data, least)
    """
    with tempfile.TemporaryDirectory() as folder:
        one, two = run_r(script, Path(folder)).values()
    sizes = [len(tree.nodes) for tree, _ in (one, two)]
    verdicts = [tl.check(*fit).verdict.replace("violates", "differs") for fit in (one, two)]
    return RPART.format(*sizes, *verdicts)


def section(folder):
    old = folder / f"scikit-learn-{OLD}"
    if not old.exists():
        install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", old]
        subprocess.run([*install, f"scikit-learn=={OLD}"], check=True)
    text = HEAD.format(new=_run("import sklearn; print(sklearn.__version__)", []))
    for model, rows, weights in FITS:
        fit = ALONE.format(model=model, rows=rows, weights=weights)
        ends = (PREDICT, CHECK.format(weights=weights))
        cells = [_run(fit + end, path) for end in ends for path in ([str(old)], [])]
        shown = f"``{rows}``" + (f", with weights {weights}" if weights else "")
        text += f"   ``{model}`` | {shown} | {' | '.join(cells)}\n"
    return text + _rpart()
