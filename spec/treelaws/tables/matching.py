"""Matching a tree's tests and answers to a table's columns and labels."""

import re
from collections.abc import Mapping, Sequence

from attrs import evolve

from treelaws.audit.foreign import Claim, ForeignNode, ForeignTree
from treelaws.core.dataset import Answer, Attribute, Categorical
from treelaws.core.routing import Multiway, Subset, Test, Threshold
from treelaws.exact.errors import InputError, require
from treelaws.exact.notation import NUMBER, number_of
from treelaws.tables.labels import label, spelling

COMPARISON = re.compile(rf" *(<=|>=|<|>|≤|≥) *({NUMBER.pattern}) *")


def compares(test: Test) -> bool:
    """Whether the test's branches are named as comparisons, such as ``<= 2.5`` and ``> 2.5``."""
    return isinstance(test, Multiway) and all(map(COMPARISON.fullmatch, test.values))


def _as_threshold(node: ForeignNode) -> ForeignNode:
    assert isinstance(node.test, Multiway)
    found = (
        COMPARISON.findall(v.replace("≤", "<=").replace("≥", ">="))[0] for v in node.test.values
    )
    sides = sorted(zip(found, node.children, strict=True))
    signs, cuts = [sign for (sign, _), _ in sides], {number_of(n) for (_, n), _ in sides}
    if signs not in (["<=", ">"], ["<", ">="]) or len(cuts) > 1:
        raise InputError(
            f"a test on the number {node.test.attribute!r} needs two branches with one threshold, "
            'such as "<= 2.5" and "> 2.5"'
        )
    test = Threshold(node.test.attribute, cuts.pop(), strict="<" in signs)
    return evolve(node, test=test, children=(child for _, child in sides))


def matched_to(
    tree: ForeignTree, attributes: Sequence[Attribute], target: Attribute | None = None
) -> ForeignTree:
    """The tree with its categories and answers spelt as these attributes spell them."""
    kinds = {attribute.name: attribute for attribute in attributes}
    labels: Mapping[str, Mapping[str, str]] = {
        a.name: {spelling(v): v for v in a.values} | {v: v for v in a.values}
        for a in (*attributes, target)
        if isinstance(a, Categorical)
    }

    def spelt(value: Answer, name: str) -> str:
        text = label(value)
        return labels[name].get(text) or labels[name].get(spelling(text), text)

    def answer(value: Answer | None) -> Answer | None:
        if value is None or target is None:
            return value
        return spelt(value, target.name) if target.name in labels else number_of(value)

    def test(own: Test) -> Test:
        name = own.attribute
        require(name in kinds, f"the tree tests {name!r}, which is no attribute of the data")
        if isinstance(own, Threshold):
            require(
                name not in labels, f"the tree cuts {name!r} at a number, but it has categories"
            )
        elif isinstance(own, Subset | Multiway):
            require(name in labels, f"the tree tests {name!r} by category, but it holds numbers")
            return evolve(own, values=tuple(spelt(value, name) for value in own.values))
        return own

    def claim(own: Claim) -> Claim:
        if own.label is None or not isinstance(target, Categorical):
            return own
        return Claim(own.quantity, own.value, spelt(own.label, target.name), own.blur)

    numeric = kinds.keys() - labels.keys()
    cut = (
        _as_threshold(n) if n.test and n.test.attribute in numeric and compares(n.test) else n
        for n in tree.nodes
    )
    nodes = (
        ForeignNode(
            n.test and test(n.test),
            n.children,
            answer(n.answer),
            n.stop,
            map(claim, n.claims),
            n.summary,
        )
        for n in cut
    )
    return evolve(tree, nodes=nodes)
