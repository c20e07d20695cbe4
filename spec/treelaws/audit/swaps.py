"""Children in the wrong order show as faults further down. This finds where they may have begun."""

from collections.abc import Collection, Iterator

from attrs import evolve

from treelaws.audit.foreign import ForeignTree, breadth_first


def suspected_swaps(
    tree: ForeignTree, faulty: Collection[int]
) -> Iterator[tuple[int, ForeignTree]]:
    """The nearest few nodes that have every fault below them, each with two children exchanged."""
    order, below = breadth_first(tree), dict[int, int]()
    for number in reversed(order):
        below[number] = (number in faulty) + sum(below[c] for c in tree.nodes[number].children)
    above = [n for n in order if n not in faulty and below[n] == len(faulty)]
    for number in above[:-4:-1]:
        children = tree.nodes[number].children
        pair = children if len(children) == 2 else [child for child in children if below[child]]
        if len(pair) == 2:
            other = dict(zip(pair, reversed(pair), strict=True))
            nodes = list(tree.nodes)
            nodes[number] = evolve(nodes[number], children=(other.get(c, c) for c in children))
            yield number, evolve(tree, nodes=nodes)
