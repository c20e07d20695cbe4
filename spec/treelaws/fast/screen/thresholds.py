"""Every threshold of every numeric attribute, scored at once from columns that are sorted once.

A *line* is a node's rows in the order of one attribute, each as ``rank << 32 | row``. An attribute
with missing values has two: one with them last, and one with them first.
"""

from collections.abc import Callable, Sequence

import numpy as np

from treelaws.core.dataset import Column
from treelaws.core.rules import Rules
from treelaws.fast.screen.targets import EPS, Array, Scoring, Weights, codes

ROW = 2**32 - 1
FIRST, LAST = -1, 2**31 - 1
"""The rank of a missing value, in each of its two lines."""

BLOCK = 2**15
"""So many cuts are scored at a time, to stay in the processor's cache."""


def sorted_lines(column: Column, index: Array) -> list[Array]:
    """The column's line of these rows, or its two lines."""
    if float in column.types:
        keys = np.fromiter(column.cells, float, len(column.cells))[index]
    else:
        # Exact numbers may differ by less than a float can show, so they are ranked as they are.
        values = sorted(set(column.numbers))
        keys = codes(column.cells, values)[index].astype(float)
        keys[keys == len(values)] = np.nan
    order = keys.argsort()
    keys, rows = keys[order], index[order]
    known = len(keys) - np.count_nonzero(np.isnan(keys))
    line = np.cumsum(np.concatenate([[False], keys[1:] != keys[:-1]])) << 32 | rows
    if known == len(keys):
        return [line]
    present, missing = line[:known], rows[known:]
    return [
        np.concatenate([present, LAST << 32 | missing]),
        np.concatenate([FIRST << 32 | missing, present]),
    ]


def narrowed(lines: Array, index: Array, size: int) -> Array:
    """The lines of just these rows, still sorted."""
    member = np.zeros(size, bool)
    member[index] = True
    result = np.empty((len(lines), len(index)), np.int64)
    for block in _blocks(lines):
        part = lines[block].ravel()
        (kept,) = member.take(part & ROW).nonzero()
        part.take(kept, out=result[block].reshape(-1), mode="clip")  # The default mode copies.
    return result


def cut_scores(
    lines: Array, scoring: Scoring, weights: Weights, rules: Rules
) -> tuple[Array, Array]:
    """The score of each cut that may be admissible, and of each that surely is; otherwise -inf."""
    count, n = lines.shape
    scores = np.empty((count, n - 1))
    floor = min(max(rules.min_leaf_weight, rules.min_branch_weight) / weights.unit, 2 * n)
    sure = np.empty_like(scores) if floor else scores
    for block in _blocks(lines):
        rows, ranks = lines[block] & ROW, lines[block] >> 32
        if weights.rough is None:
            left, right = np.arange(1.0, n), np.arange(n - 1.0, 0, -1)
        else:
            left, right = _running(weights.rough.take(rows))
        before, after = scoring.sweep(rows) if scoring.sweep else _terms(rows, scoring)
        part = np.add(scoring.score(before, left), scoring.score(after, right), out=scores[block])
        part[ranks[:, 1:] == ranks[:, :-1]] = -np.inf
        if floor:
            lighter, margin = np.minimum(left, right), 2 * (n + 4) * EPS
            sure[block] = np.where(lighter >= float(floor) * (1 + margin), part, -np.inf)
            part[...] = np.where(lighter >= float(floor) * (1 - margin), part, -np.inf)
    if rules.min_leaf > 1:
        few = min(-(-rules.min_leaf // 1), n) - 1
        for each in (scores, sure):
            each[:, :few] = each[:, n - 1 - few :] = -np.inf
    return scores, sure


def repeated_cuts(line: Array) -> Array:
    """In a line with missing values first, the cuts that the attribute's other line also makes."""
    ranks = line >> 32
    repeated: Array = (ranks[:-1] == FIRST) | (ranks[0] != FIRST)
    return repeated


def merged_cuts(
    lines: Array, values: Sequence[Array], apart: Callable[[Array, Array], Array]
) -> Array:
    """The cuts between two values that a dialect cannot tell apart."""
    here = np.array([each.take(line & ROW) for each, line in zip(values, lines, strict=True)])
    low, high = here[:, :-1], here[:, 1:]
    merged: Array = ~(apart(low, high) | np.isnan(low) | np.isnan(high))
    return merged


def _terms(rows: Array, scoring: Scoring) -> tuple[Array, Array]:
    assert scoring.channels
    channels = (map(scoring.term, _running(channel)) for channel in scoring.channels(rows))
    before, after = next(channels)
    for left, right in channels:
        before, after = before + left, after + right
    return before, after


def _running(values: Array) -> tuple[Array, Array]:
    """The sums before and after each cut. Neither is a difference, so nothing cancels."""
    return values[:, :-1].cumsum(axis=1), values[:, :0:-1].cumsum(axis=1)[:, ::-1]


def _blocks(lines: Array) -> list[slice]:
    step = max(1, BLOCK // max(1, lines.shape[1]))
    return [slice(start, start + step) for start in range(0, len(lines), step)]
