"""The weakest-link path: every tree that cost-complexity pruning gives, as α rises from 0."""

from collections.abc import Sequence

from attrs import evolve, field, frozen

from treelaws.core.prune import risk
from treelaws.core.stops import Pruned
from treelaws.core.tree import Branch, Leaf, Node, Tree, children, leaves, nodes
from treelaws.exact.logs import Exact, total
from treelaws.exact.numbers import ZERO
from treelaws.exact.recursion import fold


@frozen
class Step:
    """From this α to the next, pruning gives a tree with these leaves and this risk."""

    alpha: Exact
    leaves: int
    risk: Exact
    cut: tuple[Branch, ...] = field(repr=False, eq=False)
    """The branches that become leaves at this α."""


def weakest_link_path(tree: Tree, kind: str) -> list[Step]:
    """Cut the weakest links again and again, until the root is a leaf (law: path-agrees).

    ``kind`` is the kind of risk R. The path begins at α = 0, where links that save nothing go.
    """

    def own_risk(node: Node) -> Exact:
        return risk(node.summary, kind, tree.rules, tree.root.summary.weight)

    def strength(node: Branch) -> Exact:
        """The α at which a leaf is as cheap: (R(node) − R(its leaves)) / (leaves − 1)."""
        below = leaves(node)
        return (own_risk(node) - total(map(own_risk, below))) / (len(below) - 1)

    path, root = [], tree.root
    alpha: Exact = ZERO
    while True:
        weakest = tuple(node for node in branches(root) if strength(node) == alpha)
        root = with_cuts(root, weakest)
        path.append(Step(alpha, len(leaves(root)), total(map(own_risk, leaves(root))), weakest))
        if isinstance(root, Leaf):
            return path
        alpha = min(map(strength, branches(root)))


def branches(root: Node) -> list[Branch]:
    """The nodes that have a test."""
    return [node for node in nodes(root) if isinstance(node, Branch)]


def with_cuts(root: Node, cuts: Sequence[Branch]) -> Node:
    """The tree with a leaf in the place of each of these branches."""
    chosen = set(map(id, cuts))

    def rebuild(node: Node, below: Sequence[Node]) -> Node:
        if id(node) in chosen:
            return Leaf(node.summary, node.summary.answers[0], Pruned())
        return evolve(node, children=tuple(below)) if isinstance(node, Branch) else node

    return fold(rebuild, children, root)
