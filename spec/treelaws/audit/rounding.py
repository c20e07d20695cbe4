"""What floats may get wrong, and how else a library's trees are judged. Dialects extend this."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import isqrt
from types import MappingProxyType
from typing import TYPE_CHECKING, ClassVar

from attrs import evolve, frozen

from treelaws.core.dataset import Dataset
from treelaws.core.decision import Steps
from treelaws.core.exact import ONE, ZERO
from treelaws.core.impurity import entropy
from treelaws.core.place import Place
from treelaws.core.rows import Rows
from treelaws.core.rules import Rules
from treelaws.core.splits import Test
from treelaws.core.summary import Medians, Moments, Summary

if TYPE_CHECKING:
    from treelaws.audit.findings import Finding
    from treelaws.audit.seat import Seat

UNITS: Mapping[str, Fraction] = MappingProxyType(
    {"float64": Fraction(1, 2**53), "float32": Fraction(1, 2**24), "exact": ZERO}
)
"""The largest relative error of one operation."""

UNBOUNDED = Fraction(10**700)
"""The allowance where the analysis gives none: more than the square of any float."""


@frozen
class Dialect(Steps):
    """A learner that computes the textbook's steps in floats, by formulas that do not cancel.

    The bounds are derived in :ref:`rounding`.
    """

    unit: Fraction = UNITS["float64"]

    partial: ClassVar[bool] = False
    """Whether the library may try candidates beyond those listed, and so beat the best of them."""
    drops_unlabelled: ClassVar[bool] = False
    """Whether the library passes over rows that have no target."""
    reviewed: ClassVar[tuple[str, ...]] = ()
    """The rules whose findings stand only once ``review`` has seen the whole tree."""

    def notes(self) -> tuple[str, ...]:
        """What a report should say of how the tree was judged."""
        return ()

    def seen(self, data: Dataset) -> Dataset:
        """The data as the library holds it."""
        return data

    def settled(self, rules: Rules, root: Summary) -> Rules:
        """The rules, with any limit that the library scales by the root worked out."""
        return rules

    def narrowed(self, rules: Rules, rows: Rows, test: Test | None) -> Sequence[Rules]:
        """The rules at one node. It is right if it is right under any of them."""
        return [rules]

    def review(
        self, findings: Sequence[Finding], root: Seat, summaries: Mapping[int, Summary]
    ) -> Sequence[Finding]:
        """The findings, once the limits on the whole tree are taken into account."""
        return findings

    def drift(self, node: Summary) -> Fraction:
        """The relative error of a sum over the node's rows, and of a few operations after it."""
        return (node.rows + 8) * self.unit

    def value_slack(self, node: Summary) -> Fraction:
        """The error of a mean or a median."""
        return 2 * self.drift(node) * size(node)

    def slack(self, node: Summary, parts: Sequence[Summary], rules: Rules) -> Fraction:
        """The error of an impurity here, or of a difference of two gains with these branches."""
        if not isinstance(node, Moments | Medians):
            return 32 * self.drift(node) * (64 if rules.measure.impurity is entropy else 1)
        spread, off = node.error / node.weight, 8 * self.unit * size(node)
        if isinstance(node, Moments):
            off = off * root(spread) + 4 * self.value_slack(node) ** 2
        return 32 * self.drift(node) * spread + off

    def impurity_slack(self, node: Summary, place: Place, rules: Rules) -> Fraction:
        """The error of the impurity that the library holds for a node."""
        return self.slack(node, (), rules)

    def pruning_slack(self, data: Dataset, rules: Rules) -> Fraction:
        """The error of a link's α. Unless a library is known to need some, there is none."""
        return ZERO

    def nudged(self, rules: Rules, rows: Rows, place: Place, sign: int) -> Rules:
        """The rules with each limit that floats decide made harder (+1) or easier (-1) to pass."""
        node = rows.summary
        gain, weight = 2 * self.slack(node, (), rules), 4 * self.drift(node) * node.weight
        shared = rules.missing == "fractional" and any(e.fraction < 1 for e in rows.sample.examples)
        count = 4 * self.drift(node) * node.rows * shared
        slacks = {
            "min_gain": gain,
            "min_impurity": gain,
            "min_leaf_weight": weight,
            "min_branch_weight": weight,
            "min_leaf": count,
            "min_split": count,
        }
        limits = {name: getattr(rules, name) for name in slacks}
        moved = {k: max(limit + sign * slacks[k], ZERO) for k, limit in limits.items() if limit}
        return evolve(rules, **moved)  # type: ignore[arg-type]

    def swamped(self, node: Summary, weight: Fraction) -> bool:
        """Whether a part's weight, found by subtraction from the node's, may be all error."""
        return 0 < weight <= 4 * self.drift(node) * node.weight


def dialect_of(rules: Rules) -> Dialect:
    """The rules' dialect, or else the textbook's steps in floats."""
    return rules.dialect if isinstance(rules.dialect, Dialect) else Dialect()


def size(node: Summary) -> Fraction:
    """A bound on the mean magnitude of the node's targets."""
    if isinstance(node, Moments):
        return root(node.squares / node.weight)
    if isinstance(node, Medians):
        return max(abs(node.low), abs(node.high)) + node.error / node.weight
    return ONE


def root(x: Fraction) -> Fraction:
    """A fraction at or just above the square root."""
    return Fraction(isqrt(x.numerator * x.denominator << 64) + bool(x), x.denominator << 32)
