"""A limit on the number of leaves, where the leaf with the greatest improvement is split first."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from attrs import evolve

from treelaws.audit.dialect import Audit
from treelaws.audit.foreign import ForeignTree, breadth_first
from treelaws.audit.remarks import Cause, Remark
from treelaws.core.impurity import decrease
from treelaws.core.routing import arity
from treelaws.core.splits import Split
from treelaws.core.summary import Summary
from treelaws.exact.logs import Exact, near
from treelaws.exact.numbers import ZERO


def review_leaf_limit(
    remarks: Sequence[Remark],
    audit: Audit,
    summaries: Mapping[int, Summary],
    scored: Mapping[int, Sequence[Split]],
    limit: int,
) -> Sequence[Remark]:
    """In a full tree, an early stop is right unless its leaf should have had an earlier turn.

    ``scored`` has a node's split, if its children's summaries do not show its gain. It also has the
    splits of a leaf that was free to stop, since one of them may have been too wide to fit.
    """
    nodes = audit.tree.nodes
    leaves = sum(node.test is None for node in nodes)
    if leaves > limit:
        facts = {"leaves": leaves, "limit": limit}
        return [*remarks, Remark(0, "tree.size", "violation", Cause.TOO_MANY_LEAVES, facts=facts)]
    gains: dict[int, Exact] = {
        n: decrease(
            audit.root.rules.measure.impurity, summaries[n], [summaries[c] for c in node.children]
        )
        for n, node in enumerate(nodes)
        if node.test and summaries[n].weight
    }
    early = {r.node: r for r in remarks if r.rule == "stop.early" and r.splits}
    if not early:
        return remarks
    offers = {n: own for n, own in scored.items() if own} | {n: r.splits for n, r in early.items()}
    # Splits that tie in gain ratio may differ in gain, and a leaf may have taken the least.
    gains |= {n: min(split.gain for split in own) for n, own in offers.items()}
    share = {n: summaries[n].weight / summaries[0].weight for n in gains}
    worth = {n: gain * share[n] for n, gain in gains.items() if nodes[n].test or n in early}
    bar = max(worth[n] for n in early)
    unmade = ((n, split) for n, own in offers.items() if not nodes[n].test for split in own)
    may_be_next = (split for n, split in unmade if split.gain * share[n] >= bar)
    if all(leaves + arity(split.test) - 1 <= limit for split in may_be_next):
        return remarks  # There was room for the next split.
    passed = _passed_over(audit.tree, worth, ZERO)
    surely = _passed_over(audit.tree, worth, audit.pruning_error) if passed else passed
    materially = _passed_over(audit.tree, worth, audit.negligible) if passed else passed
    kept = [remark for remark in remarks if remark.rule != "stop.early" or not remark.splits]
    for n in passed | surely:
        remark = evolve(early[n], rule="tree.size", cause=Cause.PASSED_OVER)
        if n not in surely:
            remark = remark.excused(near(worth[n]) if n in materially else ZERO)
        kept.append(remark)
    return kept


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
