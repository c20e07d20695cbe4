"""Choosing α: score each tree of the path on rows that it was not grown from."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise

from attrs import frozen

from treelaws.core.exact import ZERO, Exact, Ratio
from treelaws.core.place import Place
from treelaws.core.pruning.weakest_link import Step
from treelaws.core.rows import Sample
from treelaws.core.summary import Moments
from treelaws.core.tree import Branch, Leaf, Node, Tree

Curve = Sequence[tuple[Exact, Moments]]
"""For each α of a tree's path, the moments of its losses on held-out rows."""


@frozen
class Trial:
    """A step of the path, with the mean of its held-out losses and that mean's variance."""

    step: Step
    error: Fraction
    variance: Fraction

    @staticmethod
    def of(step: Step, losses: Moments) -> "Trial":
        return Trial(step, losses.answers[0], losses.error / losses.weight / losses.rows)


def held_out_curve(tree: Tree, path: Sequence[Step], held_out: Sample) -> Curve:
    """The losses along a path. Cutting a branch trades its children's losses for its own."""

    def losses(node: Node, place: Place) -> Moments:
        assert place.validation
        own = place.informant(node.summary).answers[0]
        answer = node.answer if isinstance(node, Leaf) else own
        pairs = [(e.weight, node.summary.loss(answer, e.target)) for e in place.validation.examples]
        return Moments(
            ZERO,
            ZERO,
            sum((w * x for w, x in pairs), ZERO),
            sum((w * x * x for w, x in pairs), ZERO),
        )

    top = Place(validation=held_out)
    now = Moments(Fraction(len(held_out.examples)), held_out.weight, ZERO, ZERO)
    now += losses(tree.root, top)
    change, pending = {}, [(tree.root, top, losses(tree.root, top))]
    while pending:
        node, place, own = pending.pop()
        if isinstance(node, Branch):
            parts = [child.summary for child in node.children]
            *below, untaken = place.below(node.test, node.summary, parts, tree.rules)
            children = [(c, p, losses(c, p)) for c, p in zip(node.children, below, strict=True)]
            after = sum((each for _, _, each in children), losses(node, untaken))
            change[id(node)] = Moments(
                ZERO, ZERO, after.total - own.total, after.squares - own.squares
            )
            pending += children
    curve = []
    for step in reversed(path):
        curve.append((step.alpha, now))
        now = sum((change[id(branch)] for branch in step.cut), now)
    return curve[::-1]


def cross_validated(path: Sequence[Step], folds: Iterable[Curve]) -> list[Trial]:
    r"""Each step scored by the folds' trees, pruned at :math:`\sqrt{\alpha_k \alpha_{k+1}}`.

    The last step, the root alone, is scored by their roots.
    """
    pooled = [Moments(ZERO, ZERO, ZERO, ZERO)] * len(path)
    for curve in folds:
        at = 0
        for k, (low, high) in enumerate(pairwise(step.alpha for step in path)):
            while at + 1 < len(curve) and _within_mean(curve[at + 1][0], low, high):
                at += 1
            pooled[k] += curve[at][1]
        pooled[-1] += curve[-1][1]
    return list(map(Trial.of, path, pooled))


def _within_mean(alpha: Exact, low: Exact, high: Exact) -> bool:
    """Whether a positive α is at most the geometric mean of two others, with no root taken."""
    return Ratio(alpha, high) <= Ratio(low, alpha)


def best_trial(trials: Sequence[Trial], one_standard_error: bool) -> Trial:
    """The smallest tree whose error is the least, or within one standard error of the least."""
    least = min(reversed(trials), key=lambda trial: trial.error)
    allowed = least.variance if one_standard_error else ZERO
    return next(t for t in reversed(trials) if (t.error - least.error) ** 2 <= allowed)
