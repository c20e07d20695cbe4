"""Information, in bits: how much there is to learn, and how much one thing tells of another."""

from collections.abc import Sequence
from fractions import Fraction

from treelaws.core.exact import ZERO, Exact, Logs, log2, total

Joint = Sequence[Sequence[Fraction]]
"""The weight of each pair of outcomes: a row for each value of X, a column for each of Y."""


def self_information(chance: Fraction) -> Logs:
    r"""What is learnt when an outcome of this chance occurs.

    .. math:: I(p) = -\log_2 p

    >>> float(self_information(Fraction(1, 4)))
    2.0
    """
    return log2(1 / chance)


def information(weights: Sequence[Fraction]) -> Exact:
    r"""The entropy of outcomes with these weights: their expected self-information.

    .. math:: H = \sum_k p_k I(p_k)

    Between 0 and :math:`\log_2 K`, by :ref:`law-entropy-bound`.

    >>> float(information([Fraction(1), Fraction(1), Fraction(2)]))
    1.5
    """
    whole = sum(weights, ZERO)
    chances = (weight / whole for weight in weights if weight)
    return total(p * self_information(p) for p in chances)


def conditional_entropy(joint: Joint) -> Exact:
    r"""What is left to learn of Y once X is known.

    .. math:: H(Y \mid X) = \sum_x p(x) H(Y \mid X = x)
    """
    whole = sum((sum(row) for row in joint), ZERO)
    return total(sum(row, ZERO) / whole * information(row) for row in joint)


def mutual_information(joint: Joint) -> Exact:
    r"""What X tells of Y, and by :ref:`law-information-symmetric` what Y tells of X.

    .. math:: I(X; Y) = H(Y) - H(Y \mid X)
    """
    marginal = [sum(column, ZERO) for column in zip(*joint, strict=True)]
    return information(marginal) - conditional_entropy(joint)
