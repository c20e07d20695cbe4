"""Summaries: all that a node needs to know of its rows' targets, and its best answer."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from operator import add
from typing import TypeAlias

from attrs import frozen

from treelaws.core.dataset import Answer, Attribute, Categorical, Example
from treelaws.core.exact import ZERO, collect, exact


@frozen
class Tally:
    """The weight of each class.

    >>> Tally.of(yes=9, no=5).answers
    ('yes',)
    """

    rows: Fraction
    classes: tuple[str, ...]
    counts: tuple[Fraction, ...]

    @staticmethod
    def of(**counts: int | Fraction) -> Tally:
        """The tally of so many rows of each class."""
        weights = tuple(map(exact, counts.values()))
        return Tally(sum(weights, ZERO), tuple(counts), weights)

    @staticmethod
    def over(examples: Sequence[Example], target: Attribute) -> Tally:
        assert isinstance(target, Categorical)
        counts = collect((e.target, e.weight) for e in examples)
        ordered = tuple(counts.get(label, ZERO) for label in target.values)
        return Tally(count_rows(examples), target.values, ordered)

    def __add__(self, other: Tally) -> Tally:
        counts = tuple(map(add, self.counts, other.counts))
        return Tally(self.rows + other.rows, self.classes, counts)

    @cached_property
    def weight(self) -> Fraction:
        return sum(filter(None, self.counts), ZERO)

    @property
    def shares(self) -> tuple[Fraction, ...]:
        """The share of the weight in each class that is present."""
        return tuple(count / self.weight for count in self.counts if count)

    @property
    def answers(self) -> tuple[str, ...]:
        """The majority classes: no other answer misclassifies so little."""
        most = max(self.counts)
        return tuple(k for k, count in zip(self.classes, self.counts, strict=True) if count == most)

    @property
    def error(self) -> Fraction:
        """The weight outside the majority class."""
        return self.weight - max(self.counts)

    @staticmethod
    def loss(answer: Answer, target: Answer) -> Fraction:
        """One for a wrong class, and nothing for the right one."""
        return Fraction(answer != target)


@frozen
class Moments:
    r"""The sums :math:`\sum w`, :math:`\sum wy` and :math:`\sum wy^2` of a numeric target."""

    rows: Fraction
    weight: Fraction
    total: Fraction
    squares: Fraction

    @staticmethod
    def over(examples: Sequence[Example], target: Attribute) -> Moments:
        pairs = [(Fraction(e.target), e.weight) for e in examples]
        return Moments(
            count_rows(examples),
            sum((w for _, w in pairs), ZERO),
            sum((w * y for y, w in pairs), ZERO),
            sum((w * y * y for y, w in pairs), ZERO),
        )

    def __add__(self, other: Moments) -> Moments:
        return Moments(
            self.rows + other.rows,
            self.weight + other.weight,
            self.total + other.total,
            self.squares + other.squares,
        )

    @property
    def answers(self) -> tuple[Fraction]:
        """The mean, which has the least squared error by :ref:`law-mean-minimises`."""
        return (self.total / self.weight,)

    @property
    def error(self) -> Fraction:
        r""":math:`\sum w(y - \bar y)^2 = \sum wy^2 - (\sum wy)^2 / \sum w`."""
        return self.squares - self.total**2 / self.weight if self.weight else ZERO

    @staticmethod
    def loss(answer: Answer, target: Answer) -> Fraction:
        """The squared difference."""
        return (Fraction(answer) - Fraction(target)) ** 2


@frozen
class Medians:
    r"""The interval of weighted medians m, and the error :math:`\sum w|y - m|` of any of them."""

    rows: Fraction
    weight: Fraction
    low: Fraction
    high: Fraction
    error: Fraction

    @staticmethod
    def over(examples: Sequence[Example], target: Attribute) -> Medians:
        weights = collect((Fraction(e.target), e.weight) for e in examples)
        weight, values = sum(weights.values(), ZERO), sorted(weights)
        so_far = list(zip(values, accumulate(weights[y] for y in values), strict=True))
        low = next((y for y, below in so_far if 2 * below >= weight), ZERO)
        high = next((y for y, below in so_far if 2 * below > weight), ZERO)
        error = sum((w * abs(y - low) for y, w in weights.items()), ZERO)
        return Medians(count_rows(examples), weight, low, high, error)

    @property
    def answers(self) -> tuple[Fraction]:
        """The middle median, which has the least absolute error by :ref:`law-median-minimises`."""
        return ((self.low + self.high) / 2,)

    @staticmethod
    def loss(answer: Answer, target: Answer) -> Fraction:
        """The absolute difference."""
        return abs(Fraction(answer) - Fraction(target))


Summary: TypeAlias = Tally | Moments | Medians


def count_rows(examples: Sequence[Example]) -> Fraction:
    """The number of rows, whatever their weights. A fractional row counts by its fraction."""
    return sum((e.fraction for e in examples), ZERO)
