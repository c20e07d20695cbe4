"""Pruning: a fold from the leaves up, which weighs each subtree against a leaf in its place.

A method is two things: the cost of a leaf, and a choice. ``treelaws.grow`` applies each of the
rules' methods in turn to the grown tree.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import TypeAlias, assert_never

from attrs import evolve, field, frozen

from treelaws.core.methods import Collapse, CostComplexity, ErrorBased, Method, ReducedError
from treelaws.core.pessimism import pessimistic_errors
from treelaws.core.routing import Condition, Test
from treelaws.core.rules import Rules
from treelaws.core.site import Site
from treelaws.core.stops import Pruned
from treelaws.core.summary import Summary, Tally
from treelaws.core.tree import Branch, Leaf, Node, leaves
from treelaws.exact.errors import require
from treelaws.exact.logs import Exact, total
from treelaws.exact.numbers import ZERO
from treelaws.exact.recursion import Trail, fold

Placed: TypeAlias = tuple[Node, Site]
"""A subtree, and the site of its root."""


@frozen(eq=False)
class Priced:
    """A subtree and its cost. ``working`` holds what pruning did to reach it, in order."""

    node: Node
    cost: Exact
    working: tuple[Priced | Options, ...] = field(default=(), repr=False)


@frozen(eq=False)
class Options:
    """What may stand at the end of a path: a leaf, the subtree, or its heaviest child."""

    path: Trail[Condition]
    cut: Priced
    kept: Priced
    raised: Priced | None


def prune(node: Node, site: Site, method: Method) -> Priced:
    """The pruned tree: one step at each node, children first."""
    top: Placed = node, site
    return fold(lambda placed, children: step(method, placed, children), placed_children, top)


def step(method: Method, placed: Placed, children: Sequence[Priced]) -> Priced:
    """What becomes of a node whose children are already pruned."""
    node, site = placed
    if isinstance(node, Leaf):
        return Priced(node, leaf_cost(method, node, site))
    options = options_at(site, node.test, children, method)
    chosen = choose(method, options, site.rules)
    if chosen is options.raised:
        chosen = prune(chosen.node, site, method)
    return Priced(chosen.node, chosen.cost, (*children, options, *chosen.working))


def leaf_cost(method: Method, leaf: Leaf, site: Site) -> Exact:
    """The cost of a leaf. A subtree costs the sum over its leaves."""
    summary = leaf.summary
    match method:
        case CostComplexity(alpha, kind):
            return risk(summary, kind, site.rules, site.data.weight) + alpha
        case ReducedError():
            return site.validation_loss(leaf.answer)
        case ErrorBased(confidence):
            require(isinstance(summary, Tally), "error-based pruning needs a class target")
            return pessimistic_errors(summary.weight, summary.error, confidence)
        case Collapse():
            return summary.error
        case _:
            assert_never(method)


def risk(summary: Summary, kind: str, rules: Rules, whole: Fraction) -> Exact:
    """A leaf's error, or its weight times its impurity, over the whole table's weight."""
    if kind == "error":
        return summary.error / whole
    return summary.weight / whole * rules.measure.impurity(summary) if summary.weight else ZERO


def choose(method: Method, options: Options, rules: Rules) -> Priced:
    """The cheapest option, where a tie goes to the smaller tree (law: smallest-minimiser).

    Under a method with a margin, the smaller tree also wins if it costs at most that much more.
    """
    cut, kept, raised = options.cut, options.kept, options.raised
    match method:
        case ReducedError() if rules.validation_ties == "keep":
            return cut if cut.cost < kept.cost else kept
        case CostComplexity() | ReducedError():
            return cut if cut.cost <= kept.cost else kept
        case ErrorBased(margin=margin):
            if all(cut.cost <= other.cost + margin for other in (kept, raised) if other):
                return cut
            return raised if raised and raised.cost <= kept.cost + margin else kept
        case Collapse(margin):
            # Even after a cut, the parent is passed the cost of the leaves as they were grown.
            return Priced(cut.node, kept.cost) if cut.cost <= kept.cost + margin else kept
        case _:
            assert_never(method)


def options_at(site: Site, test: Test, children: Sequence[Priced], method: Method) -> Options:
    """Price a leaf here, the test over its pruned children, and any child that may be raised."""
    subtree = Branch(site.summary, test, tuple(child.node for child in children))
    subtree_cost = total(child.cost for child in children)
    if method.validates:
        subtree_cost += site.unrouted_loss(test, site.answer)
    leaf = Leaf(site.summary, site.answer, None)
    cost = leaf_cost(method, leaf, site)
    cut = Priced(evolve(leaf, stop=Pruned(cost, subtree_cost)), cost)
    raising = isinstance(method, ErrorBased) and method.raising
    raised = raised_child(subtree, site, method) if raising else None
    return Options(site.path, cut, Priced(subtree, subtree_cost), raised)


def raised_child(subtree: Branch, site: Site, method: Method) -> Priced | None:
    """The heaviest child's subtree (the last, on a tie), refitted to all of the node's rows.

    A test that was grown on complete rows may have no branch for a missing value. A child that
    would lose a row in that way is not raised (law: weight-conserved).
    """

    def refit(placed: Placed, children: Sequence[Node]) -> Node:
        node, here = placed
        if isinstance(node, Leaf):
            return Leaf(here.summary, here.answer, Pruned())
        return Branch(here.summary, node.test, tuple(children))

    heaviest = max(reversed(subtree.children), key=lambda child: child.summary.weight)
    raised = fold(refit, placed_children, (heaviest, site))
    ends = leaves(raised)
    if sum(leaf.summary.weight for leaf in ends) < site.summary.weight:
        return None
    return Priced(raised, total(leaf_cost(method, leaf, site) for leaf in ends))


def placed_children(placed: Placed) -> Sequence[Placed]:
    """Each child, with the rows that the node's test sends to it."""
    node, site = placed
    if isinstance(node, Leaf):
        return []
    return list(zip(node.children, site.below(node.test), strict=True))
