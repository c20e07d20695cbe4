"""Reading a fitted scikit-learn tree or forest, by its public attributes alone."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from attrs import evolve

from treelaws.audit.foreign import Claim, ForeignNode, ForeignTree
from treelaws.audit.remarks import Cause, Remark
from treelaws.core.dataset import Dataset
from treelaws.core.methods import CostComplexity
from treelaws.core.routing import Presence, Test, Threshold
from treelaws.core.rules import Rules
from treelaws.exact.errors import require
from treelaws.exact.numbers import ONE, collect, exact
from treelaws.libraries.scikit_learn.dialect import CLASSIFIER, ScikitLearn
from treelaws.tables.labels import text_of

CRITERIA = {
    "gini": "gini",
    "entropy": "entropy",
    "log_loss": "entropy",
    "squared_error": "squared-error",
    "friedman_mse": "squared-error",
    "absolute_error": "absolute-error",
}


def members(model: Any) -> Sequence[Any]:
    """The fitted trees of a tree or a random forest."""
    if hasattr(model, "tree_"):
        return [model]
    trees: Sequence[Any] = getattr(model, "estimators_", [])
    forest = hasattr(model, "bootstrap") and hasattr(model, "criterion") and len(trees)
    require(forest, f"{type(model).__name__} is not a fitted decision tree or random forest")
    return trees


def unmodelled(model: Any, sample_weight: Any) -> list[str]:
    """The options that no rules here describe."""
    tree = members(model)[0]
    options = {
        f"criterion={tree.criterion!r}": tree.criterion not in CRITERIA,
        f"splitter={tree.splitter!r}": tree.splitter != "best",
        "monotonic_cst": tree.monotonic_cst is not None and np.any(tree.monotonic_cst),
        "a target of several outputs": model.n_outputs_ > 1,
        "a negative sample_weight": sample_weight is not None and np.min(sample_weight) < 0,
    }
    return [name for name, used in options.items() if used]


def row_weights(model: Any, y: Any, sample_weight: Any) -> Iterator[list[Fraction] | None]:
    """For each tree, the weight of each row, or ``None`` if all are one."""
    kind, labels = getattr(model, "class_weight", None), y.tolist()

    def balanced(weights: Sequence[Fraction]) -> dict[Any, Fraction]:
        totals = collect(pair for pair in zip(labels, weights, strict=True) if pair[1])
        return {k: sum(totals.values()) / (len(totals) * total) for k, total in totals.items()}

    def times(weights: Sequence[Fraction], factors: dict[Any, Fraction]) -> list[Fraction]:
        return [w * factors.get(k, ONE) for w, k in zip(weights, labels, strict=True)]

    if getattr(model, "bootstrap", False):
        for drawn in model.estimators_samples_:
            counts = list(map(Fraction, np.bincount(drawn, minlength=len(y)).tolist()))
            yield times(counts, balanced(counts)) if kind == "balanced_subsample" else counts
        return
    weights = None
    if kind is not None or sample_weight is not None:
        given = np.array(1.0 if sample_weight is None else sample_weight, float)
        weights = list(map(exact, np.broadcast_to(given, len(y)).tolist()))
        if isinstance(kind, str):
            # A forest balances the weights, and a single tree the numbers of rows.
            weights = times(
                weights, balanced([ONE] * len(y) if hasattr(model, "tree_") else weights)
            )
        else:
            weights = times(weights, {k: exact(float(v)) for k, v in (kind or {}).items()})
    yield from [weights] * len(members(model))


def model_rules(tree: Any, data: Dataset) -> Rules:
    """The rules that the tree's parameters set."""

    def rows(limit: float) -> int:
        whole = isinstance(limit, int | np.integer)
        return int(limit) if whole else math.ceil(limit * len(data.target.cells))

    return evolve(
        CLASSIFIER,
        criterion=CRITERIA[tree.criterion],
        max_depth=None if tree.max_depth is None else int(tree.max_depth),
        min_split=max(2, rows(tree.min_samples_split)),
        min_leaf=rows(tree.min_samples_leaf),
        min_leaf_weight=exact(float(tree.min_weight_fraction_leaf)) * data.weight,
        pruning=[CostComplexity(float(tree.ccp_alpha), "impurity")] if tree.ccp_alpha else [],
        dialect=ScikitLearn(
            min_impurity_decrease=float(tree.min_impurity_decrease),
            max_leaf_nodes=tree.max_leaf_nodes and int(tree.max_leaf_nodes),
            max_features=int(tree.max_features_)
            if tree.max_features_ < tree.n_features_in_
            else None,
        ),
    )


