"""A tree as someone else states it: a flat list of nodes, which may say nothing of their rows."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import count

from attrs import evolve, field, frozen

from treelaws.audit import words
from treelaws.core.dataset import Answer, Attribute, Categorical, as_tuple
from treelaws.core.errors import InputError, require
from treelaws.core.exact import ZERO
from treelaws.core.place import Condition
from treelaws.core.predict import Row
from treelaws.core.rules import Rules
from treelaws.core.splits import Multiway, Subset, Test, Threshold, arity, branch
from treelaws.core.stopping import Stop
from treelaws.core.summary import Summary
from treelaws.core.tree import Leaf, Tree, nodes

COMPARISON = re.compile(rf" *(<=|>=|<|>|≤|≥) *({words.NUMBER.pattern}) *")


@frozen
class Claim:
    """A figure that a node states, for one class if it has a label, and to within ``blur``."""

    quantity: str
    value: Fraction
    label: str | None = None
    blur: Fraction = ZERO


@frozen
class ForeignNode:
    """A test and the numbers of its children, or else an answer."""

    test: Test | None = None
    children: tuple[int, ...] = field(default=(), converter=as_tuple)
    answer: Answer | None = None
    stop: Stop | None = None
    claims: tuple[Claim, ...] = field(default=(), converter=as_tuple)
    summary: Summary | None = None


@frozen
class ForeignTree:
    """Nodes, of which the first is the root, and whatever else the tree's source tells.

    A printed threshold may be up to ``blur`` from the real one. ``unchecked`` names the options
    that no rules model.
    """

    nodes: tuple[ForeignNode, ...] = field(converter=as_tuple, repr=False)
    rules: Rules | None = None
    attributes: tuple[Attribute, ...] = field(default=(), converter=as_tuple)
    target: Attribute | str | None = None
    weight: str | None = None
    blur: Fraction = ZERO
    unchecked: tuple[str, ...] = field(default=(), converter=as_tuple)

    def __attrs_post_init__(self) -> None:
        require(self.nodes, "the tree has no nodes")
        seen, pending = {0}, [0]
        while pending:
            node = self.nodes[number := pending.pop()]
            if fault := _fault(node):
                raise InputError(f"node {number} {fault}")
            for child in node.children:
                if not 0 <= child < len(self.nodes):
                    raise InputError(
                        f"node {number} has a child {child}, but there is no such node"
                    )
                if child in seen:
                    raise InputError(
                        f"node {child} is reached twice: by a cycle, or as a shared child"
                    )
                seen.add(child)
            pending += node.children
        if len(seen) < len(self.nodes):
            stray = min(set(range(len(self.nodes))) - seen)
            raise InputError(f"node {stray} cannot be reached from node 0, the root")

    @staticmethod
    def of(tree: "Tree | ForeignTree") -> "ForeignTree":
        """The flat form of a tree, numbered with each node before its children."""
        if isinstance(tree, ForeignTree):
            return tree
        listed = list(nodes(tree.root))
        flat: list[ForeignNode] = []
        done: list[int] = []
        for number, node in zip(count(len(listed) - 1, -1), reversed(listed)):
            if isinstance(node, Leaf):
                flat.append(ForeignNode(None, (), node.answer, node.stop, (), node.summary))
            else:
                children = [done.pop() for _ in node.children]
                flat.append(ForeignNode(node.test, children, summary=node.summary))
            done.append(number)
        return ForeignTree(reversed(flat), tree.rules, tree.attributes, tree.target, tree.weight)

    @property
    def target_name(self) -> str | None:
        return self.target if isinstance(self.target, str | None) else self.target.name

    def paths(self) -> Iterator[tuple[int, tuple[Condition, ...]]]:
        """Each node's number and the conditions that lead to it, parents first."""
        pending: list[tuple[int, tuple[Condition, ...]]] = [(0, ())]
        while pending:
            number, path = pending.pop()
            yield number, path
            if test := self.nodes[number].test:
                below = enumerate(self.nodes[number].children)
                pending += reversed([(child, (*path, (test, k))) for k, child in below])

    def end(self, row: Row) -> int:
        """The node where the row ends: a leaf, or one whose branches all decline it."""
        number = 0
        while test := self.nodes[number].test:
            if (taken := branch(test, row[test.attribute])) is None:
                break
            number = self.nodes[number].children[taken]
        return number


