"""Growing: decide, divide, and do the same in each branch."""

from collections.abc import Iterator, Sequence

from toolz import first

from treelaws.core.decision import decide
from treelaws.core.site import Site
from treelaws.core.splits import Split
from treelaws.core.tree import Branch, Head, Leaf, Node, assemble
from treelaws.exact.recursion import Recursion, alternatives


def grow(site: Site) -> Recursion[Node]:
    """The first right tree, which is one that the rules allow. It is finite (law: termination).

    Read ``yield`` as "make these recursive calls". ``run`` makes them, to any depth.

    >>> from treelaws import ID3, from_arrays
    >>> from treelaws.core.decision import root_site
    >>> from treelaws.exact.recursion import run
    >>> tree = run(grow(root_site(from_arrays([["sun"], ["rain"]], ["go", "stay"]), ID3)))
    >>> tree.test.values, [leaf.answer for leaf in tree.children]
    (('rain', 'sun'), ['stay', 'go'])
    """
    match first(decide(site).outcomes):
        case Split(test):
            children = yield map(grow, site.below(test))
            return Branch(site.summary, test, children)
        case stop:
            return Leaf(site.summary, site.answer, stop)


def all_trees(site: Site) -> Iterator[Node]:
    """Every right tree, one at a time: each way to settle the root, with each way below it."""
    return map(assemble, alternatives(ways_to_settle, site))


def ways_to_settle(site: Site) -> Iterator[tuple[Head, Sequence[Site]]]:
    """Each right node, with the sites below it.

    Tied splits may each be vetoed. Only the first stop is taken, so that no tree comes twice.
    """
    outcomes = decide(site).outcomes
    stop = next((outcome for outcome in outcomes if not isinstance(outcome, Split)), None)
    for outcome in outcomes:
        if isinstance(outcome, Split):
            yield (site.summary, outcome.test), site.below(outcome.test)
        elif outcome is stop:
            for answer in site.own_or_parent.answers:
                yield Leaf(site.summary, answer, stop), []
