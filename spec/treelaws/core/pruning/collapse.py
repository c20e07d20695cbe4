"""Collapsing: undo splits that leave the training error as it was."""

from fractions import Fraction

from attrs import field, frozen

from treelaws.core.exact import ZERO, Exact, exact
from treelaws.core.place import Place
from treelaws.core.pruning.fold import Method, Priced
from treelaws.core.rows import Rows
from treelaws.core.rules import Rules, not_negative
from treelaws.core.tree import Leaf


@frozen
class Collapse(Method):
    """Cut each subtree whose leaves, as grown, save no more than ``margin`` of training error."""

    margin: Fraction = field(default=ZERO, converter=exact, validator=not_negative)

    def cost(self, leaf: Leaf, rows: Rows, rules: Rules, place: Place) -> Exact:
        return leaf.summary.error

    def choose(self, cut: Priced, kept: Priced, rows: Rows, rules: Rules, place: Place) -> Priced:
        # The cost of the leaves as grown is passed up, so this equals collapsing from the top.
        return kept if kept.cost + self.margin < cut.cost else Priced(cut.node, kept.cost)
