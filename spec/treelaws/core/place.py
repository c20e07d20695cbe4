"""A node's place in the tree: the path to it, and the validation rows that follow that path."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from attrs import frozen

from treelaws.core.dataset import Answer
from treelaws.core.exact import ZERO
from treelaws.core.rows import Sample, shares_of
from treelaws.core.rules import Order, Rules
from treelaws.core.splits import Test, branch
from treelaws.core.summary import Summary

Condition = tuple[Test, int]
"""A test, and one of its branches."""


@frozen
class Place:
    """Where a node stands. ``parent`` summarises the nearest node above that has rows."""

    path: tuple[Condition, ...] = ()
    parent: Summary | None = None
    validation: Sample | None = None

    def informant(self, summary: Summary) -> Summary:
        """The summary that gives this node its answer: its own, or if it is empty its parent's."""
        return summary if summary.weight or self.parent is None else self.parent

    def below(
        self, test: Test, node: Summary, parts: Sequence[Summary], rules: Rules
    ) -> list[Place]:
        """The place of each child, and last that of the validation rows that no branch takes."""
        samples: Sequence[Sample | None] = [None] * (len(parts) + 1)
        if self.validation:
            fractional = rules.missing == "fractional"
            shares = shares_of([part.weight for part in parts]) if fractional else ()
            samples = self.validation.divide(test, shares)
        parent = self.informant(node)
        return [Place((*self.path, (test, k)), parent, sample) for k, sample in enumerate(samples)]

    def loss(self, summary: Summary, answer: Answer | None = None) -> Fraction:
        """The loss on the validation rows here of a leaf with this summary, or with this answer."""
        answer = self.informant(summary).answers[0] if answer is None else answer
        examples = self.validation.examples if self.validation else ()
        return sum((e.weight * summary.loss(answer, e.target) for e in examples), ZERO)

    def order(self, rules: Rules) -> Order | None:
        """The dictated order that holds here: the one whose ``where`` says the most."""
        holding = (o for o in rules.order if all(self._follows(*pair) for pair in o.where))
        return max(holding, key=lambda order: len(order.where), default=None)

    def _follows(self, attribute: str, value: Answer) -> bool:
        taken = [branch(test, value) == k for test, k in self.path if test.attribute == attribute]
        return bool(taken) and all(taken)
