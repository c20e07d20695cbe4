"""Every threshold of a batch of nodes, scored at once. An array has the axes line, node and cut."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
from attrs import frozen

from treelaws.core.rules import Rules
from treelaws.fast.screen.arithmetic import Array
from treelaws.fast.screen.cuts import Places
from treelaws.fast.screen.lines import BLOCK, ROW
from treelaws.fast.screen.scoring import Scoring
from treelaws.fast.screen.table import Table
from treelaws.fast.screen.weights import LIGHTEST, Batch


class Scored(NamedTuple):
    """The cuts of some lines. One that is surely not admissible scores -inf."""

    lines: Array
    scores: Array
    sure: Array
    """The same, with -inf also where floats cannot tell whether a limit is met."""
    ranks: Array
    """The rank before each cut, and then the one after the last."""

    def places(self, chosen: Array) -> Places:
        """The cuts at these positions in the flattened scores."""
        count, width = self.scores.shape[1:]
        stretch = chosen // width
        (line, node), at = np.divmod(stretch, count), chosen + stretch
        sure = self.sure.take(chosen) > -np.inf
        return Places(node, self.lines[line], self.ranks.take(at), self.ranks.take(at + 1), sure)


@frozen
class Scan:
    """A batch, with what its cuts are scored and limited by."""

    table: Table
    batch: Batch
    scoring: Scoring
    rules: Rules
    least_weight: Fraction
    """What each side must weigh."""
    sorted_lines: Callable[[], Array] | None = None
    """The sorted lines of a node that is alone in its batch."""

    def scored(self, lines: Array) -> Iterator[Scored]:
        table, step = self.table, max(1, BLOCK // self.batch.numbers.size)
        for block in (lines[start : start + step] for start in range(0, len(lines), step)):
            bins = int(table.tops[block].max())
            few = bins * self.scoring.kinds <= 2 * self.batch.size
            plain = not (table.gappy[block].any() or table.screening.apart)
            if few and plain and self.scoring.followed is not None:
                yield self._by_counting(block, bins)
            else:
                yield self._in_order(block, *self._sorted(block))

    @cached_property
    def _ranks(self) -> Array:
        return self.table.ranks_by_row.take(self.batch.numbers, axis=0).transpose(2, 0, 1).copy()

    def _sorted(self, lines: Array) -> tuple[Array, Array]:
        """The ranks and marks of each node's rows, in the order of each line."""
        if self.sorted_lines:
            keys = self.sorted_lines()[lines, None]
            return keys >> 32, self._marks_by_row.take(keys & ROW)
        places = lines[:, None, None] * self.table.ranks.shape[1] + self.batch.numbers
        keys = self.table.ranks.take(places).astype(np.int64) << 32 | self.scoring.marks
        keys.sort()
        return keys >> 32, keys & ROW

    @cached_property
    def _marks_by_row(self) -> Array:
        marks = np.empty(self.table.ranks.shape[1], self.scoring.marks.dtype)
        marks[self.batch.numbers] = self.scoring.marks
        return marks

    def _by_counting(self, lines: Array, bins: int) -> Scored:
        """Where values are few, the rows of each class are counted into a bin for each value."""
        scoring, shape = self.scoring, (len(lines), len(self.batch.numbers), bins)
        size = math.prod(shape)
        slots = self._ranks[lines] + np.arange(0, size, bins).reshape(*shape[:2], 1)
        slots += scoring.marks * np.int64(size)
        counts = np.bincount(slots.ravel(), minlength=scoring.kinds * size).reshape(-1, *shape)
        held, before = counts.sum(axis=0), counts[scoring.followed].cumsum(axis=-1).astype(float)
        sizes = held.cumsum(axis=-1)
        rest = self.batch.size - sizes
        scores = scoring.formula(before, np.maximum(sizes, 1))
        scores += scoring.formula(before[..., -1:] - before, np.maximum(rest, 1))
        # A cut lies before each value that is here, and after the last one that was.
        scores, lesser = scores[..., :-1], np.minimum(sizes, rest)[..., :-1]
        scores[(held[..., 1:] == 0) | (lesser < self._fewest(self.least_weight))] = -np.inf
        ranks = np.maximum.accumulate((held > 0) * np.arange(bins), axis=-1)
        return Scored(lines, scores, scores, ranks)

    def _in_order(self, lines: Array, ranks: Array, marks: Array) -> Scored:
        batch = self.batch
        weights, known = None if batch.weights is None else batch.weights.take(marks), None
        if self.table.sets_aside and self.table.gappy[lines].any():
            known = ranks < self.table.tops[lines, None, None]
            weights = known * (1.0 if weights is None else weights)
        sides = None if weights is None else np.maximum(_running(weights), LIGHTEST)
        scores = self._scores(marks, weights, sides)
        scores[self._no_cuts(lines, ranks)] = -np.inf
        if known is None and batch.fractions is None:
            fewest = self._fewest(self.least_weight if sides is None else Fraction(0))
            scores[..., : fewest - 1] = scores[..., batch.size - fewest :] = -np.inf
        sure = scores
        for amounts, limit, error in () if sides is None else self._limits(marks, sides, known):
            lesser = amounts.min(axis=0)
            sure = np.where(lesser >= limit + error, sure, -np.inf)
            scores = np.where(lesser >= limit - error, scores, -np.inf)
        return Scored(lines, scores, sure, ranks)

    def _scores(self, marks: Array, weights: Array | None, sides: Array | None) -> Array:
        scoring = self.scoring
        if scoring.sweep and (weights is None or not scoring.channels):
            return scoring.sweep(marks)
        assert scoring.channels
        sums = (_running(x if weights is None else x * weights) for x in scoring.channels(marks))
        before, after = scoring.formula(sums, self._sizes if sides is None else sides)
        scores: Array = before + after
        return scores

    @cached_property
    def _sizes(self) -> Array:
        return _running(np.ones((1, 1, self.batch.size)))

    def _no_cuts(self, lines: Array, ranks: Array) -> Array:
        """Where two neighbours are not parted, or where another line makes the same cut."""
        table, low, high = self.table, ranks[..., :-1], ranks[..., 1:]
        barred: Array = low == high
        if table.sets_aside:
            barred |= high == table.tops[lines, None, None]
        elif (second := table.first_line[lines] != lines).any():
            barred[second] |= (low[second] == 0) | (low[second, :, :1] != 0)
        if apart := table.screening.apart:
            values = table.floats[lines[:, None, None], ranks]
            low, high = values[..., :-1], values[..., 1:]
            barred |= ~(apart(low, high) | np.isnan(low) | np.isnan(high))
        return barred

    def _fewest(self, least_weight: Fraction) -> int:
        """The rows that a side needs, where each is whole."""
        return min(math.ceil(max(self.rules.min_leaf, least_weight)) or 1, self.batch.size)

    def _limits(
        self, marks: Array, sides: Array, known: Array | None
    ) -> Iterator[tuple[Array, float, Array]]:
        """Each limit that is tried in floats: what the two sides have, its size, and the error."""
        batch, most = self.batch, 2 * self.batch.size
        if self.least_weight:
            yield sides, float(min(self.least_weight / self.table.weights.unit, most)), batch.error
        if batch.fractions is None and (known is None or self.rules.min_leaf <= 1):
            return
        rows = np.ones(marks.shape) if batch.fractions is None else batch.fractions.take(marks)
        counts, weight = _running(rows if known is None else rows * known), sides.sum(axis=0)
        if known is not None and self.rules.missing == "fractional":
            counts += (rows * ~known).sum(axis=-1, keepdims=True) * sides / weight
        if self.rules.min_leaf:
            yield counts, float(min(self.rules.min_leaf, most)), most * batch.error / weight


def _running(values: Array) -> Array:
    """The sums before and after each cut. Neither is a difference, so nothing cancels."""
    sums = np.empty((2, *values.shape[:-1], values.shape[-1] - 1))
    values[..., :-1].cumsum(axis=-1, out=sums[0])
    values[..., :0:-1].cumsum(axis=-1, out=sums[1, ..., ::-1])
    return sums
