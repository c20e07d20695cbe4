import copy
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from sklearn import datasets
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treelaws as tl
from tests.peers.fits import outcome, sklearn_fit, whole_cart_fit
from tests.tables import cut, faults, says, tree_file


def written(model):
    """The model as a tree file, as another implementation would write it."""
    t = model.tree_
    answers = (
        model.classes_[t.value[:, 0].argmax(axis=1)]
        if hasattr(model, "classes_")
        else t.value[:, 0, 0]
    )
    return tree_file(
        *(
            says(answers[n].item())
            if t.children_left[n] < 0
            else cut(
                t.threshold[n].item(),
                t.children_left[n].item(),
                t.children_right[n].item(),
                attribute=f"x{t.feature[n]}",
            )
            for n in range(t.node_count)
        )
    )


def fit(name, **options):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    kind = DecisionTreeRegressor if name == "diabetes" else DecisionTreeClassifier
    return kind(random_state=0, **options).fit(X, y), X, y


@pytest.mark.parametrize("name", ["iris", "wine", "diabetes"])
def test_its_trees_conform_as_tree_files_until_a_threshold_moves(name):
    model, X, y = fit(name)
    data, rules = tl.from_arrays(X, y), tl.CART_REGRESSION if name == "diabetes" else tl.CART
    tree = written(model)
    assert tl.check(tree, data, rules).verdict == "conforms"
    node = model.tree_.children_right[0]
    here = X[model.decision_path(X)[:, node].toarray().ravel() == 1, model.tree_.feature[node]]
    tree["nodes"][node]["test"]["threshold"] = here.min().item()
    first = next(
        f for f in tl.check(tree, data, rules, diagnose=False).findings if f.grade == "violation"
    )
    assert (first.node, first.rule) == (node, "split.best")
    assert first.gap > 0


def test_the_path_agrees_once_rounding_is_merged():
    model, X, y = fit("diabetes")
    theirs = model.cost_complexity_pruning_path(X, y).ccp_alphas
    merged = [theirs[0], *(b for a, b in pairwise(theirs) if b - a > 1e-9)]
    path = tl.pruning_path(
        written(model), tl.from_arrays(X, y), "impurity", rules="cart-regression"
    )
    assert (len(theirs), len(merged)) == (394, 270)
    assert [float(step.alpha) for step in path] == pytest.approx(merged, abs=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits", "diabetes"])
@pytest.mark.parametrize(
    "options", [{}, {"ccp_alpha": 0.01}, {"max_leaf_nodes": 20}, {"min_samples_leaf": 5}]
)
def test_no_false_alarm_on_the_data_that_it_ships(name, options):
    for criterion in (
        ["squared_error", "absolute_error"] if name == "diabetes" else ["gini", "entropy"]
    ):
        assert tl.check_sklearn(*fit(name, criterion=criterion, **options)).verdict == "conforms"


@pytest.mark.parametrize(
    "count", [60, pytest.param(2000, marks=[pytest.mark.slow, pytest.mark.long])]
)
def test_no_false_alarm_on_random_fits(count):
    verdicts = Counter(outcome(tl.check_sklearn(*sklearn_fit(seed))) for seed in range(count))
    print("scikit-learn", verdicts)
    assert verdicts["violates"] == 0
    assert verdicts["undecided"] <= 0.05 * count
    assert verdicts["floats could not tell"] <= 0.15 * count


@pytest.mark.parametrize(
    "count", [40, pytest.param(1000, marks=[pytest.mark.slow, pytest.mark.long])]
)
def test_poisson_constraints_and_pruning_under_a_limit_get_a_verdict(count):
    verdicts = Counter(tl.check_sklearn(*whole_cart_fit(seed)).verdict for seed in range(count))
    print("scikit-learn, the whole of CART", verdicts)
    assert verdicts["violates"] == 0
    assert verdicts["undecided"] < 0.01 * count


def test_a_constraint_clips_the_values_below_its_cut():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 6, 7, 9]
    model = DecisionTreeRegressor(monotonic_cst=[1, 0]).fit(X, y)
    assert (model.predict(X).tolist(), faults(tl.check_sklearn(model, X, y))) == (
        [0, 5.5, 7, 9],
        [],
    )
    model.tree_.value[leaf := model.apply(X)[1]] = 6
    assert (leaf, "leaf.value", "violation") in faults(tl.check_sklearn(model, X, y))


def test_a_constraint_may_lead_to_a_leaf_where_its_twin_column_would_not():
    X, y = [[2, 2, 0], [1, 1, 2], [1, 1, 0], [0, 0, 0]], [3, 3, 1, 3]
    options = {"monotonic_cst": [0, 1, 1], "ccp_alpha": 0.2}
    models = [DecisionTreeRegressor(**options, random_state=k).fit(X, y) for k in range(8)]
    assert {model.get_n_leaves() == 1 for model in models} == {True, False}
    assert {tl.check_sklearn(model, X, y).verdict for model in models} == {"conforms"}


