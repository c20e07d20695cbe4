"""A threshold that was rounded for printing stands for an interval."""

from collections.abc import Sequence
from fractions import Fraction

from attrs import evolve

from treelaws.audit.seat import Seat
from treelaws.core.exact import exact
from treelaws.core.splits import Split, Test, Threshold
from treelaws.core.stopping import Stop
from treelaws.core.tree import Branch, Node


def readings(
    test: Test, seat: Seat, right: Sequence[Stop | Split], model: Node | None
) -> list[Test]:
    """The tests that a printed threshold may stand for: the right ones in reach, or itself."""
    if not (seat.tree.blur and isinstance(test, Threshold)):
        return [test]
    reach = seat.tree.blur + 4 * seat.dialect.unit * abs(test.threshold)
    moved = seat.rules.thresholds == "training"
    gaps: list[tuple[Fraction, Fraction]] = [
        (split.test.threshold,) * 2 if moved else (exact(split.gap[0]), exact(split.gap[1]))
        for split in right
        if isinstance(split, Split) and isinstance(split.test, Threshold)
        if split.gap and split.test.attribute == test.attribute
    ]
    if isinstance(model, Branch) and isinstance(own := model.test, Threshold):
        gaps += [(own.threshold, own.threshold)] * (own.attribute == test.attribute)
    found: list[Test] = [
        test
        if low <= test.threshold < high and not test.strict
        else evolve(test, threshold=(low + high) / 2)
        for low, high in gaps
        if low - reach <= test.threshold <= high + reach
    ]
    return list(dict.fromkeys(found)) or [test]
