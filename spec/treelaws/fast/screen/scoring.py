"""The score of one part of a node, in floats. Higher is better."""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import iadd

import numpy as np
from attrs import frozen

from treelaws.fast.screen.arithmetic import Array
from treelaws.fast.screen.weights import LIGHTEST

Formula = Callable[[Iterable[Array], Array], Array]
"""From a part's weighted sum in each channel, and its weight, to its score."""


@frozen
class Scoring:
    """How to score the nodes of one batch.

    The sum of the parts' scores is within ``bound`` of a positive multiple of the exact gain, plus
    a constant.
    """

    marks: Array
    """All that the score needs to know of each row: its class, or else its place in the batch."""
    kinds: int
    """Every mark is less than this."""
    bound: Array
    channels: Callable[[Array], Iterable[Array]] | None
    """From marks to the values that are summed. ``None`` where a part is no set of sums."""
    formula: Formula
    sweep: Callable[[Array], Array] | None = None
    """A direct way from marks in sorted order to the score of each cut, if no row is set aside."""
    followed: Array | None = None
    """If marks are classes, those that are channels."""


def squares(sums: Iterable[Array], weight: Array) -> Array:
    """Σ s² / w, for Gini and squared error."""
    total = reduce(iadd, map(np.square, sums))
    total /= weight
    return total


def squares_of_cuts(values: Array) -> Callable[[Array], Array]:
    """From the sum before each cut to both sides' ``squares``, for one channel and no weights.

    If a node's n values have the mean p, and the first m of them have the sum s, that is
    n p² + (s − m p)² n / (m (n − m)).
    """
    n = values.shape[1]
    sizes, mean = np.arange(1.0, n), values.sum(axis=1, keepdims=True) / n
    expected, factor, uncut = sizes * mean, n / (sizes * sizes[::-1]), n * mean * mean

    def score(sums: Array) -> Array:
        scores: Array = sums - expected
        scores *= scores
        scores *= factor
        scores += uncut
        return scores

    return score


def logs(sums: Iterable[Array], weight: Array) -> Array:
    """Σ s ln s − w ln w, for entropy."""
    return reduce(iadd, map(x_log_x, sums)) - x_log_x(weight)


def greatest(sums: Iterable[Array], weight: Array) -> Array:
    """The heaviest class, for misclassification."""
    return reduce(np.maximum, sums)


def rate(sums: Iterable[Array], weight: Array) -> Array:
    """s ln(s / w), for Poisson's deviance, which admits no part whose s is 0."""
    (events,) = sums
    some = events > 0
    return np.where(some, events * np.log(np.where(some, events / weight, 1)), -np.inf)


def x_log_x(x: Array) -> Array:
    product: Array = x * np.log(np.maximum(x, LIGHTEST))
    return product
