"""Importance: how much of the impurity each attribute took away."""

from collections.abc import Mapping

from treelaws.core.prune import risk
from treelaws.core.routing import surrogates_of
from treelaws.core.tree import Node, Tree
from treelaws.core.weakest_link import branches
from treelaws.exact.logs import Exact, total
from treelaws.exact.numbers import ZERO


def importances(tree: Tree, with_surrogates: bool) -> Mapping[str, Exact]:
    """For each attribute, the sum of the falls in impurity at its tests (law: importances-sum).

    A fall is counted by its node's share of the weight. A surrogate earns that times its credit.
    """
    earned: dict[str, Exact] = {attribute.name: ZERO for attribute in tree.attributes}

    def impurity(node: Node) -> Exact:
        return risk(node.summary, "impurity", tree.rules, tree.root.summary.weight)

    for node in branches(tree.root):
        fall = impurity(node) - total(map(impurity, node.children))
        earned[node.test.attribute] += fall
        for surrogate in surrogates_of(node.test) if with_surrogates else ():
            earned[surrogate.test.attribute] += fall * surrogate.credit
    return earned
