"""Lowering a threshold to a value of the table, by a search of the sorted values."""

from bisect import bisect_right
from collections.abc import Sequence

from attrs import evolve

from treelaws.core.dataset import number
from treelaws.core.routing import Threshold
from treelaws.core.selection import best_by_gain, best_by_ratio, select
from treelaws.core.site import Site
from treelaws.core.splits import Split
from treelaws.fast.screen.rows import rows_of


def screened_select(site: Site, candidates: Sequence[Split]) -> Sequence[Split]:
    """What ``core.selection.select`` gives."""
    rules = site.rules
    if rules.thresholds != "training":
        return select(site, candidates)
    if rules.measure.by_ratio:
        return [_lowered(site, split) for split in best_by_ratio(candidates, rules.average_gain)]
    return [_lowered(site, split) for split in best_by_gain(candidates)]


def _lowered(site: Site, split: Split) -> Split:
    if not isinstance(test := split.test, Threshold):
        return split
    cells, rows = site.data.cells[test.attribute], rows_of(site).table.first_rows(test.attribute)
    above = bisect_right(rows, test.threshold, key=lambda row: number(cells[row]))
    return evolve(split, test=evolve(test, threshold=number(cells[rows[above - 1]])))
