"""A numeric target under squared error or Poisson's deviance. Its sums are those of ``Moments``."""

from fractions import Fraction
from functools import lru_cache

import numpy as np

from treelaws.core.dataset import Dataset
from treelaws.core.summary import Moments, Rates, Summary
from treelaws.exact.errors import require
from treelaws.exact.logs import log2, total
from treelaws.fast.screen.arithmetic import Array, over_common_denominator, summed
from treelaws.fast.screen.scoring import Scoring, rate, squares, squares_of_cuts
from treelaws.fast.screen.weights import EPS, Batch, Rows, Weights

_fraction = lru_cache(256)(Fraction)
"""Most nodes have one of a few small numbers of rows."""


class Numbers:
    """The one channel is the target, centred at the node."""

    additive = True

    def __init__(self, data: Dataset, weights: Weights) -> None:
        self.weights = weights
        self.whole, self.denominator = over_common_denominator(data.target.cells)
        self.squares = self.whole * self.whole
        # Centred and scaled exactly, so that no offset or magnitude costs the floats a digit.
        some = sorted(self.whole[:: len(self.whole) // 1000 + 1])
        centred = self.whole - some[len(some) // 2]
        self.rough = (centred / max(centred.max(), -centred.min(), 1)).astype(float)

    def sums(self, rows: Rows, groups: Array, count: int) -> Array:
        amounts, sizes = self.weights.of(rows), summed(rows.shares, groups, count)
        powers = self.whole.take(rows.numbers), self.squares.take(rows.numbers)
        if amounts is None:
            return np.column_stack([sizes, sizes, *(summed(x, groups, count) for x in powers)])
        each = (amounts, *(amounts * x for x in powers))
        return np.column_stack([sizes, *(summed(x, groups, count) for x in each)])

    def pure(self, sums: tuple[int, ...]) -> bool:
        return sums[1] * sums[3] == sums[2] * sums[2]

    def summary(self, sums: tuple[int, ...], rows: Rows) -> Moments:
        w, y = self.weights.denominator * rows.scale, self.denominator
        count = _fraction(sums[0], rows.scale)
        weight = count if self.weights.whole is None else Fraction(sums[1], w)
        return Moments(count, weight, Fraction(sums[2], w * y), Fraction(sums[3], w * y * y))

    def exact_scores(self, sums: Array) -> tuple[Array, Array] | None:
        return sums[:, 2] * sums[:, 2], sums[:, 1]

    def scoring(self, batch: Batch) -> Scoring:
        here = self.rough[batch.numbers]
        low, high = here.min(axis=1, keepdims=True), here.max(axis=1, keepdims=True)
        blur = 2 * EPS * np.maximum(-low, high) + 2.0**-1000
        reach, centred = (high - low) / 2 + blur, here - (low + high) / 2
        error = batch.error * (1 + batch.error)
        bound = error * reach**2 + 4 * blur * reach * batch.weight + 2.0**-800
        score = squares_of_cuts(centred)

        def channels(marks: Array) -> list[Array]:
            return [centred.take(marks)]

        def sweep(marks: Array) -> Array:
            return score(centred.take(marks)[..., :-1].cumsum(axis=-1))

        return Scoring(batch.positions, here.size, bound, channels, squares, sweep)


class Counts:
    """The one channel is the count, as a share of the node's greatest."""

    additive = False

    def __init__(self, data: Dataset, weights: Weights) -> None:
        self.numbers = Numbers(data, weights)
        self.sums, self.pure, whole = self.numbers.sums, self.numbers.pure, self.numbers.whole
        least = whole[list(data.rows)].min()
        require(least >= 0, f"the target {data.target.name!r} has a negative count")
        rough = (whole / max(abs(whole).max(), 1)).astype(float)
        self.rough = np.where(whole > 0, np.maximum(rough, 2.0**-700), 0)
        self.values, self.ranks = np.unique(whole, return_inverse=True)

    def summary(self, sums: tuple[int, ...], rows: Rows) -> Summary:
        weights, y = self.numbers.weights, self.numbers.denominator
        present, slots = np.unique(self.ranks[rows.numbers], return_inverse=True)
        amounts = summed(weights.of(rows), slots, len(present)).tolist()
        unit, own = weights.denominator * rows.scale * y, self.numbers.summary(sums, rows)
        pairs = zip(self.values[present], amounts, strict=True)
        logs = total(Fraction(w * n, unit) * log2(Fraction(n, y)) for n, w in pairs if n)
        return Rates(own.rows, own.weight, own.total, own.squares, logs)

    def exact_scores(self, sums: Array) -> None:
        return None

    def scoring(self, batch: Batch) -> Scoring:
        here = self.rough[batch.numbers]
        here /= np.maximum(here.max(axis=1, keepdims=True), 2.0**-500)
        return Scoring(batch.positions, here.size, batch.error, lambda at: [here.take(at)], rate)
