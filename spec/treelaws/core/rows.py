"""The rows at a node: all that the algorithm may ask of the data."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, Protocol

from attrs import evolve, frozen

from treelaws.core.candidates import Grouping, candidates
from treelaws.core.dataset import Attribute, Categorical, Dataset, Example
from treelaws.core.errors import InputError, require
from treelaws.core.exact import ZERO
from treelaws.core.rules import Rules
from treelaws.core.splits import Split, Test, arity, branch
from treelaws.core.summary import Summary, Tally
from treelaws.core.sweep import Group


@frozen
class Sample:
    """Some examples of a data set."""

    data: Dataset
    examples: tuple[Example, ...]

    @staticmethod
    def of(data: Dataset) -> Sample:
        return Sample(data, tuple(map(data.example, data.rows)))

    @property
    def weight(self) -> Fraction:
        return sum((example.weight for example in self.examples), ZERO)

    def divide(self, test: Test, shares: Sequence[Fraction] = ()) -> tuple[Sample, ...]:
        """The examples of each branch, and last those that no branch takes.

        Given shares, an example with a missing value goes down every branch by its share.
        """
        cells = self.data.cells[test.attribute]
        parts: list[list[Example]] = [[] for _ in range(arity(test) + 1)]
        for example in self.examples:
            if (taken := branch(test, cells[example.row])) is not None:
                parts[taken].append(example)
            elif shares and cells[example.row] is None:
                for part, share in zip(parts, shares, strict=False):
                    part += [example.part(share)] if share else []
            else:
                parts[-1].append(example)
        return tuple(Sample(self.data, tuple(part)) for part in parts)


def shares_of(weights: Sequence[Fraction]) -> tuple[Fraction, ...]:
    """Each branch's share of the weight, or equal shares if there is none."""
    whole = sum(weights, ZERO)
    return tuple(weight / whole if whole else Fraction(1, len(weights)) for weight in weights)


class Rows(Protocol):
    """The interface. :class:`PlainRows` defines what each answer is."""

    @property
    def data(self) -> Dataset: ...
    @property
    def sample(self) -> Sample: ...
    @property
    def summary(self) -> Summary: ...
    def values(self, attribute: str) -> set[Any]: ...
    def grouping(self, attribute: Attribute) -> Grouping: ...
    def candidates(self, rules: Rules, attributes: Sequence[Attribute]) -> Iterable[Split]: ...
    def partition(self, test: Test) -> Sequence[Rows]: ...


@frozen
class PlainRows:
    """The rows at a node, with nothing done for speed."""

    sample: Sample
    rules: Rules

    @property
    def data(self) -> Dataset:
        return self.sample.data

    @cached_property
    def summary(self) -> Summary:
        return self.summarise(self.sample.examples)

    def summarise(self, examples: Sequence[Example]) -> Summary:
        return self.rules.measure.summary.over(examples, self.data.target.attribute)

    def values(self, attribute: str) -> set[Any]:
        """The attribute's values here, with ``None`` if one is missing."""
        cells = self.data.cells[attribute]
        return {cells[example.row] for example in self.sample.examples}

    def grouping(self, attribute: Attribute) -> Grouping:
        """The rows by their value of the attribute."""
        cells, members = self.data.cells[attribute.name], defaultdict(list)
        for example in self.sample.examples:
            members[cells[example.row]].append(example)
        found = {v: Group(v, self.summarise(examples), examples) for v, examples in members.items()}
        missing = found.pop(None, None)
        order = attribute.values if isinstance(attribute, Categorical) else sorted(found)
        groups = tuple(found[value] for value in order if value in found)
        return Grouping(attribute, groups, missing, self.summarise(()))

    def candidates(self, rules: Rules, attributes: Sequence[Attribute]) -> Iterable[Split]:
        """Every candidate. Another implementation may leave out any that cannot be chosen."""
        return (split for a in attributes for split in candidates(self.grouping(a), rules))

    def partition(self, test: Test) -> Sequence[PlainRows]:
        """The rows of each branch. No weight is lost, by :ref:`law-weight-conserved`."""
        *parts, untaken = self.sample.divide(test)
        if untaken.examples and self.rules.missing == "fractional":
            *parts, _ = self.sample.divide(test, shares_of([part.weight for part in parts]))
        return [evolve(self, sample=part) for part in parts]


def prepared(data: Dataset, rules: Rules) -> Dataset:
    """The data set with the kind of target that the criterion needs, if the rules accept it."""
    for name in (name for order in rules.order for name in (*order.attributes, *dict(order.where))):
        require(name in data.cells, f"the order of tests names {name!r}, which is no attribute")
    for column in data.columns if rules.missing == "refuse" else ():
        if any(column.cells[row] is None for row in data.rows):
            raise InputError(
                f"{column.name!r} has missing values, which these rules refuse: "
                "use the rules c45 or cart, or set missing to fractional or each-side"
            )
    if rules.measure.summary is Tally:
        return data.with_classes()
    require(
        not isinstance(data.target.attribute, Categorical),
        f"{rules.criterion} needs a numeric target, but {data.target.name!r} holds categories",
    )
    return data
