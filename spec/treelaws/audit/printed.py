"""A threshold that was rounded for printing stands for an interval."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from attrs import evolve
from toolz import unique

from treelaws.audit.visit import Visit
from treelaws.core.decision import Outcome
from treelaws.core.routing import Test, Threshold
from treelaws.core.site import Site
from treelaws.core.splits import Split
from treelaws.core.tree import Branch, Node
from treelaws.exact.numbers import exact


def readings(visit: Visit, test: Test, right: Sequence[Outcome], model: Node | None) -> list[Test]:
    """The tests that a printed threshold may stand for: the right ones in reach, or itself."""
    blur = visit.audit.tree.blur
    if not (blur and isinstance(test, Threshold)):
        return [test]
    reach = blur + 4 * visit.audit.unit * abs(test.threshold)
    found: list[Test] = [
        test
        if low <= test.threshold < high and not test.strict
        else evolve(test, threshold=(low + high) / 2)
        for low, high in _right_ranges(visit.site, test.attribute, right, model)
        if low - reach <= test.threshold <= high + reach
    ]
    return list(unique(found)) or [test]


def _right_ranges(
    site: Site, attribute: str, right: Sequence[Outcome], model: Node | None
) -> Iterator[tuple[Fraction, Fraction]]:
    """The least and the greatest value of each right threshold on the attribute."""
    for split in right:
        if isinstance(split, Split) and split.gap and split.test.attribute == attribute:
            if site.rules.thresholds == "training" and isinstance(split.test, Threshold):
                yield split.test.threshold, split.test.threshold
            else:
                yield exact(split.gap[0]), exact(split.gap[1])
    test = model.test if isinstance(model, Branch) else None
    if isinstance(test, Threshold) and test.attribute == attribute:
        yield test.threshold, test.threshold
