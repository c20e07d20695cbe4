"""Checking a fitted scikit-learn model."""

import warnings
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve

from treelaws.api.checking import check
from treelaws.audit.tree import not_modelled
from treelaws.core.dataset import Categorical, Column, Dataset, Numeric
from treelaws.exact.errors import InputError, require
from treelaws.libraries.scikit_learn import model as scikit_model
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
    if options := scikit_model.unmodelled(model, sample_weight):
        return Report(tuple(worded(not_modelled(option)) for option in options), strict=strict)
    x, y = _inputs(model, X), np.asarray(y).ravel()
    require(len(y) == len(x), "X and y differ in length")
    require(np.size(sample_weight) in (1, len(y)), "sample_weight and y differ in length")
    names = getattr(model, "feature_names_in_", [f"x{k}" for k in range(x.shape[1])])
    cells = ([c if c == c else None for c in column.tolist()] for column in x.T)
    columns = [Column(Numeric(str(name)), own) for name, own in zip(names, cells, strict=True)]
    target, classes = unused_name("y", list(map(str, names))), getattr(model, "classes_", None)
    if classes is None:
        labels = Column(Numeric(target), y.astype(float).tolist())
    else:
        spelt = {label: text_of(label) for label in classes.tolist()}
        require(set(y.tolist()) <= set(spelt), "y has a class that the model was not fitted on")
        labels = Column(Categorical(target, spelt.values()), map(spelt.get, y.tolist()))
    trees, weights = scikit_model.members(model), scikit_model.row_weights(model, y, sample_weight)
    each = partial(_member, Dataset(columns, labels), classes, len(trees) == 1)
    reports = list((executor.map if executor else map)(each, trees, weights))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        predictions = tuple(map(worded, scikit_model.judge_predictions(model, x)))
    if trees[0] is model:
        return evolve(reports[0], findings=reports[0].findings + predictions, strict=strict)
    findings = (evolve(f, tree=k) for k, report in enumerate(reports) for f in report.findings)
    return Report((*findings, *predictions), notes=reports[0].notes, strict=strict)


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


def _member(data: Dataset, classes: Any, alone: bool, tree: Any, weights: Any) -> Report:
    data = evolve(data, weights=weights and Column(Numeric(""), weights))
    report = check(scikit_model.read_model(tree, data, classes), data, diagnose=alone)
    return report if alone else evolve(report, tree=None)
