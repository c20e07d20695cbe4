"""Checking a fitted scikit-learn model."""

import warnings
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve
from toolz import concat, unique

from treelaws.api.checking import check
from treelaws.audit.foreign import Caveat
from treelaws.audit.tree import not_modelled
from treelaws.core.dataset import Categorical, Column, Dataset, Numeric
from treelaws.exact.errors import InputError, require
from treelaws.libraries.scikit_learn import model as scikit_model
from treelaws.libraries.scikit_learn.versions import caveats, unknown_parameters
from treelaws.libraries.scikit_learn.weights import forest_weights, tree_weights
from treelaws.render.findings import worded
from treelaws.render.report import Report
from treelaws.tables.labels import text_of
from treelaws.tables.sheet import unused_name


def check_sklearn(
    model: Any,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    strict: bool = False,
    executor: Executor | None = None,
) -> Report:
    """Check a fitted decision tree or random forest, given what was passed to its ``fit``.

    The rules are read from the model. A forest's trees are checked on the executor, if any.
    """
    trees = _trees(model)
    unknown = [name for name, used in unknown_parameters(model) if used]
    if sample_weight is not None and np.min(sample_weight) < 0:
        return _unchecked([*unknown, "a negative sample_weight"], strict)
    try:
        x, y = _inputs(model, X), np.asarray(y)
    except InputError:
        if not unknown:
            raise
        return _unchecked(unknown, strict)
    require(len(y) == len(x), "X and y differ in length")
    require(np.size(sample_weight) in (1, len(y)), "sample_weight and y differ in length")
    outputs = y.reshape(len(y), -1).T
    require(len(outputs) == model.n_outputs_, f"y must have {model.n_outputs_} outputs")
    if len(outputs) > 1 and getattr(model, "class_weight", None) is not None:
        return _unchecked([*unknown, "class_weight on several outputs"], strict)
    names = list(
        map(str, getattr(model, "feature_names_in_", [f"x{k}" for k in range(x.shape[1])]))
    )
    cells = ([c if c == c else None for c in column.tolist()] for column in x.T)
    columns = [Column(Numeric(name), own) for name, own in zip(names, cells, strict=True)]
    alone, reports = trees[0] is model, []
    for output, targets in enumerate(outputs):
        classes = getattr(model, "classes_", None)
        classes = classes[output] if classes is not None and len(outputs) > 1 else classes
        data = Dataset(columns, _target(unused_name("y", names), targets, classes))
        weights = (
            [tree_weights(model, targets, sample_weight)]
            if alone
            else forest_weights(model, targets, sample_weight)
        )
        each = partial(_member, data, classes, output, unknown, caveats(model), alone)
        own = list((executor.map if executor else map)(each, trees, weights))
        reports += own if alone else [_of_member(k, report) for k, report in enumerate(own)]
    findings = list(unique(concat(report.findings for report in reports)))
    if len(outputs) == 1 and not unknown:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            findings += map(worded, scikit_model.judge_predictions(model, trees, x))
    return evolve(reports[0], findings=tuple(findings), strict=strict)


def _trees(model: Any) -> Sequence[Any]:
    if hasattr(model, "tree_"):
        return [model]
    trees: Sequence[Any] = getattr(model, "estimators_", [])
    forest = hasattr(model, "bootstrap") and hasattr(model, "criterion") and len(trees)
    require(forest, f"{type(model).__name__} is not a fitted decision tree or random forest")
    return trees


def _unchecked(options: Sequence[str], strict: bool) -> Report:
    return Report(tuple(worded(not_modelled(option)) for option in options), strict=strict)


def _target(name: str, y: Any, classes: Any) -> Column:
    if classes is None:
        return Column(Numeric(name), y.astype(float).tolist())
    spelt = {label: text_of(label) for label in classes.tolist()}
    require(set(y.tolist()) <= set(spelt), "y has a class that the model was not fitted on")
    return Column(Categorical(name, spelt.values()), map(spelt.get, y.tolist()))


def _of_member(k: int, report: Report) -> Report:
    return evolve(report, findings=tuple(evolve(finding, tree=k) for finding in report.findings))


def _inputs(model: Any, X: Any) -> Any:
    """X as the float32 array that the model saw."""
    names, fitted = list(getattr(X, "columns", ())), list(getattr(model, "feature_names_in_", ()))
    require(
        not (names and fitted) or names == fitted, "X does not have the model's columns, in order"
    )
    if hasattr(X, "to_numpy") and hasattr(X, "iloc"):
        X = X.astype("float32")  # This turns a nullable column's gaps into NaN.
    try:
        x = np.asarray(X.toarray() if hasattr(X, "toarray") else X, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must hold numbers: {error}") from None
    require(x.shape[1:] == (model.n_features_in_,), f"X must have {model.n_features_in_} columns")
    return x


def _member(
    data: Dataset,
    classes: Any,
    output: int,
    unknown: Sequence[str],
    caveats: Sequence[Caveat],
    alone: bool,
    tree: Any,
    weights: Any,
) -> Report:
    data = evolve(data, weights=weights and Column(Numeric(""), weights))
    own = scikit_model.read_model(tree, data, classes, output)
    own = evolve(own, unchecked=[*own.unchecked, *unknown], caveats=caveats)
    report = check(own, data, diagnose=alone)
    findings = (*map(worded, scikit_model.nan_thresholds(tree)), *report.findings)
    return evolve(report, findings=findings, tree=report.tree if alone else None)
