"""Best-first growth: under a limit on leaves, the leaf that gains most is split next."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import TypeAlias

from attrs import frozen
from toolz import concat, groupby, unique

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
    """A leaf of the growing tree, with the outcomes that it may take."""

    site: Site
    outcomes: Sequence[Outcome]


Turn: TypeAlias = tuple[Bud, Split, Sequence[Bud]]
"""A leaf, the split that it was given, and the leaves that took its place."""

Plan: TypeAlias = tuple[Bud, Sequence[Turn]]
"""The root, and the turns that grow a tree from it."""


def worth(site: Site, split: Split) -> Exact:
    """What a split takes from the impurity of the whole tree: its gain times its node's weight."""
    return split.gain * site.summary.weight


def buds_at(site: Site, outcomes: Iterable[Outcome]) -> list[Bud]:
    """A bud for each gain among a leaf's right outcomes, and one for any stops.

    Splits that tie in gain ratio may differ in gain. A leaf settles such a tie before it competes.
    """
    alike = groupby(lambda own: own.gain if isinstance(own, Split) else None, outcomes)
    return [Bud(site, own) for own in alike.values()]


def has_room(buds: Sequence[Bud], split: Split, limit: int) -> bool:
    """Whether a tree with these leaves stays within its limit when one of them is split so."""
    return len(buds) + arity(split.test) - 1 <= limit


def next_splits(buds: Sequence[Bud], limit: int) -> list[tuple[Bud, Split]]:
    """The splits of greatest worth, if they leave the tree within its limit."""
    offers = [(bud, own) for bud in buds for own in bud.outcomes if isinstance(own, Split)]
    best = maxima(offers, lambda offer: worth(offer[0].site, offer[1]))
    return [(bud, split) for bud, split in best if has_room(buds, split, limit)]


def plans(site: Site, limit: int) -> Iterator[Plan]:
    """Every order in which the leaves may take their turns. In the first, ties go to the left."""

    def buds_of(here: Site) -> list[Bud]:
        return buds_at(here, decide(here).outcomes)

    def ways(buds: Sequence[Bud]) -> Iterator[tuple[Turn | None, list[Sequence[Bud]]]]:
        if not (chosen := next_splits(buds, limit)):
            yield None, []
        for leaf, split in chosen:
            at = buds.index(leaf)
            for below in product(*map(buds_of, leaf.site.below(split.test))):
                yield (leaf, split, below), [[*buds[:at], *below, *buds[at + 1 :]]]

    for root in buds_of(site):
        start: Sequence[Bud] = [root]
        for turns in alternatives(ways, start):
            yield root, list(filter(None, turns))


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
