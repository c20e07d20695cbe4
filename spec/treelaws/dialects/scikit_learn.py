"""scikit-learn's rules and rounding: float32 inputs, and sums that are not centred."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np
from attrs import evolve, field, frozen

from treelaws.audit.findings import Finding
from treelaws.audit.rounding import UNBOUNDED, Dialect, size
from treelaws.audit.seat import Seat
from treelaws.core.dataset import Column, Dataset, Numeric
from treelaws.core.errors import require
from treelaws.core.exact import ZERO, exact
from treelaws.core.impurity import entropy
from treelaws.core.place import Place
from treelaws.core.rows import PlainRows, Rows, Sample
from treelaws.core.rules import CART, Order, Rules, not_negative
from treelaws.core.splits import Split, Test
from treelaws.core.stopping import Stop
from treelaws.core.summary import Moments, Summary, Tally
from treelaws.dialects.best_first import review_leaf_limit

EPSILON = Fraction(1, 2**52)
"""An impurity up to this counts as none, and an improvement may fall this far short."""


@frozen
class ScikitLearn(Dialect):
    """The parameters of scikit-learn that the textbook has no word for."""

    min_impurity_decrease: Fraction = field(default=ZERO, converter=exact, validator=not_negative)
    max_leaf_nodes: int | None = field(default=None, validator=not_negative)
    max_features: int | None = field(default=None, validator=not_negative)

    reviewed: ClassVar[tuple[str, ...]] = ("stop.early", "prune.cut")

    def notes(self) -> tuple[str, ...]:
        drawn = (
            f"max_features is {self.max_features}, and the draws are not recorded: a split has to "
            "be the best on its own feature, and a leaf needs one feature that cannot be split."
        )
        return (drawn,) if self.max_features else ()

    def seen(self, data: Dataset) -> Dataset:
        return evolve(data, columns=map(_as_float32, data.columns))

    @staticmethod
    def apart(low: Any, high: Any) -> Any:
        """Whether a cut may fall between two neighbours. The screen asks it of whole arrays."""
        return np.float32(high) > np.float32(low) + np.float32(1e-7)

    def admits(self, split: Split, rows: Rows, rules: Rules) -> bool:
        return super().admits(split, rows, rules) and bool(not split.gap or self.apart(*split.gap))

    def vetoes(self, split: Split, rows: Rows, rules: Rules, place: Place) -> Iterator[Stop]:
        yield from super().vetoes(split, rows, rules, place)
        least = self.min_impurity_decrease
        if least and split.gain * (rows.summary.weight / rows.data.weight) < least:
            yield Stop.LOW_GAIN

    def narrowed(self, rules: Rules, rows: Rows, test: Test | None) -> Sequence[Rules]:
        if not (self.max_features and rows.summary.error):
            return [rules]
        varying = (name for name in rows.data.cells if len(rows.values(name)) > 1)
        names = [test.attribute] if test else varying
        return [evolve(rules, order=[Order([name])]) for name in names] or [rules]

    def review(
        self, findings: Sequence[Finding], root: Seat, summaries: Mapping[int, Summary]
    ) -> Sequence[Finding]:
        if self.max_leaf_nodes or self.max_features:
            why = "; but ccp_alpha is not modelled with max_leaf_nodes or max_features"
            findings = [
                evolve(f, grade="unchecked", message=f.message + why)
                if f.rule == "prune.cut" and f.grade == "violation"
                else f
                for f in findings
            ]
        if self.max_leaf_nodes:
            return review_leaf_limit(findings, root, summaries, self.max_leaf_nodes)
        return findings

    def slack(self, node: Summary, parts: Sequence[Summary], rules: Rules) -> Fraction:
        if any(self.swamped(node, part.weight) for part in parts):
            return UNBOUNDED
        largest = max(_magnitude(part, rules) for part in (node, *parts) if part.weight)
        return 32 * self.drift(node) * largest

    def impurity_slack(self, node: Summary, place: Place, rules: Rules) -> Fraction:
        """A child's impurity comes from its parent's sums, and so has its parent's error."""
        parent = place.parent or node
        return self.slack(parent, [node], rules) * parent.weight / node.weight

    def pruning_slack(self, data: Dataset, rules: Rules) -> Fraction:
        rows = PlainRows(Sample.of(data), rules)
        examples = rows.sample.examples
        extremes = [
            min(examples, key=lambda example: example.weight),
            *(pick(examples, key=lambda example: example.target) for pick in (min, max)),
        ]
        return 2 * self.slack(rows.summary, [rows.summarise([e]) for e in extremes], rules)

    def nudged(self, rules: Rules, rows: Rows, place: Place, sign: int) -> Rules:
        node = rows.summary
        held, best = self.impurity_slack(node, place, rules), self.slack(node, (), rules)
        if not isinstance(node, Tally):
            plain, examples = PlainRows(rows.sample, rules), rows.sample.examples
            furthest = max(examples, key=lambda example: abs(Fraction(example.target)))
            best = 32 * self.drift(node) * _magnitude(plain.summarise([furthest]), rules)
        error = (held + 2 * best) * node.weight / rows.data.weight + EPSILON * (sign < 0)
        least = max(self.min_impurity_decrease + sign * error, ZERO)
        moved = super().nudged(rules, rows, place, sign)
        return evolve(
            moved,
            min_impurity=max(moved.min_impurity, (EPSILON + held) * sign),
            dialect=evolve(self, min_impurity_decrease=least),
        )


def _magnitude(node: Summary, rules: Rules) -> Fraction:
    if isinstance(node, Moments):
        return node.squares / node.weight
    return size(node) * (64 if rules.measure.impurity is entropy else 1)


def _as_float32(column: Column) -> Column:
    if not isinstance(column.attribute, Numeric):
        return column
    try:
        with np.errstate(over="ignore"):
            values = np.array(column.cells, float).astype(np.float32)
    except OverflowError:
        values = np.array([np.inf])
    require(not np.isinf(values).any(), f"{column.name!r} holds a number too large for float32")
    cells = values.astype(float).tolist()
    return Column(
        column.attribute, cells if column.complete else (c if c == c else None for c in cells)
    )


CLASSIFIER = evolve(CART, dialect=ScikitLearn())
REGRESSOR = evolve(CLASSIFIER, criterion="squared-error")
