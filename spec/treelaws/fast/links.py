"""The weakest-link path in one pass over the tree (law: links-agree). It holds for all rules."""

from bisect import insort
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import groupby

from attrs import frozen

from treelaws.core.prune import risk
from treelaws.core.tree import Branch, Leaf, Node, Tree, children, leaves
from treelaws.core.weakest_link import Step
from treelaws.exact.logs import Exact, total
from treelaws.exact.numbers import ZERO
from treelaws.exact.recursion import fold


@frozen
class Link:
    """Branches that are cut together, the risk that they save, and the leaves that they add."""

    branches: tuple[Branch, ...]
    saved: Exact
    added: int

    @cached_property
    def alpha(self) -> Exact:
        """The price at which the added leaves cost just as much as they save."""
        return self.saved / self.added


def merged_link_path(tree: Tree, kind: str) -> list[Step]:
    """What ``weakest_link_path`` gives."""
    risk_of = partial(risk, kind=kind, rules=tree.rules, whole=tree.root.summary.weight)

    def links_below(node: Node, below: Sequence[list[Link]]) -> list[Link]:
        """The subtree's links, weakest first. A node takes with it any that would outlast it."""
        if isinstance(node, Leaf):
            return []
        *fewer, links = sorted(below, key=len)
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
    for alpha, tied in groupby(fold(links_below, children, tree.root), lambda link: link.alpha):
        before, links = path.pop() if alpha == 0 else path[-1], list(tied)
        added = sum(link.added for link in links)
        cut = tuple(branch for link in links for branch in link.branches)
        path.append(Step(alpha, before.leaves - added, before.risk + alpha * added, cut))
    return path
