"""Tests, and where they send a row. Training, validation and prediction all route rows here."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Literal, TypeAlias, assert_never

from attrs import frozen

from treelaws.core.dataset import Cell, Row, number
from treelaws.exact.numbers import ONE


@frozen
class Threshold:
    """Branch 0 takes values up to the threshold (or below it, if strict), and 1 the rest."""

    attribute: str
    threshold: Fraction
    missing: int | None = None
    strict: bool = False


@frozen
class Subset:
    """Branch 0 takes these categories, and 1 every other."""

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
    """Branch 0 takes any value, and 1 a missing one."""

    attribute: str

    @property
    def missing(self) -> int:
        return 1


Test: TypeAlias = Threshold | Subset | Multiway | Presence
"""A question about one attribute. Its ``missing`` is the branch for a missing value, if any."""

Condition: TypeAlias = tuple[Test, int]
"""A test, and the number of one of its branches."""

Missing: TypeAlias = Literal["each-side", "fractional", "refuse"]
"""The ways to treat a missing value: try it on each side of a test, share its row among all the
branches, or refuse the table before it reaches ``core``."""


def arity(test: Test) -> int:
    """The number of branches."""
    return len(test.values) if isinstance(test, Multiway) else 2


def branch(test: Test, value: Cell) -> int | None:
    """The branch that takes this value, if one does.

    >>> branch(Threshold("x", Fraction(1, 10)), 0.1)
    0
    """
    if value is None:
        return test.missing
    match test:
        case Threshold(threshold=threshold, strict=True):
            return 0 if number(value) < threshold else 1
        case Threshold(threshold=threshold):
            return 0 if number(value) <= threshold else 1
        case Subset(values=values):
            return 0 if value in values else 1
        case Multiway(values=values):
            return values.index(value) if value in values else None
        case Presence():
            return 0
        case _:
            assert_never(test)


def route(
    test: Test, row: Row, missing: Missing, weights: Sequence[Fraction]
) -> Mapping[int, Fraction]:
    """The share of the row that goes down each branch. There may be no branch that takes it.

    A fractional row is shared in proportion to the ``weights`` of the branches' training rows.

    >>> route(Subset("x", ("a",)), {"x": None}, "fractional", [Fraction(3), Fraction(1)])
    {0: Fraction(3, 4), 1: Fraction(1, 4)}
    """
    value = row[test.attribute]
    if (taken := branch(test, value)) is not None:
        return {taken: ONE}
    if value is not None or missing != "fractional":
        return {}
    if not any(weights):
        weights = [ONE] * arity(test)
    return {k: weight / sum(weights) for k, weight in enumerate(weights) if weight}
