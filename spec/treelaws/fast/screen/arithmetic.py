"""Arrays of exact whole numbers, which are Python's own wherever they could overflow."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]


def ratio_of(cell: Any) -> tuple[int, int]:
    """The numerator and denominator of the number that a cell means. A missing one is zero."""
    return (Decimal(repr(cell)) if type(cell) is float else cell or 0).as_integer_ratio()


def over_common_denominator(cells: Iterable[Any]) -> tuple[Array, int]:
    """The numerators, and their denominator."""
    ratios = list(map(ratio_of, cells))
    common = math.lcm(*(denominators := {q for _, q in ratios}))
    factors = {q: common // q for q in denominators}
    return np.array([p * factors[q] for p, q in ratios], object), common


def codes(cells: Sequence[Any], values: Sequence[Any]) -> Array:
    """Each cell's position among the values. A missing one comes after them all."""
    position = {value: k for k, value in enumerate([*values, None])}
    kind = np.min_scalar_type(len(values))
    return np.fromiter(map(position.__getitem__, cells), kind, len(cells))


def summed(amounts: Array | None, groups: Array, count: int) -> Array:
    """The total in each of so many groups. Without amounts, each entry counts 1.

    >>> summed(np.array([1, 2, 3]), np.array([2, 0, 2]), 3).tolist()
    [2, 0, 4]
    """
    if amounts is None:
        return np.bincount(groups, minlength=count)
    totals = np.zeros(count, amounts.dtype)
    np.add.at(totals, groups, amounts)
    return totals