def test_floats_may_keep_a_link_that_ties_with_alpha_in_a_best_first_tree():
    X, y = [[x] for x in range(10)], [2, 4, 2, 3, 0, 2, 1, 0, 3, 2]
    model = DecisionTreeRegressor(criterion="absolute_error", max_leaf_nodes=4, ccp_alpha=0.1)
    assert tl.check_sklearn(model.fit(X, y), X, y).verdict == "conforms"
    assert tl.check_sklearn(model.set_params(ccp_alpha=0.11), X, y).verdict == "violates"


def test_floats_may_stop_a_pruned_best_first_tree_at_its_least_decrease():
    X, y = [[0], [0], [1], [1], [1]], [0, 14, 0, 3, 3]  # The one cut decreases the variance by 6.
    model = DecisionTreeRegressor(min_impurity_decrease=6.0, max_leaf_nodes=3, ccp_alpha=0.001)
    assert model.fit(X, y).get_n_leaves() == 1
    assert tl.check_sklearn(model, X, y).verdict == "conforms"
    assert tl.check_sklearn(model.set_params(min_impurity_decrease=5.9), X, y).verdict == "violates"


def test_an_undecided_best_first_tree_names_its_floats_as_the_cause():
    X, y = [[0], [1], [2], [3]], np.array([0, 2, 10, 12]) + 1e6
    model = DecisionTreeRegressor(max_leaf_nodes=4, ccp_alpha=0.1).fit(X, y)
    report = tl.check_sklearn(model.set_params(ccp_alpha=1), X, y)
    assert report.verdict == "undecided" and "too coarse" in report.findings[0].message


def test_frames_forests_and_an_executor():
    X, y = datasets.load_iris(return_X_y=True, as_frame=True)
    y = y.map(dict(enumerate(["NA", "b", "c"])))
    forest = RandomForestClassifier(4, random_state=0).fit(X, y)
    with ThreadPoolExecutor(2) as executor:
        report = tl.check_sklearn(forest, X, y, executor=executor)
    assert report == tl.check_sklearn(forest, X, y)
    assert report.verdict == "conforms"
    assert "best on its own feature" in str(report)
    forest.estimators_[2].tree_.n_node_samples[1] += 1
    (wrong,) = (f for f in tl.check_sklearn(forest, X, y).findings if f.grade == "violation")
    assert (wrong.tree, wrong.node, wrong.rule) == (2, 1, "node.counts")
    assert "(cm) <=" in wrong.path
    with pytest.raises(tl.InputError, match="columns"):
        tl.check_sklearn(forest, X[X.columns[::-1]], y)


@pytest.mark.parametrize(
    "model", [DecisionTreeClassifier(), DecisionTreeRegressor(), RandomForestRegressor(3)]
)
def test_predict_is_checked(model):
    X, y = datasets.load_iris(return_X_y=True)
    right = model.fit(X, y).predict(X)
    model = copy.copy(model)
    model.predict = lambda X: np.r_[right[-1], right[1:]]
    assert ("tree.predictions", "violation") in [
        fault[1:] for fault in faults(tl.check_sklearn(model, X, y))
    ]


def test_the_limit_on_leaves_is_checked():
    model, X, y = fit("wine", max_leaf_nodes=6)
    assert faults(tl.check_sklearn(model.set_params(max_leaf_nodes=5), X, y))[0] == (
        0,
        "tree.size",
        "violation",
    )
    assert tl.check_sklearn(model.set_params(max_leaf_nodes=7), X, y).verdict == "violates"
    level, X, y = fit("digits", max_depth=2)
    report = tl.check_sklearn(level.set_params(max_depth=None, max_leaf_nodes=4), X, y)
    assert {fault[1:] for fault in faults(report)} == {("tree.size", "violation")}


@pytest.mark.parametrize(
    ("model", "named"),
    [
        (
            DecisionTreeRegressor(criterion="absolute_error", monotonic_cst=[1, 0, 0, 0]),
            "monotonic",
        ),
        (ExtraTreesClassifier(2), "random"),
    ],
)
def test_an_option_that_is_not_modelled_is_named(model, named):
    X, y = datasets.load_iris(return_X_y=True)
    report = tl.check_sklearn(model.fit(X, y), X, y)
    assert report.verdict == "undecided"
    assert named in str(report)


def test_large_targets_leave_the_verdict_open():
    X, y = datasets.load_diabetes(return_X_y=True)
    model = DecisionTreeRegressor(random_state=0).fit(X, y + 1e9)
    report = tl.check_sklearn(model, X, y + 1e9)
    assert report.verdict == "undecided"
    assert max(f.share_lost for f in report.findings if f.rule == "split.best") > 0.9
    assert str(report).split("\n")[2].startswith("tree.precision")
    assert tl.check_sklearn(model, X, y + 1e9, strict=True).verdict == "violates"
