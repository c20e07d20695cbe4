"""A target under absolute error. Every cut's error is found exactly, in whole numbers."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from heapq import heappop, heappush
from itertools import accumulate

import numpy as np

from treelaws.core.dataset import Dataset
from treelaws.core.summary import Medians, Summary
from treelaws.exact.numbers import ZERO
from treelaws.fast.screen.targets import (
    EPS,
    Array,
    Scoring,
    Sums,
    Weights,
    over_common_denominator,
)


class Distances:
    """Medians do not add, but sets of rows do. A set is a number's bits, in order of target."""

    def __init__(self, data: Dataset, weights: Weights) -> None:
        self.weights = weights
        self.whole, self.denominator = over_common_denominator(data.target.cells)
        self.order = np.array(sorted(range(len(self.whole)), key=self.whole.__getitem__))
        self.rank = self.order.argsort()

    def sums(self, rows: Array) -> Sums:
        bits = np.zeros(len(self.rank), bool)
        bits[self.rank[rows]] = True
        return len(rows), int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")

    def summary(self, sums: Sums) -> Summary:
        if not sums[0]:
            return Medians(ZERO, ZERO, ZERO, ZERO, ZERO)
        packed = np.frombuffer(sums[1].to_bytes(len(self.rank) // 8 + 1, "little"), np.uint8)
        pairs = self._pairs(self.order[np.unpackbits(packed, bitorder="little").nonzero()])
        twice = list(accumulate(2 * weight for _, weight in pairs))
        weight, w, y = twice[-1] // 2, self.weights.denominator, self.denominator
        low, high = (pairs[find(twice, weight)][0] for find in (bisect_left, bisect_right))
        error = Fraction(sum(own * abs(target - low) for target, own in pairs), w * y)
        return Medians(
            Fraction(sums[0]), Fraction(weight, w), Fraction(low, y), Fraction(high, y), error
        )

    def scoring(self, index: Array, sums: Sums) -> Scoring:
        """A side scores minus its error, as a share of the node's."""
        *_, whole = running_errors(self._pairs(index))

        def shares(pairs: Sequence[tuple[int, int]]) -> list[float]:
            return [-error / (whole or 1) for error in running_errors(pairs)]

        def sweep(rows: Array) -> tuple[Array, Array]:
            lines = list(map(self._pairs, rows))
            before = [shares(line[:-1]) for line in lines]
            return np.array(before), np.array([shares(line[:0:-1])[::-1] for line in lines])

        return Scoring(None, False, 4 * EPS, sweep)

    def _pairs(self, rows: Array) -> list[tuple[int, int]]:
        return [(self.whole[row], self.weights.whole[row]) for row in rows.tolist()]


def running_errors(pairs: Sequence[tuple[int, int]]) -> Iterator[int]:
    """The absolute error of each prefix of these targets and weights, from two heaps.

    The median is the greatest of the lower heap. ``excess`` is that heap's weight less the
    upper's, and ``spread`` is the upper's weighted total less the lower's.
    """
    lower: list[tuple[int, int]] = []
    upper: list[tuple[int, int]] = []
    excess = spread = 0
    for y, w in pairs:
        if lower and y > -lower[0][0]:
            heappush(upper, (y, w))
            excess, spread = excess - w, spread + w * y
        else:
            heappush(lower, (-y, w))
            excess, spread = excess + w, spread - w * y
        while excess < 0:
            y, w = heappop(upper)
            heappush(lower, (-y, w))
            excess, spread = excess + 2 * w, spread - 2 * w * y
        while excess >= 2 * lower[0][1]:
            negated, w = heappop(lower)
            heappush(upper, (-negated, w))
            excess, spread = excess - 2 * w, spread - 2 * w * negated
        yield spread - excess * lower[0][0]
