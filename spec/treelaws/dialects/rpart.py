"""rpart's rules and rounding."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import ClassVar

from attrs import evolve, field, frozen

from treelaws.audit.findings import Finding
from treelaws.audit.rounding import UNBOUNDED, Dialect, root, size
from treelaws.audit.seat import Seat
from treelaws.core.candidates import rate, subset
from treelaws.core.dataset import Attribute, Categorical, Dataset
from treelaws.core.exact import exact
from treelaws.core.impurity import entropy
from treelaws.core.place import Place
from treelaws.core.pruning.cost_complexity import CostComplexity
from treelaws.core.rows import PlainRows, Rows, Sample
from treelaws.core.rules import CART, Rules
from treelaws.core.splits import Split
from treelaws.core.summary import Medians, Moments, Summary, Tally
from treelaws.dialects.rpart_cp import review_cp

NEGLIGIBLE = Fraction(1, 10**10)
"""An improvement must be more than this share of the largest in the fit."""


@frozen
class Rpart(Dialect):
    """A negative ``cp`` prunes nothing."""

    cp: Fraction = field(default=Fraction(1, 100), converter=exact)

    partial: ClassVar[bool] = True
    reviewed: ClassVar[tuple[str, ...]] = ("prune.cut", "prune.kept")

    def settled(self, rules: Rules, root: Summary) -> Rules:
        if self.cp < 0 or rules.pruning:
            return rules
        return evolve(rules, pruning=[CostComplexity(self.cp * root.error / root.weight)])

    def candidates(self, rows: Rows, rules: Rules, among: Sequence[Attribute]) -> Iterable[Split]:
        """With two classes or a number, only prefixes by rate. Equal rates come in any order."""
        target = rows.data.target.attribute
        if isinstance(rows.summary, Medians) or (
            isinstance(target, Categorical) and len(target.values) > 2
        ):
            return super().candidates(rows, rules, among)
        factors = [a for a in among if isinstance(a, Categorical)]
        splits = list(super().candidates(rows, rules, [a for a in among if a not in factors]))
        for grouping in map(rows.grouping, factors):
            rates = {g.value: rate(g.summary, rows.summary) or 0 for g in grouping.groups}
            for bar in sorted(set(rates.values()))[:-1]:
                own = subset(grouping, [value for value, r in rates.items() if r <= bar], rules)
                splits += [split for split in own if self.admits(split, rows, rules)]
        names = [attribute.name for attribute in among]
        return sorted(splits, key=lambda split: names.index(split.test.attribute))

    def review(
        self, findings: Sequence[Finding], root: Seat, summaries: Mapping[int, Summary]
    ) -> Sequence[Finding]:
        return review_cp(findings, root, self.cp * root.rows.summary.error)

    def slack(self, node: Summary, parts: Sequence[Summary], rules: Rules) -> Fraction:
        if any(self.swamped(node, part.weight) for part in parts):
            return UNBOUNDED
        if not isinstance(node, Moments):
            return super().slack(node, parts, rules)
        # The targets are centred on a rounded mean, and then taken to sum to zero.
        mean, real = node.answers[0], [part for part in (node, *parts) if part.weight]
        away = (abs(Fraction(part.answers[0]) - mean) for part in real)
        reach = max(root(node.error / node.weight), *away)
        off = self.value_slack(node) ** 2 * node.weight / min(part.weight for part in real)
        return 32 * self.drift(node) * reach * (reach + size(node)) + 4 * off

    def pruning_slack(self, data: Dataset, rules: Rules) -> Fraction:
        return self.slack(PlainRows(Sample.of(data), rules).summary, (), rules)

    def nudged(self, rules: Rules, rows: Rows, place: Place, sign: int) -> Rules:
        node, moved = rows.summary, super().nudged(rules, rows, place, sign)
        if sign < 0:
            return evolve(moved, zero_gain="split")
        # Anova scales an improvement by the node's error, and classification by its weight.
        largest = node.error if isinstance(node, Moments) else 64 * rows.data.weight
        least = NEGLIGIBLE * largest / node.weight + 2 * self.slack(node, (), rules)
        moved = evolve(moved, min_gain=max(moved.min_gain, least))
        fractions = rows.data.weights and any(w != int(w) for w in rows.data.weights.cells)
        if fractions and rules.measure.impurity is entropy:
            return evolve(moved, dialect=Unlucky(self.unit, self.cp))
        return moved


@frozen
class Unlucky(Rpart):
    """rpart where rounding does its worst to the information criterion.

    A class that has left a branch may keep a weight just below zero. Its logarithm is then NaN,
    and the split is never chosen.
    """

    def candidates(self, rows: Rows, rules: Rules, among: Sequence[Attribute]) -> Iterable[Split]:
        def safe(split: Split) -> bool:
            subtracted = split.branches[1:] if split.gap else split.branches
            return all(_classes(part) == _classes(split.known) for part in subtracted)

        return filter(safe, super().candidates(PlainRows(rows.sample, rules), rules, among))


def _classes(node: Summary) -> int:
    return len(node.shares) if isinstance(node, Tally) else 0


CLASS = evolve(CART, min_split=20, min_leaf=7, max_depth=30, zero_gain="stop", dialect=Rpart())
ANOVA = evolve(CLASS, criterion="squared-error")