def breadth_first(tree: ForeignTree, roots: Sequence[int] = (0,)) -> list[int]:
    """These nodes and all below them, level by level."""
    order = list(roots)
    for number in order:
        order += tree.nodes[number].children
    return order


def _fault(node: ForeignNode) -> str | None:
    if node.test is None:
        if node.children:
            return "has children but no test"
        return "has neither a test nor a prediction" if node.answer is None else None
    if node.stop:
        return "has both a test and a stop case"
    if len(node.children) != arity(node.test) or not node.children:
        return f"needs {arity(node.test) or 'some'} children, and has {len(node.children)}"
    if node.test.missing is not None and not 0 <= node.test.missing < len(node.children):
        return f"sends missing values to child {node.test.missing}, which it does not have"
    if isinstance(node.test, Multiway) and len(set(node.test.values)) < len(node.test.values):
        return "has two branches for one value"
    return None


def compares(test: Test) -> bool:
    """Whether the test's branches are named as comparisons, such as ``<= 2.5`` and ``> 2.5``."""
    return isinstance(test, Multiway) and all(map(COMPARISON.fullmatch, test.values))


def _as_threshold(node: ForeignNode) -> ForeignNode:
    assert isinstance(node.test, Multiway)
    found = (
        COMPARISON.findall(v.replace("≤", "<=").replace("≥", ">="))[0] for v in node.test.values
    )
    sides = sorted(zip(found, node.children, strict=True))
    signs, cuts = [sign for (sign, _), _ in sides], {words.number_of(n) for (_, n), _ in sides}
    if signs not in (["<=", ">"], ["<", ">="]) or len(cuts) > 1:
        raise InputError(
            f"a test on the number {node.test.attribute!r} needs two branches with one threshold, "
            'such as "<= 2.5" and "> 2.5"'
        )
    test = Threshold(node.test.attribute, cuts.pop(), strict="<" in signs)
    return evolve(node, test=test, children=(child for _, child in sides))


def respelt(
    tree: ForeignTree, attributes: Sequence[Attribute], target: Attribute | None = None
) -> ForeignTree:
    """The tree with its categories and answers spelt as these attributes spell them."""
    kinds = {attribute.name: attribute for attribute in attributes}
    known: Mapping[str, Mapping[str, str]] = {
        a.name: {words.spelling(v): v for v in a.values} | {v: v for v in a.values}
        for a in (*attributes, target)
        if isinstance(a, Categorical)
    }

    def spelt(value: Answer, name: str) -> str:
        text = words.label(value)
        return known[name].get(text) or known[name].get(words.spelling(text), text)

    def answer(value: Answer | None) -> Answer | None:
        if value is None or target is None:
            return value
        return spelt(value, target.name) if target.name in known else words.number_of(value)

    def test(own: Test) -> Test:
        name = own.attribute
        require(name in kinds, f"the tree tests {name!r}, which is no attribute of the data")
        if isinstance(own, Threshold):
            require(name not in known, f"the tree cuts {name!r} at a number, but it has categories")
        elif isinstance(own, Subset | Multiway):
            require(name in known, f"the tree tests {name!r} by category, but it holds numbers")
            return evolve(own, values=tuple(spelt(value, name) for value in own.values))
        return own

    def claim(own: Claim) -> Claim:
        if own.label is None or not isinstance(target, Categorical):
            return own
        return Claim(own.quantity, own.value, spelt(own.label, target.name), own.blur)

    numeric = kinds.keys() - known.keys()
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
