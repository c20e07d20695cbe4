"""The weakest-link path: every tree that cost-complexity pruning gives, as α rises from 0."""

from bisect import insort
from collections.abc import Sequence
from functools import partial
from itertools import groupby

from attrs import field, frozen

from treelaws.core.exact import ZERO, Exact, total
from treelaws.core.pruning.cost_complexity import leaf_risk
from treelaws.core.tree import Branch, Leaf, Node, Tree, fold, leaves


@frozen
class Link:
    """Branches that are cut together, the risk that they save, and the leaves that they add."""

    branches: tuple[Branch, ...]
    saved: Exact
    added: int

    @property
    def alpha(self) -> Exact:
        r"""The rent at which the leaves stop paying: :math:`(R(t) - R(T_t)) / (|T_t| - 1)`."""
        return self.saved / self.added


@frozen
class Step:
    """From this α to the next, the smallest optimal subtree has these leaves and this risk."""

    alpha: Exact
    leaves: int
    risk: Exact
    cut: tuple[Branch, ...] = field(repr=False, eq=False)


def weakest_links(tree: Tree, risk: str) -> list[Step]:
    """The path from α = 0 to the root alone. It agrees with the fold: :ref:`law-path-agrees`."""
    risk_of = partial(leaf_risk, risk=risk, rules=tree.rules, whole=tree.root.summary.weight)

    def links_below(node: Node, children: Sequence[list[Link]]) -> list[Link]:
        """The subtree's links, weakest first. A node takes with it any that would outlast it."""
        if isinstance(node, Leaf):
            return []
        *fewer, links = sorted(children, key=len)
        for link in (link for others in fewer for link in others):
            insort(links, link, key=lambda link: link.alpha)
        saved = risk_of(node.summary) - total(risk_of(child.summary) for child in node.children)
        own = Link((node,), saved, len(node.children) - 1)
        while links and links[-1].alpha >= own.alpha:
            last = links.pop()
            own = Link(own.branches + last.branches, own.saved + last.saved, own.added + last.added)
        links.append(own)
        return links

    full = leaves(tree.root)
    path = [Step(ZERO, len(full), total(risk_of(leaf.summary) for leaf in full), ())]
    for alpha, tied in groupby(fold(tree.root, links_below), lambda link: link.alpha):
        before, links = path.pop() if alpha == 0 else path[-1], list(tied)
        added = sum(link.added for link in links)
        cut = tuple(branch for link in links for branch in link.branches)
        path.append(Step(alpha, before.leaves - added, before.risk + alpha * added, cut))
    return path
