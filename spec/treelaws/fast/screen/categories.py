"""Every split of a categorical attribute, scored at once from a table of its categories."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from treelaws.core.candidates import MAX_CATEGORIES
from treelaws.core.rules import Categories
from treelaws.fast.screen.arithmetic import Array
from treelaws.fast.screen.thresholds import Scan
from treelaws.fast.screen.weights import Sums
from treelaws.fast.sweep import binary_sides

MAX_ONE_VS_REST = 1024
"""Past so many categories, the matrix of sides would outgrow the work that it saves."""


def category_scores(scan: Scan, node: int, name: str) -> Array | None:
    """The score of the multiway split, or of each of ``sides`` and then of present against missing.

    ``None`` leaves the attribute to the sweep.
    """
    batch, scoring, rules = scan.batch, scan.scoring, scan.rules
    codes, missing = scan.table.codes[name][0][batch.numbers[node]], len(scan.table.codes[name][1])
    counts = np.bincount(codes, minlength=missing + 1)
    present, gaps = counts.nonzero()[0], bool(counts[missing])
    shared = rules.missing == "fractional" and (gaps or batch.fractions is not None)
    k = len(present) - gaps
    if scan.table.sets_aside:
        present, gaps = present[:k], False
    if len(present) < 2:
        return np.array([-np.inf])
    if scoring.channels is None or scan.least_weight or (shared and rules.min_leaf):
        return None
    most = {"subset": MAX_CATEGORIES, "one-vs-rest": MAX_ONE_VS_REST, "multiway": 0 if gaps else k}
    if k < 2 or k > most[rules.categories]:
        return None
    weights = np.ones(batch.size) if batch.weights is None else batch.weights[node]
    each = [weights, *(weights * values for values in scoring.channels(scoring.marks[node]))]
    table = np.array([counts, *(np.bincount(codes, w, missing + 1) for w in each)])[:, present]
    fewest = min(-(-rules.min_leaf // 1), batch.size)

    def score(parts: Array) -> Array:
        return np.where(parts[0] >= fewest, scoring.formula(parts[2:], parts[1]), -np.inf)

    if rules.categories == "multiway":
        return np.array([score(table).sum()])
    inside = _membership(k, rules.categories, gaps)
    scores: Array = score(table @ inside) + score(table @ (1 - inside))
    return np.append(scores[:-1].reshape(-1, 2).max(axis=1), scores[-1]) if gaps else scores


def first_of_each(sums: Sequence[Sums], positions: Array, categories: Categories) -> Array:
    """Of these candidates, the first for each exact summary, given the sums of each category."""
    if len(positions) < 16 or max(abs(x) for own in sums for x in own) * len(sums) >= 2**53:
        return positions
    inside = np.array(sums, float).T @ _membership(len(sums), categories, False)[:, positions]
    order = np.lexsort(inside)
    new = np.concatenate([[True], np.diff(inside[:, order]).any(axis=0)])
    return np.sort(positions[order[new]])


cached_sides = lru_cache(64)(binary_sides)


@lru_cache(64)
def _membership(k: int, categories: Categories, gaps: bool) -> Array:
    """A row for each group and a column for each candidate, with 1 on the first branch."""
    chosen = cached_sides(k, categories)
    if gaps:
        chosen = [*(each for side in chosen for each in (side, (*side, k))), (k,)]
    inside = np.zeros((k + gaps, len(chosen)))
    for position, side in enumerate(chosen):
        inside[side, position] = 1
    return inside
