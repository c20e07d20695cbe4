"""The rows at a node as arrays, and their division by a test."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from treelaws.core.dataset import Categorical
from treelaws.core.routing import Test, arity, branch
from treelaws.core.rules import Rules
from treelaws.core.sample import Sample
from treelaws.core.site import Site
from treelaws.core.summary import Medians, Summary
from treelaws.exact.numbers import ONE, Number
from treelaws.fast.running import Group
from treelaws.fast.screen.table import Screening, Table, covered
from treelaws.fast.screen.targets import Array, Sums, Weights
from treelaws.fast.screen.thresholds import LAST, ROW, narrowed
from treelaws.fast.sweep import Grouping, grouped

DEEP = 64
"""Below this depth a node keeps no arrays once it is divided, so that memory stays linear."""


def screened_rows(sample: Sample, rules: Rules, screening: Screening) -> ScreenedRows | None:
    """The sample's rows as arrays, if the screen covers the work."""
    weights = Weights(sample.data)
    if not covered(sample.data, rules, weights):
        return None
    index = np.fromiter(sample.rows, np.int64, len(sample.rows))
    table = Table(sample.data, rules, weights, index, screening)
    return ScreenedRows(table, index, table.lines)


def screened_partition(site: Site, test: Test) -> list[tuple[Sample, Summary]]:
    """What ``core.site.partition`` gives."""
    rows = cast(ScreenedRows, site.sample.rows)
    parts = rows.partition(test)
    if len(site.path) > DEEP and sum(map(len, parts)) == len(rows):
        rows.hand_down(parts)
    return [(Sample(rows.data, part), part.summary) for part in parts]


class Cut(NamedTuple):
    """What is known of a shortlisted test, for the partition to use again."""

    test: Test
    gap: tuple[Number, Number] | None
    line: Array
    size: int
    sums: Sequence[Sums]
    summaries: Sequence[Summary]

    def made_by(self, test: Test) -> bool:
        """Whether this test parts the rows in the same way."""
        own = self.test
        if test.attribute != own.attribute or own.missing not in (None, test.missing):
            return False
        return test == own or [branch(test, value) for value in self.gap or ()] == [0, 1]


class ScreenedRows(Mapping[int, Fraction]):
    """Whole rows, and the sorted lines of the node above, from which theirs are cut on demand."""

    def __init__(
        self,
        table: Table,
        index: Array,
        above: Array,
        sums: Sums | None = None,
        summary: Summary | None = None,
    ) -> None:
        self.table, self.data, self.size, self.above = table, table.data, len(index), above
        self.held: Array | Sequence[ScreenedRows] = index
        self.sums = sums or table.target.sums(index)
        self.summary = summary or table.target.summary(self.sums)
        self.proposed: list[Cut] = []

    @property
    def index(self) -> Array:
        """The numbers of the rows, gathered from the children if they were handed down."""
        if isinstance(self.held, np.ndarray):
            return self.held
        pieces, pending = [], list(self.held)
        while pending:
            if isinstance(held := pending.pop().held, np.ndarray):
                pieces.append(held)
            else:
                pending += held
        return np.concatenate(pieces)

    def hand_down(self, parts: Sequence[ScreenedRows]) -> None:
        for part in parts:
            part.held, part.above = part.index.copy(), part.lines
        self.held, self.above, self.proposed = parts, self.table.lines, []
        vars(self).pop("_whole", None)

    @property
    def lines(self) -> Array:
        if self.above.shape[1] > self.size:
            self.above = narrowed(self.above, self.index, len(self.data.target.cells))
        return self.above

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[int]:
        return iter(self._whole)

    def __getitem__(self, row: int) -> Fraction:
        return self._whole[row]

    @cached_property
    def _whole(self) -> dict[int, Fraction]:
        return dict.fromkeys(np.sort(self.index).tolist(), ONE)

    def category_sums(self, attribute: Categorical) -> dict[str | None, Sums]:
        """The sums of each category here, in order, and then of the missing values."""
        codes, values = self.table.codes[attribute.name]
        return {
            values[code] if code < len(values) else None: self.table.target.sums(rows)
            for code, rows in _by_key(self.index, codes[self.index]).items()
        }

    def grouping(self, site: Site, attribute: Categorical) -> Grouping:
        if isinstance(self.summary, Medians):
            return grouped(site, attribute)
        each = self.category_sums(attribute).items()
        groups = [Group(value, self.table.target.summary(sums)) for value, sums in each]
        missing = groups.pop() if groups and groups[-1].value is None else None
        return Grouping(site, attribute, tuple(groups), missing)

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
