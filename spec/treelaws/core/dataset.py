"""A data set: columns of attribute values, a target, and a weight for each row."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from types import NoneType
from typing import TypeAlias, cast

from attrs import evolve, field, frozen

from treelaws.core.fields import as_tuple
from treelaws.exact.errors import InputError, require
from treelaws.exact.numbers import ONE, ZERO, Number, exact

Cell: TypeAlias = str | Number | None
"""A category, a number, or ``None`` for a missing value."""

Row: TypeAlias = Mapping[str, Cell]
"""The value of each attribute, by its name."""

Matrix: TypeAlias = tuple[tuple[Fraction, ...], ...]

Answer: TypeAlias = str | Fraction
"""What a tree predicts: a class or a number."""


def number(cell: Cell) -> Fraction:
    """The exact value of a cell that holds a number."""
    assert not (cell is None or isinstance(cell, str))
    return exact(cell)


@frozen
class Numeric:
    """An attribute whose values are numbers."""

    name: str


@frozen
class Categorical:
    """An attribute whose values are categories, listed in the order that breaks ties."""

    name: str
    values: tuple[str, ...] = field(converter=as_tuple)
    losses: Matrix = field(default=(), eq=False, repr=False)
    """For a target whose mistakes do not all cost 1: the cost of each, by truth and then answer."""

    def __attrs_post_init__(self) -> None:
        require(len(set(self.values)) == len(self.values), f"{self.name!r} lists a value twice")


Attribute: TypeAlias = Numeric | Categorical


@frozen
class Column:
    """An attribute's value in each row.

    Numbers are all floats or all exact, so that they sort as the decimals that they mean.
    """

    attribute: Attribute
    cells: tuple[Cell, ...] = field(converter=as_tuple, repr=False)

    def __attrs_post_init__(self) -> None:
        if isinstance(self.attribute, Categorical):
            valid = set(self.cells) <= {*self.attribute.values, None}
            require(valid, f"column {self.name!r} holds a value that it does not declare")
        elif (types := self.types - {NoneType}) == {float}:
            finite = all(map(math.isfinite, self.numbers))
            require(finite, f"column {self.name!r} holds an infinity or a NaN")
        else:
            valid = types <= {int, Decimal, Fraction}
            require(valid, f"column {self.name!r} must hold floats alone, or exact numbers alone")

    @property
    def name(self) -> str:
        return self.attribute.name

    @cached_property
    def types(self) -> frozenset[type]:
        """The Python types of the cells."""
        return frozenset(map(type, self.cells))

    @property
    def complete(self) -> bool:
        """Whether no value is missing."""
        return NoneType not in self.types

    @property
    def numbers(self) -> Sequence[Number]:
        """The values of a numeric column, without the missing ones."""
        present = self.cells if self.complete else [c for c in self.cells if c is not None]
        return cast(Sequence[Number], present)


@frozen
class Example:
    """A row as a node sees it. After a missing value, only a fraction of it may be here."""

    row: int
    target: Answer
    weight: Fraction
    fraction: Fraction = ONE

    def part(self, share: Fraction) -> Example:
        """That share of this example."""
        return Example(self.row, self.target, self.weight * share, self.fraction * share)


@frozen(repr=False)
class Dataset:
    """A table to learn from. A row of weight zero takes no part, and needs no target."""

    columns: tuple[Column, ...] = field(converter=as_tuple)
    target: Column
    weights: Column | None = None

    def __attrs_post_init__(self) -> None:
        named = (*self.columns, self.target)
        require(len({c.name for c in named}) == len(named), "two columns have the same name")
        lengths = {len(c.cells) for c in (*named, self.weights or self.target)}
        require(len(lengths) == 1, "the columns differ in length")
        if self.weights:
            valid = isinstance(self.weights.attribute, Numeric) and self.weights.complete
            valid = valid and all(weight >= 0 for weight in self.weights.numbers)
            require(valid, f"every weight in {self.weights.name!r} must be a number, zero or more")
        require(self.rows, "there are no rows to learn from, or none with a positive weight")
        known = self.target.complete or all(self.target.cells[r] is not None for r in self.rows)
        require(known, f"the target {self.target.name!r} has a missing value")

    def __repr__(self) -> str:
        return f"<Dataset for {self.target.name!r}: {len(self.rows)} × {len(self.columns)}>"

    @cached_property
    def rows(self) -> tuple[int, ...]:
        """The rows that take part."""
        rows = range(len(self.target.cells))
        if self.weights is None:
            return tuple(rows)
        return tuple(row for row in rows if self.weights.cells[row])

    @cached_property
    def attributes(self) -> tuple[Attribute, ...]:
        return tuple(column.attribute for column in self.columns)

    @cached_property
    def cells(self) -> Mapping[str, tuple[Cell, ...]]:
        """The values of each attribute, by its name."""
        return {column.name: column.cells for column in self.columns}

    @cached_property
    def weight(self) -> Fraction:
        """The weight of all the rows."""
        if self.weights is None:
            return Fraction(len(self.rows))
        return sum(map(exact, self.weights.numbers), ZERO)

    def row(self, row: int) -> Row:
        """The attribute values of one row."""
        return {name: cells[row] for name, cells in self.cells.items()}

    def example(self, row: int, fraction: Fraction = ONE) -> Example:
        """The target and the weight of a row, or of a fraction of it."""
        weight = number(self.weights.cells[row]) * fraction if self.weights else fraction
        target = self.target.cells[row]
        return Example(row, target if isinstance(target, str) else number(target), weight, fraction)

    def take(self, rows: Iterable[int]) -> Dataset:
        """The data set of these rows, with the same attributes and categories."""
        chosen = tuple(rows)

        def cut(column: Column) -> Column:
            return Column(column.attribute, [column.cells[row] for row in chosen])

        weights = self.weights and cut(self.weights)
        return Dataset(map(cut, self.columns), cut(self.target), weights)

    def with_classes(self) -> Dataset:
        """The data set with its target read as classes: whole numbers become their labels."""
        if isinstance(self.target.attribute, Categorical):
            return self
        numbers = sorted(set(self.target.numbers))
        if fractional := [n for n in numbers if n != int(n)]:
            raise InputError(
                f"the target {self.target.name!r} holds {fractional[0]}, which is no class: "
                "use the rules cart-regression to predict a number, or make the column categorical"
            )
        labels: dict[Cell, str] = {n: str(exact(n)) for n in numbers}
        classes = Categorical(self.target.name, labels.values())
        return evolve(self, target=Column(classes, map(labels.get, self.target.cells)))