def read_model(tree: Any, data: Dataset, classes: Any = None) -> ForeignTree:
    """The fitted tree, with all that it stores of each node."""
    t, names = tree.tree_, list(data.cells)
    labels = None if classes is None else list(map(text_of, classes))
    figures = {
        "rows": t.n_node_samples,
        "weight": t.weighted_n_node_samples,
        "impurity": t.impurity,
    }
    stored = {name: values.tolist() for name, values in figures.items()}
    left, right, feature, threshold, missing_left, value = (
        each.tolist()
        for each in (
            t.children_left,
            t.children_right,
            t.feature,
            t.threshold,
            t.missing_go_to_left,
            t.value[:, 0],
        )
    )

    def node(n: int) -> ForeignNode:
        # An impurity is NaN where a swamped weight came out as zero. That states nothing.
        claims = [Claim(k, exact(v[n])) for k, v in stored.items() if math.isfinite(v[n])]
        if labels:
            claims += [Claim("shares", exact(p), k) for k, p in zip(labels, value[n], strict=True)]
        answer = labels[value[n].index(max(value[n]))] if labels else exact(value[n][0])
        if left[n] < 0:
            return ForeignNode(answer=answer, claims=claims)
        test: Test = Presence(name := names[feature[n]])
        if threshold[n] != math.inf:
            test = Threshold(name, exact(threshold[n]), 0 if missing_left[n] else 1)
        return ForeignNode(test, (left[n], right[n]), None if labels else answer, claims=claims)

    return ForeignTree(map(node, range(t.node_count)), model_rules(tree, data))


def stored_values(tree: Any, x: Any) -> tuple[Any, Any]:
    """The leaf that each row reaches by the stored tests, and the values stored there."""
    t, at = tree.tree_, np.zeros(len(x), int)
    moving = np.flatnonzero(t.children_left[at] >= 0)
    while len(moving):
        here = at[moving]
        cells = x[moving, t.feature[here]].astype(float)
        left = np.where(np.isnan(cells), t.missing_go_to_left[here], cells <= t.threshold[here])
        at[moving] = np.where(left, t.children_left[here], t.children_right[here])
        moving = moving[t.children_left[at[moving]] >= 0]
    return at, t.value[at, 0]


def judge_predictions(model: Any, x: Any) -> Iterator[Remark]:
    """Whether ``predict`` gives what the stored trees do: for a forest, their mean."""
    trees = members(model)
    mean, largest = 0.0, 0.0
    for tree in trees:
        at, values = stored_values(tree, x)
        mean, largest = mean + values / len(trees), max(largest, np.abs(values).max())
    slack, predicted = 4 * (len(trees) - 1) * 2.0**-53 * largest, np.asarray(model.predict(x))
    stored: Any = mean
    if hasattr(model, "classes_"):
        taken = np.where(predicted[:, None] == model.classes_, stored, -1).max(axis=1)
        wrong = taken < stored.max(axis=1) - slack
    else:
        wrong = ~(np.abs(predicted - stored[:, 0]) <= slack)
    if wrong.any():
        row = int(wrong.argmax())
        facts, chosen = {"rows": int(wrong.sum()), "row": row}, str(predicted[row])
        node = int(at[row]) if len(trees) == 1 else 0
        yield Remark(
            node,
            "tree.predictions",
            "violation",
            Cause.PREDICTS_OTHERWISE,
            chosen=chosen,
            facts=facts,
        )
