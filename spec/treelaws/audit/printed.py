"""A threshold that was rounded for printing stands for an interval."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from attrs import evolve
from toolz import unique

from treelaws.audit.remarks import Cause, Remark
from treelaws.audit.visit import Visit
from treelaws.core.decision import Outcome
from treelaws.core.routing import Test, Threshold, branch
from treelaws.core.site import Site
from treelaws.core.splits import Split
from treelaws.core.tree import Branch, Node
from treelaws.exact.numbers import exact


def readings(visit: Visit, test: Test, right: Sequence[Outcome], model: Node | None) -> list[Test]:
    """The tests that a printed threshold may stand for: the right ones in reach, or itself."""
    blur = visit.node.blur or visit.audit.tree.blur
    if not (blur and isinstance(test, Threshold)):
        return [test]
    reach, at = blur + 4 * visit.audit.floats.unit * abs(test.threshold), test.threshold
    if side_is_omitted(visit, test):
        test = evolve(test, missing=1)
    as_printed, moved = [], []
    for low, high, missing in _right_ranges(visit.site, test.attribute, right, model):
        own = evolve(test, missing=missing) if visit.audit.tree.omits_missing else test
        if (low < at <= high) if test.strict else (low <= at < high):
            as_printed.append(own)
        elif low - reach <= at <= high + reach:
            moved.append(evolve(own, threshold=(low + high) / 2))
    return list(unique([*as_printed, *moved])) or [test]


def judge_reading(visit: Visit, stated: Test, read: Test) -> Iterator[Remark]:
    """What the print got wrong or left out, if the test is read in this way."""
    if not isinstance(stated, Threshold) or stated == read:
        return
    values = visit.site.sample.values(stated.attribute) - {None}
    if any(branch(stated, value) != branch(read, value) for value in values):
        yield visit.remark("split.best", "rounding", Cause.AS_PRINTED, stated, [read])
    if side_is_omitted(visit, stated):
        what = "the side that missing values take"
        yield visit.remark("tree.omitted", "unchecked", Cause.OMITTED, stated, what=what)


def side_is_omitted(visit: Visit, test: Test) -> bool:
    return visit.audit.tree.omits_missing and None in visit.site.sample.values(test.attribute)


def _right_ranges(
    site: Site, attribute: str, right: Sequence[Outcome], model: Node | None
) -> Iterator[tuple[Fraction, Fraction, int | None]]:
    """The least and the greatest value of each right threshold, and its side for missing values."""
    for split in right:
        if isinstance(split, Split) and split.gap and split.test.attribute == attribute:
            if site.rules.thresholds == "training" and isinstance(split.test, Threshold):
                yield split.test.threshold, split.test.threshold, split.test.missing
            else:
                yield exact(split.gap[0]), exact(split.gap[1]), split.test.missing
    test = model.test if isinstance(model, Branch) else None
    if isinstance(test, Threshold) and test.attribute == attribute:
        yield test.threshold, test.threshold, test.missing
