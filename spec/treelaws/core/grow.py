"""Growing: take the first right choice at each node, or follow every one of them."""

from collections.abc import Iterator

from treelaws.core.decision import decide
from treelaws.core.place import Place
from treelaws.core.recursion import Recursion
from treelaws.core.rows import Rows
from treelaws.core.rules import Rules
from treelaws.core.splits import Split, Test
from treelaws.core.stopping import Stop
from treelaws.core.summary import Summary
from treelaws.core.tree import Branch, Head, Leaf, Node, assemble

Site = tuple[Rows, Place]
"""A node still to be grown."""


def grow(rows: Rows, rules: Rules, place: Place) -> Recursion[Node]:
    """The tree of these rows. It is finite, by :ref:`law-termination`."""
    match next(decide(rows, rules, place)):
        case Stop() as stop:
            return leaf(rows.summary, stop, place)
        case Split(test):
            sites = descend(rows, test, rules, place)
            children = yield (grow(part, rules, below) for part, below in sites)
            return Branch(rows.summary, test, children)


def leaf(summary: Summary, stop: Stop | None, place: Place) -> Leaf:
    """The leaf with the first right answer."""
    return Leaf(summary, place.informant(summary).answers[0], stop)


def descend(rows: Rows, test: Test, rules: Rules, place: Place) -> list[Site]:
    """The rows and the place of each child."""
    parts = rows.partition(test)
    places = place.below(test, rows.summary, [part.summary for part in parts], rules)
    return list(zip(parts, places, strict=False))


def all_trees(rows: Rows, rules: Rules, place: Place) -> Iterator[Node]:
    """Every right tree, one at a time, beginning with the one that ``grow`` gives."""
    Draft = tuple[tuple[Head, ...], list[Site]]

    def extend(heads: tuple[Head, ...], open_sites: list[Site]) -> Iterator[Draft]:
        """Each way to settle the first open node of an unfinished tree."""
        (rows, place), *rest = open_sites
        stopped = False
        for choice in decide(rows, rules, place):
            if isinstance(choice, Split):
                below = descend(rows, choice.test, rules, place)
                yield (*heads, (rows.summary, choice.test)), below + rest
            elif not stopped:
                stopped = True
                for answer in place.informant(rows.summary).answers:
                    yield (*heads, Leaf(rows.summary, answer, choice)), rest

    drafts = [extend((), [(rows, place)])]
    while drafts:
        match next(drafts[-1], None):
            case None:
                drafts.pop()
            case heads, []:
                yield assemble(heads)
            case heads, open_sites:
                drafts.append(extend(heads, open_sites))
