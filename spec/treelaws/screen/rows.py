"""The rows at a node as arrays: the second implementation of ``core``'s interface."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from treelaws.core.candidates import Grouping
from treelaws.core.dataset import Attribute, Dataset
from treelaws.core.rows import PlainRows, Rows, Sample
from treelaws.core.rules import Rules
from treelaws.core.splits import Split, Test, arity, branch
from treelaws.core.summary import Summary
from treelaws.core.sweep import Group
from treelaws.screen.shortlist import Cut, shortlist
from treelaws.screen.table import Table, covered
from treelaws.screen.targets import Array, Sums, Weights
from treelaws.screen.thresholds import LAST, ROW, narrowed


def screened(data: Dataset, rules: Rules, ties: bool = True, rows: Sequence[int] = ()) -> Rows:
    """All the rows of a data set, or just these: screened if the screen covers the work."""
    weights, rows = Weights(data), rows or data.rows
    if not covered(data, rules, weights):
        return PlainRows(Sample(data, tuple(map(data.example, rows))), rules)
    index = np.array(rows, np.int64)
    table = Table(data, rules, weights, index, ties)
    return ScreenedRows(table, index, table.lines)


class ScreenedRows:
    """Row numbers, and the sorted lines of the node above, from which theirs are cut on demand."""

    def __init__(
        self,
        table: Table,
        index: Array,
        above: Array,
        sums: Sums | None = None,
        summary: Summary | None = None,
    ) -> None:
        self.table, self.data, self.index, self.above = table, table.data, index, above
        self.sums = sums or table.target.sums(index)
        self.summary = summary or table.target.summary(self.sums)
        self.proposed: list[Cut] = []

    @cached_property
    def lines(self) -> Array:
        if self.above.shape[1] > len(self.index):
            self.above = narrowed(self.above, self.index, len(self.data.target.cells))
        return self.above

    @cached_property
    def sample(self) -> Sample:
        return Sample(self.data, tuple(map(self.data.example, sorted(self.index.tolist()))))

    def values(self, attribute: str) -> set[Any]:
        return set(map(self.data.cells[attribute].__getitem__, self.index.tolist()))

    def grouping(self, attribute: Attribute) -> Grouping:
        if attribute.name not in self.table.codes:
            return PlainRows(self.sample, self.table.rules).grouping(attribute)
        target, (codes, values) = self.table.target, self.table.codes[attribute.name]
        groups = [
            Group(values[code] if code < len(values) else None, target.summary(target.sums(rows)))
            for code, rows in _by_key(self.index, codes[self.index]).items()
        ]
        missing = groups.pop() if groups and groups[-1].value is None else None
        nothing = target.summary(target.sums(self.index[:0]))
        return Grouping(attribute, tuple(groups), missing, nothing)

    def candidates(self, rules: Rules, attributes: Sequence[Attribute]) -> Iterable[Split]:
        if rules.numeric_penalty or len(self.index) < 2:
            return PlainRows(self.sample, rules).candidates(rules, attributes)
        return shortlist(self, rules, attributes)

    def partition(self, test: Test) -> Sequence[ScreenedRows]:
        if cut := next((cut for cut in self.proposed if cut.made_by(test)), None):
            rows = cut.line & ROW
            halves = zip((rows[: cut.size], rows[cut.size :]), cut.sums, cut.summaries, strict=True)
            return [ScreenedRows(self.table, half, self.lines, s, own) for half, s, own in halves]
        divide = self._by_category if test.attribute in self.table.codes else self._by_number
        return [ScreenedRows(self.table, part, self.lines) for part in divide(test)]

    def _by_category(self, test: Test) -> list[Array]:
        codes, values = self.table.codes[test.attribute]
        present, position = np.unique(codes[self.index], return_inverse=True)
        taken = (branch(test, values[code] if code < len(values) else None) for code in present)
        keys = np.array([-1 if k is None else k for k in taken], int)[position]
        parts = _by_key(self.index, keys)
        return [parts.get(k, self.index[:0]) for k in range(arity(test))]

    def _by_number(self, test: Test) -> list[Array]:
        line, cells = (
            self.lines[self.table.line_of[test.attribute]],
            self.data.cells[test.attribute],
        )
        rows, known = line & ROW, int(line.searchsorted(LAST << 32))
        size = bisect_left(rows, True, hi=known, key=lambda row: branch(test, cells[row]) == 1)
        parts = [rows[:size], rows[size:known]]
        if test.missing is not None:
            parts[test.missing] = np.concatenate([parts[test.missing], rows[known:]])
        return parts


def _by_key(index: Array, keys: Array) -> dict[int, Array]:
    """The rows under each key, in the order of the keys."""
    order = keys.argsort(kind="stable")
    present, starts = np.unique(keys[order], return_index=True)
    return dict(zip(present.tolist(), np.split(index[order], starts[1:]), strict=False))
