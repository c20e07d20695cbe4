"""Held-out losses along a whole path, without pruning at each α (law: curves-agree)."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise

from attrs import evolve
from toolz import groupby

from treelaws.core.choosing_alpha import (
    Curve,
    Trial,
    held_out_losses,
    real_loss,
    up_to_geometric_mean,
)
from treelaws.core.dataset import Example
from treelaws.core.routing import Test, route
from treelaws.core.sample import Sample
from treelaws.core.summary import Moments, Summary
from treelaws.core.tree import Branch, Leaf, Node, Tree
from treelaws.core.weakest_link import Step, with_cuts
from treelaws.exact.numbers import ZERO

NO_LOSSES = Moments(ZERO, ZERO, ZERO, ZERO)


def cached_curve(tree: Tree, path: Sequence[Step], held_out: Sample) -> Curve:
    """What ``held_out_curve`` gives, for a tree with this path.

    Trading losses is proved for rows that end in one place. Any other is predicted at each step.
    """
    data = held_out.data

    def may_be_shared(row: int) -> bool:
        return tree.rules.missing == "fractional" and None in data.row(row).values()

    shared = Sample(data, {row: f for row, f in held_out.rows.items() if may_be_shared(row)})
    whole = Sample(data, {row: f for row, f in held_out.rows.items() if row not in shared.rows})
    losses = _by_trading(tree, path, whole)
    if shared.rows:
        losses = list(map(Moments.__add__, losses, _by_predicting(tree, path, shared)))
    return [(step.alpha, own) for step, own in zip(path, losses, strict=True)]


def _by_trading(tree: Tree, path: Sequence[Step], held_out: Sample) -> list[Moments]:
    """Cutting a branch trades its children's losses for its own."""
    examples, loss_of = held_out.examples, real_loss(tree)
    values = {example.row: held_out.data.row(example.row) for example in examples}

    def losses(node: Node, parent: Summary, here: Sequence[Example]) -> Moments:
        summary = node.summary if node.summary.weight else parent
        answer = node.answer if isinstance(node, Leaf) else summary.answers[0]
        total = squares = ZERO
        for example in here:
            if loss := loss_of(answer, example.target):
                total += example.weight * loss
                squares += example.weight * loss * loss
        return Moments(ZERO, ZERO, total, squares)

    def taken(test: Test, example: Example) -> int | None:
        return next(iter(route(test, values[example.row], "each-side", ())), None)

    at_root = losses(tree.root, tree.root.summary, examples)
    change: dict[int, Moments] = {}
    pending = [(tree.root, tree.root.summary, examples, at_root)]
    while pending:
        node, parent, here, own = pending.pop()
        if isinstance(node, Branch) and here:
            summary = node.summary if node.summary.weight else parent
            parts = groupby(partial(taken, node.test), here)
            after = losses(node, parent, parts.get(None, ()))
            for k, child in enumerate(node.children):
                below = losses(child, summary, part := tuple(parts.get(k, ())))
                after += below
                pending.append((child, summary, part, below))
            change[id(node)] = Moments(
                ZERO, ZERO, after.total - own.total, after.squares - own.squares
            )
    now = evolve(at_root, rows=Fraction(len(examples)), weight=held_out.weight)
    curve = []
    for step in reversed(path):
        curve.append(now)
        now = sum((change[id(branch)] for branch in step.cut if id(branch) in change), now)
    return curve[::-1]


def _by_predicting(tree: Tree, path: Sequence[Step], held_out: Sample) -> Iterator[Moments]:
    cut: list[Branch] = []
    for step in path:
        cut += step.cut
        yield held_out_losses(evolve(tree, root=with_cuts(tree.root, cut)), held_out)


def merged_trials(path: Sequence[Step], folds: Iterable[Curve]) -> list[Trial]:
    """What ``cross_validated`` gives. Both lists of α rise, so each is read once."""
    pooled = [NO_LOSSES] * len(path)
    for curve in folds:
        at = 0
        for k, (low, high) in enumerate(pairwise(step.alpha for step in path)):
            while at + 1 < len(curve) and up_to_geometric_mean(curve[at + 1][0], low, high):
                at += 1
            pooled[k] += curve[at][1]
        pooled[-1] += curve[-1][1]
    return list(map(Trial.of, path, pooled))
