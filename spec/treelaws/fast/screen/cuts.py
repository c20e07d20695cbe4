"""A few cuts of a batch of nodes, summed exactly."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from treelaws.fast.screen.arithmetic import Array
from treelaws.fast.screen.table import Table
from treelaws.fast.screen.weights import Batch, Sums


class Places(NamedTuple):
    """Some cuts: each one's node and line, the ranks around it, and whether it is admissible."""

    nodes: Array
    lines: Array
    lows: Array
    highs: Array
    sure: Array

    def at(self, chosen: Array) -> "Places":
        return Places(*(each[chosen] for each in self))


class Cut(NamedTuple):
    """A gap between two ranks of a line, with the exact sums on each side of it."""

    line: int
    low: int
    high: int
    gappy: bool
    """Whether some row here lacks the value."""
    before: Sums
    after: Sums


def exact_cuts(
    table: Table, batch: Batch, places: Places, rivals: Array | None = None
) -> Iterator[tuple[int, Cut]]:
    """Each cut with its node, in ``core``'s order.

    Cuts that have the same number in ``rivals`` compete, and some that cannot win are left out.
    """
    if not len(places.lines):
        return iter(())
    order = np.lexsort([-places.lines, places.lows, table.first_line[places.lines], places.nodes])
    if rivals is not None and batch.size == 2 and not table.screening.ties:
        order = order[np.diff(rivals[order], prepend=-1) > 0]  # Two rows part in only one way.
    places = places.at(order)
    before, after, missing = _sums(table, batch, places)
    gappy = (missing[:, 0] > 0) | (table.first_line[places.lines] != places.lines)
    after = after if table.sets_aside else after + missing
    if rivals is not None:
        kept = _unbeaten(table, before, after, rivals[order], places.sure)
        places, gappy, before, after = places.at(kept), gappy[kept], before[kept], after[kept]
    fields = (each.tolist() for each in (places.lines, places.lows, places.highs, gappy))
    cuts = map(Cut, *fields, map(tuple, before.tolist()), map(tuple, after.tolist()))
    return zip(places.nodes.tolist(), cuts, strict=True)


def _sums(table: Table, batch: Batch, places: Places) -> Array:
    """The sums before each cut, after it, and of the rows with the top rank.

    The lines are laid end to end, and each row is added to the stretch that it falls in.
    """
    pairs = places.nodes * len(table.names) + places.lines
    stretches = _distinct(pairs)
    own, (nodes, lines) = stretches.searchsorted(pairs), np.divmod(stretches, len(table.names))
    rows, top = batch.rows(nodes), table.tops[places.lines]
    ranks = table.ranks.take(rows.numbers + lines[:, None] * table.ranks.shape[1])
    keys = ranks + (np.arange(len(stretches)) << 32)[:, None]
    marks = (own << 32) + np.array([0 * top - 1, places.lows, top - 1, top])
    bounds = _distinct(marks)
    groups, rows = bounds.searchsorted(keys.ravel()), rows.flat()
    if len(stretches) == 1:  # The largest group is then the node less the others.
        largest = np.bincount(groups).argmax()
        others = groups != largest
        sums = table.target.sums(rows.where(others), groups.compress(others), len(bounds))
        sums[largest] = np.array(batch.sums[nodes[0]], sums.dtype) - sums.sum(axis=0)
    else:
        sums = table.target.sums(rows, groups, len(bounds))
    running: Array = sums.cumsum(axis=0)[bounds.searchsorted(marks)]
    return running[1:] - running[:-1]


def _distinct(values: Array) -> Array:
    """``np.unique``, without its overhead."""
    values = np.sort(values, axis=None)
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


def _unbeaten(table: Table, before: Array, after: Array, rivals: Array, sure: Array) -> Array:
    """Which cuts are not beaten, in exact fractions, by the first of their rivals."""
    first = rivals.searchsorted(rivals)
    kept: Array = (first == np.arange(len(first))) | ~sure[first]
    if not kept.all():
        left, right = table.target.exact_scores(before), table.target.exact_scores(after)
        if left is None or right is None:
            return np.ones_like(kept)
        a, b, c, d = (each.astype(object) for each in (*left, *right))
        above, below = a * d + c * b, b * d
        lead = above * below[first] - above[first] * below
        kept |= lead >= 0 if table.screening.ties else lead > 0
    return kept
