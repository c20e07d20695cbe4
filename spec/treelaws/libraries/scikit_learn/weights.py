"""The weight that each row had in a tree, or in each tree of a forest."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np
from toolz import valmap

from treelaws.exact.numbers import ONE, collect, exact
from treelaws.libraries.scikit_learn.versions import release

RowWeights = list[Fraction] | None
"""``None`` if all are one."""


def given_weights(sample_weight: Any, size: int) -> list[Fraction]:
    given = np.array(1.0 if sample_weight is None else sample_weight, float)
    return list(map(exact, np.broadcast_to(given, size).tolist()))


def draws(drawn: Any, size: int) -> list[Fraction]:
    """How many times each row was drawn."""
    return list(map(Fraction, np.bincount(drawn, minlength=size).tolist()))


def times(*factors: Sequence[Fraction]) -> list[Fraction]:
    return [math.prod(each, start=ONE) for each in zip(*factors, strict=True)]


def tree_weights(model: Any, y: Any, sample_weight: Any) -> RowWeights:
    """Sample weights times class weights. From 1.9 a forest balances weights, and not rows."""
    kind = getattr(model, "class_weight", None)
    if kind is None and sample_weight is None:
        return None
    given = given_weights(sample_weight, len(y))
    if not isinstance(kind, str):
        return times(given, _class_weights(kind or {}, y))
    by_weight = not hasattr(model, "tree_") and release() >= (1, 9)
    return times(given, _balancing(given if by_weight else [ONE] * len(y), y))


def forest_weights(model: Any, y: Any, sample_weight: Any) -> Iterator[RowWeights]:
    """From 1.9, weights steer a bootstrap's draws. Before that they multiplied them."""
    if not model.bootstrap:
        yield from [tree_weights(model, y, sample_weight)] * len(model.estimators_)
        return
    per_draw = getattr(model, "class_weight", None) == "balanced_subsample"
    factors = []
    if release() < (1, 9):
        own = (
            given_weights(sample_weight, len(y))
            if per_draw
            else tree_weights(model, y, sample_weight)
        )
        factors = [own] if own else []
    for drawn in model.estimators_samples_:
        counts = draws(drawn, len(y))
        yield times(counts, *factors, *([_balancing(counts, y)] if per_draw else []))


def _balancing(weights: Sequence[Fraction], y: Any) -> list[Fraction]:
    labels = y.tolist()
    totals = collect(pair for pair in zip(labels, weights, strict=True) if pair[1])
    factors = valmap(lambda own: sum(totals.values()) / (len(totals) * own), totals)
    return [factors.get(label, ONE) for label in labels]


def _class_weights(stated: Mapping[Any, Any], y: Any) -> list[Fraction]:
    def factor(label: Any) -> Fraction:
        if release() >= (1, 9):
            with suppress(ValueError):
                label = int(label)  # So the label "0" has the weight of 0.
        return exact(float(stated.get(label, 1)))

    factors = {label: factor(label) for label in set(y.tolist())}
    return [factors[label] for label in y.tolist()]
