"""Impurity: how mixed a node's targets are, and how much a partition unmixes them."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from types import MappingProxyType
from typing import Any

from attrs import frozen

from treelaws.core.exact import ONE, Exact, total
from treelaws.core.information import information
from treelaws.core.summary import Medians, Moments, Summary, Tally

Impurity = Callable[[Any], Exact]
"""A concave function of a non-empty node's summary that is zero when the node is pure."""


def entropy(tally: Tally) -> Exact:
    r"""The information in learning the class of a row.

    .. math:: H = -\sum_k p_k \log_2 p_k

    >>> round(float(entropy(Tally.of(yes=9, no=5))), 6)
    0.940286
    """
    return information(tally.counts)


def gini(tally: Tally) -> Fraction:
    r"""How often two rows, drawn independently, have different classes.

    .. math:: G = 1 - \sum_k p_k^2

    At most :math:`1 - 1/K`, by :ref:`law-gini-bound`.

    >>> gini(Tally.of(yes=9, no=5))
    Fraction(45, 98)
    """
    return ONE - sum(p * p for p in tally.shares)


def misclassification(tally: Tally) -> Fraction:
    r"""How often the majority class is wrong.

    .. math:: E = 1 - \max_k p_k

    >>> misclassification(Tally.of(yes=9, no=5))
    Fraction(5, 14)
    """
    return 1 - max(tally.shares)


def squared_error(moments: Moments) -> Fraction:
    r"""The variance of the target.

    .. math:: V = \frac{1}{W} \sum_i w_i (y_i - \bar y)^2
    """
    return moments.error / moments.weight


def absolute_error(medians: Medians) -> Fraction:
    r"""The mean distance of the target from its median.

    .. math:: A = \frac{1}{W} \sum_i w_i |y_i - m|
    """
    return medians.error / medians.weight


def decrease(impurity: Impurity, whole: Summary, parts: Iterable[Summary]) -> Exact:
    r"""How much purer the parts are, on average, than the whole. For entropy, the gain.

    .. math:: \Delta = I(S) - \sum_b \frac{W_b}{W} I(S_b)

    Never negative, by :ref:`law-decrease-non-negative`.

    >>> decrease(gini, Tally.of(p=3, q=1), [Tally.of(p=2, q=0), Tally.of(p=1, q=1)])
    Fraction(1, 8)
    """
    after = total(part.weight / whole.weight * impurity(part) for part in parts if part.weight)
    return impurity(whole) - after


@frozen
class Criterion:
    """An impurity, the summary that it reads, and whether splits compete by gain ratio."""

    summary: type[Summary]
    impurity: Impurity
    by_ratio: bool = False


CRITERIA: Mapping[str, Criterion] = MappingProxyType(
    {
        "entropy": Criterion(Tally, entropy),
        "gain-ratio": Criterion(Tally, entropy, by_ratio=True),
        "gini": Criterion(Tally, gini),
        "misclassification": Criterion(Tally, misclassification),
        "squared-error": Criterion(Moments, squared_error),
        "absolute-error": Criterion(Medians, absolute_error),
    }
)
