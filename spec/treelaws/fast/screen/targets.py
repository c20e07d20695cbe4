"""The target twice over: in floats to score every cut, and in integers to sum a few exactly."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from operator import mul
from typing import Any, TypeAlias

import numpy as np
from attrs import frozen

from treelaws.core.dataset import Categorical, Dataset
from treelaws.core.summary import Moments, Summary, Tally
from treelaws.exact.numbers import ZERO

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Sums: TypeAlias = tuple[int, ...]
"""A summary as whole numbers over fixed denominators. The number of rows comes first."""

EPS = 2.0**-52
LIGHTEST = 2.0**-200
"""A weight under this share of the heaviest could underflow, so such a table is not screened."""


@frozen
class Scoring:
    """How to score the parts of one node in floats. Higher is better.

    A part's score is a function of its weight and its sum in each channel. The sum of the parts'
    scores is within ``bound`` of a positive multiple of the exact gain, plus a constant.
    """

    channels: Callable[[Array], Iterator[Array]] | None
    """``None`` where a part is no set of sums. The sweep then gives the scores themselves."""
    logarithmic: bool
    bound: float
    sweep: Callable[[Array], tuple[Array, Array]] | None = None
    """A quicker way to the sum of the channels' terms, before and after each cut of some lines."""

    def term(self, total: Array) -> Array:
        """One channel's contribution, written over its argument."""
        total *= np.log(np.maximum(total, LIGHTEST)) if self.logarithmic else total
        return total

    def score(self, terms: Array, weight: Array) -> Array:
        if self.channels is None:
            return terms
        return terms - weight * np.log(weight) if self.logarithmic else terms / weight


