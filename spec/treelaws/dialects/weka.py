"""Weka's J48 and Id3. J48 is C4.5 with a tolerance in every comparison, and no ties."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import ClassVar

from attrs import evolve, frozen

from treelaws.audit.findings import Finding, difference
from treelaws.audit.rounding import Dialect
from treelaws.audit.seat import Seat
from treelaws.core import stopping
from treelaws.core.candidates import admissible, candidates
from treelaws.core.dataset import Attribute, Categorical, Column, Dataset, Numeric
from treelaws.core.exact import ZERO, Score, exact, log2, total
from treelaws.core.impurity import entropy
from treelaws.core.place import Place
from treelaws.core.pruning.collapse import Collapse
from treelaws.core.pruning.error_based import ErrorBased
from treelaws.core.rows import Rows
from treelaws.core.rules import C45, ID3, Rules
from treelaws.core.splits import Split, Threshold
from treelaws.core.stopping import Stop
from treelaws.core.summary import Summary, Tally

EPSILON = Fraction(1, 10**6)
"""Weka holds two numbers to be equal unless they differ by more than this."""


@frozen
class J48Steps(Dialect):
    """J48's candidates, selection and stopping. Its ``-M`` is the rules' ``min_branch_weight``."""

    drops_unlabelled: ClassVar[bool] = True

    def stops(self, rows: Rows, rules: Rules, place: Place) -> Iterator[Stop]:
        yield from stopping.stops(rows, rules, place)
        if rows.summary.error < EPSILON:
            yield Stop.PURE
        if 2 * rules.min_branch_weight - rows.summary.weight > EPSILON:
            yield Stop.TOO_FEW_ROWS

    def admits(self, split: Split, rows: Rows, rules: Rules) -> bool:
        least = _least_weight(split, rules) - EPSILON
        heavy = sum(part.weight > least for part in split.branches) >= 2
        limited = rules.min_leaf or rules.min_leaf_weight
        return heavy and not (limited and not admissible(split, evolve(rules, min_branch_weight=0)))

    def candidates(self, rows: Rows, rules: Rules, among: Sequence[Attribute]) -> Iterable[Split]:
        """The one split that stands for each attribute."""
        for attribute in among:
            grouping = rows.grouping(attribute)
            own = [
                split
                for split in candidates(grouping, rules)
                if (not split.gap or float(split.gap[0]) + 1e-5 < float(split.gap[1]))
                and self.admits(split, rows, rules)
            ]
            if isinstance(attribute, Categorical):
                yield from [_scan(own, lambda s: s.gain) or own[0]] if own else []
                continue
            known = sum(len(group.examples) for group in grouping.groups)
            if own and 2 * _least_weight(own[0], rules) - known <= EPSILON:
                best = _scan(_contending(own, rows.summary.weight, rules), lambda split: split.gain)
                if best and rules.numeric_penalty:
                    best = evolve(best, penalty=log2(Fraction(len(own))) / rows.summary.weight)
                yield from [best] if best and best.gain >= EPSILON else []

    def select(self, splits: Iterable[Split], rows: Rows, rules: Rules) -> Sequence[Split]:
        standing, data = list(splits), rows.data
        if rules.average_gain:
            many = Fraction(3, 10) * len(data.target.cells) - EPSILON
            few = {
                a.name for a in data.attributes if isinstance(a, Numeric) or len(a.values) <= many
            }
            gains = [split.gain for split in standing if split.test.attribute in few or not few]
            bar = total(gains) - Fraction(len(gains), 1000)
            standing = [split for split in standing if gains and len(gains) * split.gain >= bar]
        best = _scan(standing, lambda split: split.score)
        return [_moved(best, data) if rules.thresholds == "training" else best] if best else []

    def slack(self, node: Summary, parts: Sequence[Summary], rules: Rules) -> Fraction:
        """None for a split: the tolerance already settles whatever rounding could."""
        return ZERO if parts else super().slack(node, parts, rules)


def _least_weight(split: Split, rules: Rules) -> Fraction:
    """For a threshold: a tenth of the weight per class, but at least M and at most 25."""
    least = rules.min_branch_weight
    if not (isinstance(split.test, Threshold) and isinstance(split.known, Tally)):
        return least
    tenth = split.known.weight / (10 * len(split.known.classes))
    return least if tenth - least < EPSILON else Fraction(25) if tenth - 25 > EPSILON else tenth


def _scan(splits: Iterable[Split], score: Callable[[Split], Score]) -> Split | None:
    """Starting from zero, take each split that beats the last one taken by the tolerance."""
    best: Split | None = None
    for split in splits:
        if difference(score(best) if best else ZERO, score(split)) > EPSILON:
            best = split
    return best


def _contending(splits: Sequence[Split], weight: Fraction, rules: Rules) -> Sequence[Split]:
    """The splits that the scan's result can depend on: those chained to the best by tolerances."""
    if rules.measure.impurity is not entropy:
        return splits

    def bits(part: Summary) -> float:
        assert isinstance(part, Tally)
        shares = [float(count / part.weight) for count in part.counts if count]
        return float(part.weight / weight) * sum(p * math.log2(p) for p in shares if p)

    rough = [sum(map(bits, split.branches)) for split in splits]
    bar = max(rough)
    for gain in sorted(rough, reverse=True):
        bar = gain if bar - gain < 2e-6 else bar
    return [split for split, gain in zip(splits, rough, strict=True) if gain >= bar]


def _moved(split: Split, data: Dataset) -> Split:
    """The threshold lowered to a value of the table, and raised over any within the tolerance."""
    if not isinstance(test := split.test, Threshold):
        return split
    cells, limit = data.cells[test.attribute], test.threshold + EPSILON
    exactly = {cell: exact(cell) for cell in set(cells) - {None}}
    taken = None
    for value in (exactly[cell] for cell in cells if cell is not None):
        if value < limit and (taken is None or value - taken > EPSILON):
            taken = value
    assert taken is not None
    values = sorted(exactly.values())
    threshold = values[bisect_left(values, taken + EPSILON) - 1]
    return evolve(split, test=evolve(test, threshold=threshold))


@frozen
class Id3Steps(Dialect):
    """Weka's Id3 ignores weights, and prints ``null`` for an empty branch."""

    drops_unlabelled: ClassVar[bool] = True
    reviewed: ClassVar[tuple[str, ...]] = ("leaf.value",)

    def seen(self, data: Dataset) -> Dataset:
        labelled = [int(cell is not None) for cell in data.target.cells]
        return evolve(data, weights=Column(Numeric(""), labelled))

    def review(
        self, findings: Sequence[Finding], root: Seat, summaries: Mapping[int, Summary]
    ) -> Sequence[Finding]:
        return [f for f in findings if summaries[f.node].weight or f.chosen != "null"]


COLLAPSE = Collapse(margin=Fraction(1, 1000))
ERROR_BASED = ErrorBased(margin=Fraction(1, 10) + EPSILON)

J48_UNPRUNED = evolve(
    C45,
    min_split=0,
    min_leaf=0,
    min_branch_weight=2,
    average_gain=True,
    numeric_penalty=True,
    thresholds="training",
    pruning=[COLLAPSE],
    dialect=J48Steps(),
)
J48 = evolve(J48_UNPRUNED, pruning=[COLLAPSE, ERROR_BASED])
WEKA_ID3 = evolve(ID3, min_gain=EPSILON, dialect=Id3Steps())
