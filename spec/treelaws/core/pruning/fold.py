"""The pruning fold: prune the children, then let a method choose what becomes of their parent."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from attrs import evolve, frozen

from treelaws.core.exact import Exact, total
from treelaws.core.grow import descend, leaf
from treelaws.core.place import Place
from treelaws.core.recursion import Recursion
from treelaws.core.rows import Rows
from treelaws.core.rules import Rules
from treelaws.core.stopping import Stop
from treelaws.core.tree import Branch, Leaf, Node


@frozen
class Priced:
    """A subtree and what it costs."""

    node: Node
    cost: Exact


class Method(ABC):
    """A way to prune: the cost of a leaf, and the choice between a leaf and a subtree."""

    validates: ClassVar[bool] = False
    """Whether costs are losses on a validation table."""

    @abstractmethod
    def cost(self, leaf: Leaf, rows: Rows, rules: Rules, place: Place) -> Exact:
        """The cost of a leaf here. A subtree costs the sum over its leaves."""

    def choose(
        self, cut: Priced, kept: Priced, rows: Rows, rules: Rules, place: Place
    ) -> Priced | Node:
        """The leaf, unless the subtree costs strictly less. So a tie goes to the smaller tree.

        A method may instead name another subtree, to be pruned in the place of both.
        """
        return kept if kept.cost < cut.cost else cut


def prune(node: Node, method: Method, rows: Rows, rules: Rules, place: Place) -> Recursion[Priced]:
    """The pruned subtree, given the rows that reach it."""
    if isinstance(node, Leaf):
        return Priced(node, method.cost(node, rows, rules, place))
    sites = zip(node.children, descend(rows, node.test, rules, place), strict=True)
    children = yield (prune(child, method, part, rules, below) for child, (part, below) in sites)
    return (yield from settle(node, children, method, rows, rules, place))


def settle(
    node: Branch, children: Sequence[Priced], method: Method, rows: Rows, rules: Rules, place: Place
) -> Recursion[Priced]:
    """What becomes of a branch whose children are already pruned."""
    chosen = method.choose(*options(node, children, method, rows, rules, place), rows, rules, place)
    if not isinstance(chosen, Priced):
        (chosen,) = yield [prune(chosen, method, rows, rules, place)]
    return chosen


def options(
    node: Branch, children: Sequence[Priced], method: Method, rows: Rows, rules: Rules, place: Place
) -> tuple[Priced, Priced]:
    """The branch cut to a leaf, and the branch kept. Rows that no child takes are its own cost."""
    cut = leaf(node.summary, Stop.PRUNED, place)
    kept = evolve(node, children=tuple(child.node for child in children))
    cost = total(child.cost for child in children)
    if method.validates:
        parts = [child.summary for child in node.children]
        cost += place.below(node.test, node.summary, parts, rules)[-1].loss(node.summary)
    return Priced(cut, method.cost(cut, rows, rules, place)), Priced(kept, cost)
