"""A limit on the number of leaves, where the leaf with the greatest improvement is split first."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from attrs import evolve

from treelaws.audit.findings import Finding
from treelaws.audit.foreign import ForeignTree, breadth_first
from treelaws.audit.seat import Seat
from treelaws.core.exact import ZERO, Exact, Ratio
from treelaws.core.impurity import decrease
from treelaws.core.summary import Summary


def review_leaf_limit(
    findings: Sequence[Finding], root: Seat, summaries: Mapping[int, Summary], limit: int
) -> Sequence[Finding]:
    """In a full tree, an early stop is right unless its leaf should have had an earlier turn."""
    nodes = root.tree.nodes
    leaves = sum(node.test is None for node in nodes)
    if leaves > limit:
        message = f"the tree has {leaves} leaves, and the limit is {limit}"
        return [*findings, root.finding("tree.size", "violation", message)]
    if leaves < limit:
        return findings
    gains: dict[int, Exact] = {
        n: decrease(
            root.rules.measure.impurity, summaries[n], [summaries[c] for c in node.children]
        )
        for n, node in enumerate(nodes)
        if node.test and summaries[n].weight
    }
    early = {f.node: f for f in findings if f.rule == "stop.early"}
    for n, finding in early.items():
        assert finding.scores and not isinstance(finding.scores[1], Ratio)
        gains[n] = finding.scores[1]
    worth = {n: gain * (summaries[n].weight / summaries[0].weight) for n, gain in gains.items()}
    passed = _passed_over(root.tree, worth, ZERO)
    slack = root.dialect.pruning_slack(root.rows.data, root.rules) if passed else ZERO
    surely = _passed_over(root.tree, worth, slack) if passed else passed
    message = "under the limit on leaves, this leaf had a greater improvement than a split made"
    return [f for f in findings if f.rule != "stop.early"] + [
        evolve(early[n], rule="tree.size", message=message)
        if n in surely
        else evolve(early[n], rule="tree.size", message=message, grade="rounding")
        for n in passed | surely
    ]


def _passed_over(tree: ForeignTree, worth: Mapping[int, Exact], slack: Fraction) -> set[int]:
    """The open leaves that no order of best-first growth leaves unsplit.

    A leaf worth more than the weakest split can have appeared only after that split was made. So
    all such leaves lie below one weakest split, and below it the same must hold again.
    """
    parent = {child: n for n, node in enumerate(tree.nodes) for child in node.children}
    roots: Sequence[int] = [0]
    while True:
        region = breadth_first(tree, roots)
        splits = [worth[n] for n in region if n in worth and tree.nodes[n].test]
        if not splits:
            return set()
        bar = min(splits) + slack
        hot = {n for n in region if n in worth and not tree.nodes[n].test and worth[n] > bar}
        if not hot:
            return set()
        below = {n: {n} & hot for n in region}
        for n in reversed(region[len(roots) :]):
            below[parent[n]] |= below[n]
        weak = [n for n in region if n in worth and tree.nodes[n].test and worth[n] <= bar]
        last = max(reversed(weak), key=lambda n: len(below[n]))
        if below[last] != hot:
            return hot - below[last]
        roots = tree.nodes[last].children
