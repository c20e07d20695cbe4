"""Tests, which send a row down a branch, and splits, which are tests with their scores."""

from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias, assert_never

from attrs import frozen

from treelaws.core.exact import ZERO, Exact, Ratio, Score, exact
from treelaws.core.impurity import Criterion, decrease
from treelaws.core.information import information
from treelaws.core.summary import Summary


@frozen
class Threshold:
    """Up to the threshold (or below it, if strict), and then the rest."""

    attribute: str
    threshold: Fraction
    missing: int | None = None
    strict: bool = False


@frozen
class Subset:
    """These categories, and then every other."""

    attribute: str
    values: tuple[str, ...]
    missing: int | None = None


@frozen
class Multiway:
    """A branch for each of these categories."""

    attribute: str
    values: tuple[str, ...]
    missing: int | None = None


@frozen
class Presence:
    """Any value, and then a missing one."""

    attribute: str

    @property
    def missing(self) -> int:
        return 1


Test: TypeAlias = Threshold | Subset | Multiway | Presence
"""A question about one attribute. Its ``missing`` is the branch for a missing value, if any."""


def arity(test: Test) -> int:
    """The number of branches."""
    return len(test.values) if isinstance(test, Multiway) else 2


def branch(test: Test, cell: Any) -> int | None:
    """The branch that takes this value, if one does.

    >>> branch(Threshold("x", Fraction(1, 10)), 0.1)
    0
    """
    if cell is None:
        return test.missing
    match test:
        case Threshold(threshold=threshold, strict=strict):
            return int(exact(cell) >= threshold if strict else exact(cell) > threshold)
        case Subset(values=values):
            return int(cell not in values)
        case Multiway(values=values):
            return values.index(cell) if cell in values else None
        case Presence():
            return 0
        case _:
            assert_never(test)


@frozen
class Split:
    """A test at a node, with a summary of the rows that each branch takes.

    The branches divide ``known``. Rows that C4.5 will share among them all are ``unknown``.
    A threshold's ``gap`` is the pair of neighbouring values that it parts.
    """

    test: Test
    criterion: Criterion
    known: Summary
    branches: tuple[Summary, ...]
    unknown: Summary | None = None
    gap: tuple[Any, Any] | None = None
    penalty: Exact = ZERO

    @cached_property
    def gain(self) -> Exact:
        r"""The decrease in impurity. Rows whose value is unknown contribute nothing to it.

        .. math:: \text{gain} = \frac{W_\text{known}}{W} \Delta_\text{known} - \text{penalty}
        """
        gain = decrease(self.criterion.impurity, self.known, self.branches)
        if self.unknown:
            gain *= self.known.weight / (self.known.weight + self.unknown.weight)
        return gain - self.penalty if self.penalty else gain

    @cached_property
    def split_information(self) -> Exact:
        """The information in learning a row's branch, with unknown as one more outcome."""
        return information([part.weight for part in (*self.branches, self.unknown) if part])

    @property
    def score(self) -> Score:
        """The gain, or the gain ratio, which lies in [0, 1] by :ref:`law-gain-ratio-bound`."""
        return Ratio(self.gain, self.split_information) if self.criterion.by_ratio else self.gain

    def child_rows(self, part: Summary) -> Fraction:
        """The rows that a branch's child will hold, with its share of the unknown ones."""
        if self.unknown is None:
            return part.rows
        return part.rows + self.unknown.rows * part.weight / self.known.weight
