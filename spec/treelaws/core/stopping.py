"""Stopping: every reason for a node to be a leaf."""

from collections.abc import Iterator, Sequence
from enum import Enum
from fractions import Fraction

from treelaws.core.dataset import Attribute
from treelaws.core.place import Place
from treelaws.core.rows import Rows
from treelaws.core.rules import Rules
from treelaws.core.splits import Split, Test


class Stop(Enum):
    """The stop cases. The first that holds is the one that a leaf carries."""

    NO_EXAMPLES = "no-examples"
    PURE = "pure"
    DEPTH = "depth"
    TOO_FEW_ROWS = "too-few-rows"
    LOW_IMPURITY = "low-impurity"
    NO_ATTRIBUTES = "no-attributes"
    NO_SPLIT = "no-split"
    LOW_GAIN = "low-gain"
    VALIDATION = "validation"
    PRUNED = "pruned"


def stops(rows: Rows, rules: Rules, place: Place) -> Iterator[Stop]:
    """The cases that hold whatever splits there may be."""
    summary = rows.summary
    if not summary.weight:
        yield Stop.NO_EXAMPLES
    if not summary.error:
        yield Stop.PURE
    if rules.max_depth is not None and len(place.path) >= rules.max_depth:
        yield Stop.DEPTH
    if summary.rows < rules.min_split:
        yield Stop.TOO_FEW_ROWS
    if rules.min_impurity and summary.weight:
        impurity = rules.measure.impurity(summary)
        yield from [Stop.LOW_IMPURITY] if impurity < rules.min_impurity else []


def exhausted(rows: Rows, rules: Rules, attributes: Sequence[Attribute]) -> Stop:
    """Why there is no split: every attribute is constant here, or the limits forbid them all."""
    unseen = {None} if rules.missing == "fractional" else set()
    varies = any(len(rows.values(attribute.name) - unseen) > 1 for attribute in attributes)
    return Stop.NO_SPLIT if varies else Stop.NO_ATTRIBUTES


def vetoes(split: Split, rows: Rows, rules: Rules, place: Place) -> Iterator[Stop]:
    """The cases in which a best split is not worth making."""
    if rules.min_gain and split.gain < rules.min_gain:
        yield Stop.LOW_GAIN
    if rules.zero_gain == "stop" and split.gain == 0:
        yield Stop.LOW_GAIN
    if rules.pre_pruning:
        before, after = validation_losses(split.test, rows, rules, place)
        yield from [Stop.VALIDATION] if after > before else []


def validation_losses(
    test: Test, rows: Rows, rules: Rules, place: Place
) -> tuple[Fraction, Fraction]:
    """The loss on the validation rows here, with this node a leaf, and with its children leaves."""
    parts = [part.summary for part in rows.partition(test)]
    *below, untaken = place.below(test, rows.summary, parts, rules)
    after = sum(map(Place.loss, below, parts), untaken.loss(rows.summary))
    return place.loss(rows.summary), after
