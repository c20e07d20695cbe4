"""Reduced-error pruning: keep a subtree only if it does better on rows that it never saw."""

from attrs import frozen

from treelaws.core.exact import Exact
from treelaws.core.place import Place
from treelaws.core.pruning.fold import Method
from treelaws.core.rows import Rows
from treelaws.core.rules import Rules
from treelaws.core.tree import Leaf


@frozen
class ReducedError(Method):
    """Prune to the smallest subtree of least validation error: :ref:`law-reduced-error`."""

    validates = True

    def cost(self, leaf: Leaf, rows: Rows, rules: Rules, place: Place) -> Exact:
        return place.loss(leaf.summary, leaf.answer)
