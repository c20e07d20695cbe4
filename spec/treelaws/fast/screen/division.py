"""Dividing a node's rows by a test."""

from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from treelaws.core.routing import Test, arity, branch, route, surrogates_of
from treelaws.core.rules import Rules
from treelaws.core.sample import Sample
from treelaws.core.site import Site
from treelaws.core.summary import Summary
from treelaws.fast.screen.arithmetic import Array
from treelaws.fast.screen.cuts import Cut
from treelaws.fast.screen.lines import is_small
from treelaws.fast.screen.rows import NO_BRANCH, ScreenedRows, rows_of, with_sums
from treelaws.fast.screen.table import Table
from treelaws.fast.screen.weights import Rows

DEEP = 64
"""Below this depth a node keeps no arrays once it is divided, so that memory stays linear."""


def screened_partition(site: Site, test: Test) -> list[tuple[Sample, Summary]]:
    """What ``core.site.partition`` gives."""
    node = rows_of(site)
    parts = parts_of(node, test, site.rules)
    if len(site.path) > DEEP:
        node.hand_down(parts)
    return [(Sample(node.table.data, part), part.summary) for part in parts]


def parts_of(node: ScreenedRows, test: Test, rules: Rules) -> Sequence[ScreenedRows]:
    if node.foreseen and node.foreseen[0] is test:
        return node.foreseen[1]
    for cut in node.cuts:
        if _makes(test, cut, node.table):
            return sides_of(node, cut)
    return _below(node, _routed(node, test, rules))


def sides_of(node: ScreenedRows, cut: Cut) -> Sequence[ScreenedRows]:
    """The two sides of a cut that sets no row aside."""
    table, (first, second) = node.table, node.halves(cut)
    parts = ScreenedRows(table, first, cut.before), ScreenedRows(table, second, cut.after)
    return _below(node, parts)


def branches(node: ScreenedRows, test: Test) -> Array:
    """The branch that takes each row by its own value, or ``NO_BRANCH`` if it has none."""
    table, numbers, name = node.table, node.rows.numbers, test.attribute
    cells, lacks = table.data.cells[name], node.lacking(name)
    if name in table.codes:
        codes = table.codes[name][0][numbers]
        _, firsts, keys = np.unique(codes, return_index=True, return_inverse=True)
        taken = (branch(test, cells[row]) for row in numbers[firsts].tolist())
        sides: Array = np.array([NO_BRANCH if k is None else k for k in taken], int)[keys]
    else:
        line = table.line_of[name]
        ranks = table.ranks[line].take(numbers)
        # A small node has fewer ranks to search than the whole table has.
        tried = np.sort(ranks[~lacks]) if is_small(node.size) else np.arange(1, table.tops[line])
        at = bisect_left(tried, 1, key=lambda rank: branch(test, table.value(line, int(rank))) or 0)
        sides = (ranks > (tried[at - 1] if at else 0)).astype(int)
    sides[lacks] = NO_BRANCH
    return sides


def _makes(test: Test, cut: Cut, table: Table) -> bool:
    if cut.gappy or table.names[cut.line] != test.attribute:
        return False
    low, high = table.value(cut.line, cut.low), table.value(cut.line, cut.high)
    return (branch(test, low), branch(test, high)) == (0, 1)


def _below(node: ScreenedRows, parts: Sequence[ScreenedRows]) -> Sequence[ScreenedRows]:
    for part in () if node.above is None else parts:
        part.above = None if is_small(part.size) else node.above
    return parts


def _routed(node: ScreenedRows, test: Test, rules: Rules) -> Sequence[ScreenedRows]:
    sides, lacks, data = branches(node, test), node.lacking(test.attribute), node.table.data
    if surrogates_of(test):
        routes = (route(test, data.row(row), "surrogates", ()) for row in node.rows.numbers[lacks])
        sides[lacks] = [next(iter(taken), NO_BRANCH) for taken in routes]
    elif test.missing is not None:
        sides[lacks] = test.missing
    parts, left = node.divided(sides, arity(test)), lacks & (sides == NO_BRANCH)
    if rules.missing != "fractional" or not left.any():
        return parts
    shared, weights = node.rows.where(left), [part.summary.weight for part in parts]
    shares = route(test, data.row(shared.numbers[0]), "fractional", weights)
    return [_joined(p, shared, shares[k]) if k in shares else p for k, p in enumerate(parts)]


def _joined(part: ScreenedRows, more: Rows, share: Fraction) -> ScreenedRows:
    """These rows, and this share of each of some more that have the same scale."""

    def times(rows: Rows, factor: int) -> Array:
        return factor * (np.ones(len(rows.numbers), object) if rows.shares is None else rows.shares)

    numbers = np.concatenate([part.rows.numbers, more.numbers])
    shares = np.concatenate([times(part.rows, share.denominator), times(more, share.numerator)])
    rows = Rows(numbers, shares, more.scale * share.denominator)
    return with_sums(part.table, rows.at(numbers.argsort(kind="stable")))
