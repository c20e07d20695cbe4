"""A sample: the rows that reach a node, and their division by a test."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property

from attrs import frozen

from treelaws.core.dataset import Cell, Dataset, Example
from treelaws.core.routing import Missing, Test, arity, route
from treelaws.exact.numbers import ONE, ZERO


@frozen
class Sample:
    """Some rows of a data set: for each row's number, the fraction of it that is here."""

    data: Dataset
    rows: Mapping[int, Fraction]

    @staticmethod
    def of(data: Dataset) -> Sample:
        """The whole of every row that takes part."""
        return Sample(data, dict.fromkeys(data.rows, ONE))

    @cached_property
    def examples(self) -> tuple[Example, ...]:
        """The target and the weight of each row here."""
        return tuple(self.data.example(row, fraction) for row, fraction in self.rows.items())

    @property
    def weight(self) -> Fraction:
        """The weight of all that is here."""
        return sum((example.weight for example in self.examples), ZERO)

    def values(self, attribute: str) -> set[Cell]:
        """The attribute's values here, with ``None`` if one is missing."""
        cells = self.data.cells[attribute]
        return {cells[row] for row in self.rows}

    def divide(
        self, test: Test, missing: Missing = "each-side", weights: Sequence[Fraction] = ()
    ) -> Division:
        """Route each row. Unless ``missing`` is fractional, it takes one branch or none."""
        branches: list[dict[int, Fraction]] = [{} for _ in range(arity(test))]
        unrouted = {}
        for row, fraction in self.rows.items():
            shares = route(test, self.data.row(row), missing, weights)
            for k, share in shares.items():
                branches[k][row] = fraction * share
            if not shares:
                unrouted[row] = fraction
        return Division(
            tuple(Sample(self.data, own) for own in branches), Sample(self.data, unrouted)
        )


@frozen
class Division:
    """The rows of each branch, and those that no branch takes."""

    branches: tuple[Sample, ...]
    unrouted: Sample
