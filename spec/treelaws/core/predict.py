"""Prediction: follow a row down the tree, or read the tree as if-then rules."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from attrs import frozen

from treelaws.core.dataset import Answer, Cell, Example
from treelaws.core.exact import ONE, ZERO, collect
from treelaws.core.place import Condition
from treelaws.core.rows import shares_of
from treelaws.core.splits import Multiway, branch
from treelaws.core.summary import Moments, Summary, Tally
from treelaws.core.tree import Branch, Leaf, Node, Tree, paths

Row = Mapping[str, Cell]


def arrivals(tree: Tree, row: Row) -> Iterator[tuple[Fraction, Answer, Summary]]:
    """Where the row ends: the share of it that ends there, the answer, and the summary behind it.

    A value that no branch takes gets the node's own answer. Under fractional rows, a missing
    value goes down every branch, by the share of the training weight that did.
    """
    pending: list[tuple[Fraction, Node, Summary]] = [(ONE, tree.root, tree.root.summary)]
    while pending:
        share, node, parent = pending.pop()
        summary = node.summary if node.summary.weight else parent
        if isinstance(node, Leaf):
            yield share, node.answer, summary
        elif (taken := branch(node.test, cell := row[node.test.attribute])) is not None:
            pending.append((share, node.children[taken], summary))
        elif cell is None and tree.rules.missing == "fractional":
            shares = shares_of([child.summary.weight for child in node.children])
            pending += [
                (share * s, c, summary) for s, c in zip(shares, node.children, strict=True) if s
            ]
        else:
            yield share, summary.answers[0], summary


def class_shares(tree: Tree, row: Row) -> Mapping[str, Fraction]:
    """The chance of each class. They sum to 1, by :ref:`law-shares-sum`."""
    return collect(
        (label, share * count / tally.weight)
        for share, _, tally in arrivals(tree, row)
        if isinstance(tally, Tally)
        for label, count in zip(tally.classes, tally.counts, strict=True)
    )


def predict(tree: Tree, row: Row) -> Answer:
    """The answer where the row ends. If it ends in several places, their mean or majority."""
    ends = list(arrivals(tree, row))
    if len(ends) == 1:
        return ends[0][1]
    if shares := class_shares(tree, row):
        return max(shares, key=shares.__getitem__)
    return sum((share * Fraction(answer) for share, answer, _ in ends), ZERO)


def mean_loss(kind: type[Summary], answers: Sequence[Answer], truth: Sequence[Example]) -> Fraction:
    pairs = zip(answers, truth, strict=True)
    loss = sum((e.weight * kind.loss(answer, e.target) for answer, e in pairs), ZERO)
    return loss / sum(e.weight for e in truth)


def accuracy(answers: Sequence[Answer], truth: Sequence[Example]) -> Fraction:
    """The share of the weight whose class is predicted."""
    return 1 - mean_loss(Tally, answers, truth)


def mean_squared_error(answers: Sequence[Answer], truth: Sequence[Example]) -> Fraction:
    """The weighted mean of the squared differences."""
    return mean_loss(Moments, answers, truth)


@frozen
class IfThen:
    """If a row meets all of these conditions, then this is the answer."""

    conditions: tuple[Condition, ...]
    answer: Answer

    def covers(self, row: Row) -> bool:
        return all(branch(test, row[test.attribute]) == k for test, k in self.conditions)


def if_then_rules(root: Node) -> list[IfThen]:
    """A rule for each leaf, and after them one for unseen values at each multiway test.

    The first that covers a complete row predicts as the tree does: :ref:`law-rules-agree`.
    """
    everywhere = list(paths(root))
    otherwise = [
        IfThen(path, node.summary.answers[0])
        for path, node in reversed(everywhere)
        if isinstance(node, Branch) and isinstance(node.test, Multiway) and node.summary.weight
    ]
    return [IfThen(path, n.answer) for path, n in everywhere if isinstance(n, Leaf)] + otherwise
