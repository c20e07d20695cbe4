"""Cost-complexity pruning: every leaf must pay a rent of α."""

from fractions import Fraction

from attrs import field, frozen

from treelaws.core.exact import ZERO, Exact, Logs, Number, exact
from treelaws.core.place import Place
from treelaws.core.pruning.fold import Method
from treelaws.core.rows import Rows
from treelaws.core.rules import Rules, not_negative, one_of
from treelaws.core.summary import Summary
from treelaws.core.tree import Leaf

RISKS = ("error", "impurity")


def leaf_risk(summary: Summary, risk: str, rules: Rules, whole: Fraction) -> Exact:
    """A leaf's error, or its weight times its impurity, as a share of the whole weight."""
    if risk == "error":
        return summary.error / whole
    return summary.weight / whole * rules.measure.impurity(summary) if summary.weight else ZERO


def _alpha(alpha: Number | Logs) -> Exact:
    return alpha if isinstance(alpha, Logs) else exact(alpha)


@frozen
class CostComplexity(Method):
    r"""Prune to the smallest subtree of least cost, by :ref:`law-smallest-minimiser`.

    .. math:: C_\alpha(T) = R(T) + \alpha \, |T|
    """

    alpha: Exact = field(converter=_alpha, validator=not_negative)
    risk: str = one_of(*RISKS)

    def cost(self, leaf: Leaf, rows: Rows, rules: Rules, place: Place) -> Exact:
        return leaf_risk(leaf.summary, self.risk, rules, rows.data.weight) + self.alpha