def over_common_denominator(cells: Iterable[Any]) -> tuple[list[int], int]:
    meant = (Decimal(repr(cell)) if type(cell) is float else cell or 0 for cell in cells)
    ratios = [number.as_integer_ratio() for number in meant]
    common = math.lcm(*(denominators := {q for _, q in ratios}))
    factors = {q: common // q for q in denominators}
    return [p * factors[q] for p, q in ratios], common


class Weights:
    """Row weights: ``whole[row] / denominator`` exactly, and ``rough[row] * unit`` nearly."""

    def __init__(self, data: Dataset) -> None:
        self.rough: Array | None = None
        self.whole, self.denominator = [1] * len(data.target.cells), 1
        self.unit, self.lightest = Fraction(1), 1.0
        if data.weights:
            self.whole, self.denominator = over_common_denominator(data.weights.numbers)
            heaviest = max(self.whole)
            self.rough = np.array([w / heaviest for w in self.whole])
            self.unit = Fraction(heaviest, self.denominator)
            self.lightest = min(filter(None, self.whole)) / heaviest

    def of(self, rows: Array) -> float:
        return len(rows) if self.rough is None else float(self.rough[rows].sum())

    def times(self, values: Array, rows: Array) -> Array:
        return values if self.rough is None else values * self.rough.take(rows)


class Classes:
    """A class target. Each class present at a node is a channel."""

    def __init__(self, data: Dataset, weights: Weights, logarithmic: bool) -> None:
        assert isinstance(data.target.attribute, Categorical)
        self.classes, self.weights = data.target.attribute.values, weights
        self.logarithmic, self.losses = logarithmic, data.target.attribute.losses
        self.labels = codes(data.target.cells, self.classes)
        counts = np.arange(len(self.labels) + 1.0)
        self.rises = np.diff(counts * (np.log(np.maximum(counts, 1)) if logarithmic else counts))
        """How much a class's term grows with each further row, where rows have no weights."""
        self.summary: Callable[[Sums], Summary] = lru_cache(4096)(self._tally)
        """Small nodes have the same few tallies over and over."""

    def sums(self, rows: Array) -> Sums:
        if self.weights.rough is None:
            return len(rows), *np.bincount(self.labels[rows], minlength=len(self.classes)).tolist()
        counts = [0] * len(self.classes)
        for row, label in zip(rows.tolist(), self.labels[rows].tolist(), strict=True):
            counts[label] += self.weights.whole[row]
        return len(rows), *counts

    def _tally(self, sums: Sums) -> Summary:
        counts = (
            Fraction(count, self.weights.denominator) if count else ZERO for count in sums[1:]
        )
        return Tally(Fraction(sums[0]), self.classes, tuple(counts), self.losses)

    def scoring(self, index: Array, sums: Sums) -> Scoring:
        present = [label for label, count in enumerate(sums[1:]) if count]
        # With two classes, Gini is twice the variance of either one's indicator.
        alone = len(present) == 2 and not self.logarithmic
        followed = present[:1] if alone else present

        def channels(rows: Array) -> Iterator[Array]:
            labels = self.labels.take(rows)
            return (self.weights.times((labels == k).astype(float), rows) for k in followed)

        def counted(rows: Array) -> tuple[Array, Array]:
            # Whole counts are exact in floats, so this difference loses nothing.
            before = next(channels(rows[:, :-1])).cumsum(axis=1)
            return np.square(before), np.square(sums[1 + present[0]] - before)

        def sweep(rows: Array) -> tuple[Array, Array]:
            # A row changes its own class's term alone, so the number of classes costs nothing.
            order = self.labels.take(rows).argsort(kind="stable")
            order += np.arange(0, rows.size, len(index))[:, None]
            rises, (joining, leaving) = (
                [self.rises[: sums[k + 1]] for k in present],
                np.empty((2, *rows.shape)),
            )
            joining.ravel()[order] = np.concatenate(rises)
            leaving.ravel()[order] = np.concatenate([own[::-1] for own in rises])
            return joining[:, :-1].cumsum(axis=1), leaving[:, :0:-1].cumsum(axis=1)[:, ::-1]

        weight = self.weights.of(index)
        logs = (
            1 + max(math.log(weight), -math.log(self.weights.lightest)) if self.logarithmic else 1
        )
        bound = 8 * (len(index) + len(present) + 8) * EPS * weight * logs
        quicker = None if self.weights.rough is not None else counted if alone else sweep
        return Scoring(channels, self.logarithmic, bound, quicker)


class Numbers:
    """A numeric target. The one channel is the target, centred at the node."""

    def __init__(self, data: Dataset, weights: Weights) -> None:
        self.weights = weights
        whole, self.denominator = over_common_denominator(data.target.cells)
        totals = list(map(mul, weights.whole, whole))
        self.columns = np.array([weights.whole, totals, list(map(mul, totals, whole))], object)
        # Centred and scaled exactly, so that no offset or magnitude costs the floats a digit.
        centre = sorted(some := whole[:: len(whole) // 1000 + 1])[len(some) // 2]
        reach = max(max(whole) - centre, centre - min(whole), 1)
        self.rough = np.array([(y - centre) / reach for y in whole])

    def sums(self, rows: Array) -> Sums:
        in_memory_order = np.sort(rows) if len(rows) > 100 else rows
        return len(rows), *map(sum, self.columns.take(in_memory_order, axis=1).tolist())

    def summary(self, sums: Sums) -> Summary:
        (rows, weight, total, squares), w, y = sums, self.weights.denominator, self.denominator
        return Moments(
            Fraction(rows),
            Fraction(weight, w),
            Fraction(total, w * y),
            Fraction(squares, w * y * y),
        )

    def scoring(self, index: Array, sums: Sums) -> Scoring:
        here = self.rough[index]
        low, high = float(here.min()), float(here.max())
        centre, blur = (low + high) / 2, 2 * EPS * max(-low, high) + 2.0**-1000
        reach = (high - low) / 2 + blur

        def channels(rows: Array) -> Iterator[Array]:
            yield self.weights.times(self.rough.take(rows) - centre, rows)

        error = 8 * (len(index) + 9) * EPS * reach**2 + 4 * blur * reach
        return Scoring(channels, False, self.weights.of(index) * error + 2.0**-800)


def codes(cells: Sequence[Any], values: Sequence[Any]) -> Array:
    """Each cell's position among the values. A missing one comes after them all."""
    position = {value: k for k, value in enumerate([*values, None])}
    return np.fromiter(
        map(position.__getitem__, cells), np.min_scalar_type(len(values)), len(cells)
    )
