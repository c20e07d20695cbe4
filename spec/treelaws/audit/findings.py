"""Findings, their grades, and the verdict that they add up to."""

from collections.abc import Mapping
from fractions import Fraction
from types import MappingProxyType
from typing import Literal, TypeAlias

from attrs import field, frozen

from treelaws.audit import words
from treelaws.core.exact import Ratio, Score, near
from treelaws.core.place import Condition

Grade: TypeAlias = Literal["violation", "unchecked", "rounding", "harmless", "tie"]
GRADES: tuple[Grade, ...] = ("violation", "unchecked", "rounding", "harmless", "tie")

RULES: Mapping[str, str] = MappingProxyType(
    {
        "rows.lost": "Some branch takes each row.",
        "split.best": "A test makes one of the best splits.",
        "split.form": "A test divides its attribute's values in a way that the rules offer.",
        "split.size": "Every branch is as large as the rules ask.",
        "split.order": "A test follows the dictated order.",
        "split.needless": "A test parts rows that need parting.",
        "split.children": "Each subtree hangs from the branch that takes its rows.",
        "stop.early": "A node is a leaf only where a stop case holds.",
        "stop.late": "A node is a leaf wherever a stop case holds.",
        "stop.case": "The stop case that a leaf states holds.",
        "leaf.value": "A leaf gives a majority class, the mean or a median.",
        "node.counts": "What a node states of its rows is true.",
        "prune.cut": "A leaf stands for a right subtree that the method cuts.",
        "prune.kept": "A subtree that is kept is one that the method keeps.",
        "prune.known-difference": "A library's own pruning departs from the optimal subtree.",
        "tree.size": "The tree has no more leaves than its limit, and grew the best first.",
        "tree.predictions": "The learner predicts what its tree says.",
        "tree.options": "The rules cover every option that the tree was grown with.",
        "learner.protocol": "The learner answers each case, in time, with a tree.",
    }
)


@frozen
class Finding:
    """One thing to say of one node. ``scores`` holds the tree's figure and the right one."""

    node: int
    rule: str = field()
    grade: Grade
    message: str
    conditions: tuple[Condition, ...] = field(default=(), repr=False)
    chosen: str = ""
    best: tuple[str, ...] = ()
    scores: tuple[Score, Score] | None = field(default=None, repr=False, hash=False)
    tree: int | None = None
    """In a forest, which tree."""

    @rule.validator
    def _known(self, _: object, rule: str) -> None:
        assert rule in RULES, rule

    @property
    def path(self) -> str:
        """The way to the node, in words."""
        return words.path(self.conditions)

    @property
    def gap(self) -> Fraction | None:
        """The right figure less the tree's: exact if it is rational, and else to 25 digits."""
        return None if self.scores is None else difference(*self.scores)

    @property
    def exact_gap(self) -> str | None:
        """The gap as a formula."""
        if self.scores is None:
            return None
        own, best = self.scores
        if isinstance(own, Ratio) or isinstance(best, Ratio):
            return f"{words.formula(best)} - {words.formula(own)}"
        return words.formula(best - own)

    @property
    def share_lost(self) -> Fraction:
        """The share of the best score that a wrong split or an early stop gives up."""
        if self.rule in ("split.best", "stop.early") and self.scores and self.scores[1] > 0:
            return difference(*self.scores) / near(self.scores[1])
        return Fraction(0)


def difference(own: Score, best: Score) -> Fraction:
    if isinstance(own, Ratio) or isinstance(best, Ratio):
        return Fraction(0) if own == best else near(best) - near(own)
    return near(best - own)


def verdict(findings: tuple[Finding, ...], strict: bool = False) -> str:
    """``violates``, ``undecided`` or ``conforms``. If strict, rounding is a violation."""
    grades = {finding.grade for finding in findings}
    if "violation" in grades or (strict and "rounding" in grades):
        return "violates"
    return "undecided" if "unchecked" in grades else "conforms"
