"""Best-first growth: under a limit on leaves, the leaf that gains most is split next."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from attrs import frozen
from toolz import concat, unique

from treelaws.core.decision import Outcome, decide
from treelaws.core.routing import arity
from treelaws.core.site import Site
from treelaws.core.splits import Split
from treelaws.core.stops import TooManyLeaves
from treelaws.core.tree import Head, Leaf, Node, assemble
from treelaws.exact.logs import Exact, maxima
from treelaws.exact.recursion import alternatives


@frozen(eq=False)
class Bud:
    """A leaf of the growing tree, with the right outcomes there."""

    site: Site
    outcomes: Sequence[Outcome]


Turn: TypeAlias = tuple[Bud, Split, Sequence[Bud]]
"""A leaf, the split that it was given, and the leaves that took its place."""

Plan: TypeAlias = tuple[Bud, Sequence[Turn]]
"""The root, and the turns that grow a tree from it."""


def worth(site: Site, split: Split) -> Exact:
    """What a split takes from the impurity of the whole tree: its gain times its node's weight."""
    return split.gain * site.summary.weight


def next_splits(buds: Sequence[Bud], limit: int) -> list[tuple[Bud, Split]]:
    """The splits of greatest worth, if they leave the tree within its limit."""
    offers = [(bud, own) for bud in buds for own in bud.outcomes if isinstance(own, Split)]
    best = maxima(offers, lambda offer: worth(offer[0].site, offer[1]))
    return [(bud, split) for bud, split in best if len(buds) + arity(split.test) - 1 <= limit]


def plans(site: Site, limit: int) -> Iterator[Plan]:
    """Every order in which the leaves may take their turns. In the first, ties go to the left."""

    def bud(here: Site) -> Bud:
        return Bud(here, decide(here).outcomes)

    def ways(buds: Sequence[Bud]) -> Iterator[tuple[Turn | None, list[Sequence[Bud]]]]:
        if not (chosen := next_splits(buds, limit)):
            yield None, []
        for leaf, split in chosen:
            below, at = list(map(bud, leaf.site.below(split.test))), buds.index(leaf)
            yield (leaf, split, below), [[*buds[:at], *below, *buds[at + 1 :]]]

    root = bud(site)
    start: Sequence[Bud] = [root]
    return ((root, list(filter(None, turns))) for turns in alternatives(ways, start))


def trees_of(plan: Plan) -> Iterator[Node]:
    """The planned tree, with each way to give its leaves their answers."""
    root, turns = plan
    taken = {bud: (split, below) for bud, split, below in turns}

    def ways(bud: Bud) -> Iterator[tuple[Head, Sequence[Bud]]]:
        site = bud.site
        if bud in taken:
            split, below = taken[bud]
            yield (site.summary, split.test), below
            return
        own = (outcome for outcome in bud.outcomes if not isinstance(outcome, Split))
        stop = next(own, TooManyLeaves(site.rules.max_leaves))
        yield from ((Leaf(site.summary, answer, stop), []) for answer in site.own_or_parent.answers)

    return map(assemble, alternatives(ways, root))


def best_first_trees(site: Site, limit: int) -> Iterator[Node]:
    """Every right tree with at most so many leaves (law: best-first)."""
    return unique(concat(map(trees_of, plans(site, limit))))
