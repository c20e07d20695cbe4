"""Rows and their weights twice over: in whole numbers to sum a few, and in floats to score all."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from treelaws.core.dataset import Dataset
from treelaws.fast.screen.arithmetic import Array, over_common_denominator

Sums = tuple[int, ...]
"""A summary as whole numbers over fixed denominators."""

EPS = 2.0**-52
LIGHTEST = 2.0**-200
"""A lighter row is given this weight in floats, so that nothing underflows."""


class Rows(NamedTuple):
    """The numbers of some rows, in order. If any is a fraction, each is ``shares / scale``."""

    numbers: Array
    shares: Array | None = None
    scale: int = 1

    def where(self, chosen: Array) -> "Rows":
        shares = None if self.shares is None else self.shares.compress(chosen)
        return Rows(self.numbers.compress(chosen), shares, self.scale)

    def at(self, positions: Array) -> "Rows":
        shares = None if self.shares is None else self.shares.take(positions)
        return Rows(self.numbers.take(positions), shares, self.scale)

    def flat(self) -> "Rows":
        return Rows(self.numbers.ravel(), None if self.shares is None else self.shares.ravel())


class Weights:
    """A table's weights: ``whole / denominator`` exactly, and ``rough * unit`` nearly."""

    def __init__(self, data: Dataset) -> None:
        self.whole: Array | None = None
        self.denominator, self.unit = 1, Fraction(1)
        if data.weights:
            whole, self.denominator = over_common_denominator(data.weights.numbers)
            self.whole = whole.astype(np.int64) if whole.sum() < 2**31 else whole
            self.rough = (whole / whole.max()).astype(float)
            self.unit = Fraction(whole.max(), self.denominator)

    def of(self, rows: Rows) -> Array | None:
        """Each row's weight, over ``denominator * scale``. ``None`` means that each is 1."""
        if self.whole is None:
            return rows.shares
        whole = self.whole[rows.numbers]
        return whole if rows.shares is None else whole * rows.shares


class Batch:
    """Nodes that have the same number of rows, with a row of each array for each node."""

    def __init__(self, nodes: Sequence[Rows], sums: Sequence[Sums], weights: Weights) -> None:
        self.sums = sums
        self.numbers = np.array([rows.numbers for rows in nodes])
        self.size = size = self.numbers.shape[1]
        self.positions = np.arange(self.numbers.size).reshape(self.numbers.shape)
        self.shares: Array | None = None
        self.fractions: Array | None = None
        self.weights = None if weights.whole is None else weights.rough[self.numbers]
        """In floats, as are the fractions. ``None`` means that each is 1."""
        if any(rows.shares is not None for rows in nodes):
            whole = np.ones(size, object)
            self.shares = np.array([whole if r.shares is None else r.shares for r in nodes])
            scales = np.array([[rows.scale] for rows in nodes], object)
            self.fractions = (self.shares / scales).astype(float)
            self.weights = self.fractions * (1 if self.weights is None else self.weights)
        self.weight: Array = np.full((len(nodes), 1), float(size))
        if self.weights is not None:
            self.weights = np.maximum(self.weights, LIGHTEST)
            self.weight = self.weights.sum(axis=1, keepdims=True)
        self.error = 16 * (size + 9) * EPS * self.weight + size * 2.0**-180
        """Several times what floats can get wrong in any sum of a node's weights."""

    def rows(self, nodes: Array) -> Rows:
        """The rows of these nodes. Each node's shares are on its own scale."""
        return Rows(self.numbers[nodes], None if self.shares is None else self.shares[nodes])
