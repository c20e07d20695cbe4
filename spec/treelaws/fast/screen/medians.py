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
from treelaws.fast.screen.arithmetic import Array, over_common_denominator, summed
from treelaws.fast.screen.scoring import Scoring, greatest
from treelaws.fast.screen.weights import EPS, Batch, Rows, Weights


class Distances:
    """Medians do not add, so the only sum is the number of rows."""

    additive = False

    def __init__(self, data: Dataset, weights: Weights) -> None:
        self.weights = weights
        self.whole, self.denominator = over_common_denominator(data.target.cells)

    def sums(self, rows: Rows, groups: Array, count: int) -> Array:
        return summed(None, groups, count)[:, None]

    def pure(self, sums: tuple[int, ...]) -> None:
        return None

    def summary(self, sums: tuple[int, ...], rows: Rows) -> Summary:
        if not sums[0]:
            return Medians(ZERO, ZERO, ZERO, ZERO, ZERO)
        pairs = sorted(self._pairs(rows))
        twice = list(accumulate(2 * weight for _, weight in pairs))
        weight, w, y = twice[-1] // 2, self.weights.denominator, self.denominator
        low, high = (pairs[find(twice, weight)][0] for find in (bisect_left, bisect_right))
        error = Fraction(sum(own * abs(target - low) for target, own in pairs), w * y)
        return Medians(
            Fraction(sums[0]), Fraction(weight, w), Fraction(low, y), Fraction(high, y), error
        )

    def exact_scores(self, sums: Array) -> None:
        return None

    def scoring(self, batch: Batch) -> Scoring:
        """A cut scores minus the error that it leaves, as a share of the node's."""

        def scores(positions: Array) -> list[float]:
            pairs = self._pairs(Rows(batch.numbers.take(positions)))
            *before, whole = running_errors(pairs)
            after = list(running_errors(pairs[:0:-1]))[::-1]
            return [-(a + b) / (whole or 1) for a, b in zip(before, after, strict=True)]

        def sweep(marks: Array) -> Array:
            return np.array([list(map(scores, line)) for line in marks])

        bound = np.full_like(batch.error, EPS)
        return Scoring(batch.positions, batch.numbers.size, bound, None, greatest, sweep)

    def _pairs(self, rows: Rows) -> list[tuple[int, int]]:
        amounts = self.weights.of(rows)
        weights = [1] * len(rows.numbers) if amounts is None else amounts.tolist()
        return list(zip(self.whole[rows.numbers].tolist(), weights, strict=True))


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
