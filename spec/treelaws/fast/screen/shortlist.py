"""The shortlist: the candidates whose float scores come within the error bound of the best."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from operator import add, sub
from typing import Any, cast

import numpy as np
from attrs import field, frozen

from treelaws.core.candidates import midpoint
from treelaws.core.dataset import Attribute, Categorical
from treelaws.core.routing import Presence, Test, Threshold
from treelaws.core.rules import Rules
from treelaws.core.site import Site
from treelaws.core.splits import Split
from treelaws.core.summary import Summary
from treelaws.exact.logs import Exact
from treelaws.fast.screen.categories import cached_sides, category_scores, first_of_each
from treelaws.fast.screen.rows import Cut, ScreenedRows
from treelaws.fast.screen.targets import Array, Scoring, Sums
from treelaws.fast.screen.thresholds import FIRST, LAST, ROW, cut_scores, merged_cuts, repeated_cuts
from treelaws.fast.sweep import presence_split, subset_splits, sweep, swept_splits

NOTHING = -np.finfo(float).max
"""A bar that every real score clears, and no forbidden cut."""


@frozen
class Twin(Split):
    """A split with the same summaries as an earlier one, and so with its gain."""

    first: Split = field(kw_only=True)

    @cached_property
    def gain(self) -> Exact:
        return self.first.gain - self.penalty if self.penalty else self.first.gain


def screened_splits(site: Site, attributes: Sequence[Attribute]) -> Iterable[Split]:
    """Exact splits, in ``core``'s order, among which are all that it could select."""
    rows, rules = cast(ScreenedRows, site.sample.rows), site.rules
    if rules.numeric_penalty or len(rows) < 2:
        return swept_splits(site, attributes)
    table = rows.table
    scoring = table.target.scoring(rows.index, rows.sums)
    # Under these rules each attribute's own best matters, not only the best of all.
    separately = table.screening.each_attribute or rules.measure.by_ratio
    names = [attribute.name for attribute in attributes]
    chosen = [k for k, name in enumerate(table.names) if name in names]
    scores, sure = _line_scores(rows, chosen, scoring, rules)
    by_category = {
        name: category_scores(
            codes[rows.index], len(values), rows.index, scoring, table.weights, rules
        )
        for name, (codes, values) in table.codes.items()
        if name in names
    }

    def bar(*rivals: Array | None) -> float:
        best = max(rival.max(initial=NOTHING) for rival in rivals if rival is not None)
        return max(float(best) - 2 * scoring.bound, NOTHING)

    common = bar(sure, *by_category.values())
    bars: Array | float = common
    if separately:
        bests, owners = sure.max(axis=1), np.array([table.line_of[table.names[k]] for k in chosen])
        bars = np.array([bar(bests[owners == owner]) for owner in owners])[:, None]
    (near,), width = (scores >= bars).ravel().nonzero(), scores.shape[1]
    cuts = [(chosen[flat // width], flat % width) for flat in near.tolist()]
    splits = list(_exact_cuts(rows, cuts, rules, twins=table.screening.ties or separately))
    if not by_category:
        return splits
    for attribute in attributes:
        if isinstance(attribute, Categorical):
            own = by_category[attribute.name]
            least = bar(own) if separately and own is not None else common
            splits += _exact_subsets(site, attribute, own, least)
    return sorted(splits, key=lambda split: names.index(split.test.attribute))


def _line_scores(
    rows: ScreenedRows, chosen: list[int], scoring: Scoring, rules: Rules
) -> tuple[Array, Array]:
    table = rows.table
    lines = rows.lines if len(chosen) == len(table.names) else rows.lines[chosen]
    scores, sure = cut_scores(lines, scoring, table.weights, rules)
    for position in (chosen.index(k) for k in table.missing_first if k in chosen):
        repeated = repeated_cuts(lines[position])
        scores[position, repeated] = sure[position, repeated] = -np.inf
    if chosen and (apart := table.screening.apart):
        merged = merged_cuts(lines, [table.floats[table.names[k]] for k in chosen], apart)
        scores[merged] = sure[merged] = -np.inf
    return scores, sure


def _exact_cuts(
    rows: ScreenedRows, cuts: list[tuple[int, int]], rules: Rules, twins: bool
) -> Iterator[Split]:
    """The splits at these positions of these lines, summed in one pass along each line."""
    table, lines = rows.table, rows.lines
    found: list[tuple[int, int, int, int, Sums]] = []
    last, start, left = -1, 0, rows.sums
    for k, at in cuts:
        more = table.target.sums(lines[k, start if k == last else 0 : at + 1] & ROW)
        last, start, left = k, at + 1, tuple(map(add, left, more)) if k == last else more
        found.append((table.line_of[table.names[k]], lines.item(k, at) >> 32, -k, at, left))
    seen: dict[Sums, tuple[Split, tuple[Summary, ...]]] = {}
    for _, _, negated, at, left in sorted(found):
        if twins or left not in seen:
            right = tuple(map(sub, rows.sums, left))
            name, line = table.names[-negated], lines[-negated]
            cells: Sequence[Any] = table.data.cells[name]
            low, high = (cells[line.item(k) & ROW] for k in (at, at + 1))
            side = 0 if line.item(0) >> 32 == FIRST else 1 if line.item(-1) >> 32 == LAST else None
            test: Test = (
                Presence(name) if high is None else Threshold(name, midpoint(low, high), side)
            )
            first, branches = seen.get(left) or (
                None,
                tuple(map(table.target.summary, (left, right))),
            )
            gap = None if high is None else (low, high)
            rows.proposed.append(Cut(test, gap, line, at + 1, (left, right), branches))
            if first:
                yield Twin(test, rules.measure, rows.summary, branches, gap=gap, first=first)
            else:
                yield (first := Split(test, rules.measure, rows.summary, branches, gap=gap))
                seen |= {right: (first, branches[::-1]), left: (first, branches)}


def _exact_subsets(
    site: Site, attribute: Categorical, scores: Array | None, bar: float
) -> Iterator[Split]:
    if scores is not None and scores.max() < bar:
        return
    rows = cast(ScreenedRows, site.sample.rows)
    grouping = rows.grouping(site, attribute)
    if scores is None or site.rules.categories == "multiway":
        yield from sweep(grouping)
        return
    groups, chosen = grouping.groups, cached_sides(len(grouping.groups), site.rules.categories)
    sums = list(rows.category_sums(attribute).values())[: len(groups)]
    near, table = np.flatnonzero(scores[: len(chosen)] >= bar), rows.table
    if not (table.screening.ties or table.screening.each_attribute or site.rules.measure.by_ratio):
        near = first_of_each(sums, near, site.rules.categories)
    for position in near:
        yield from subset_splits(grouping, [groups[k].value for k in chosen[position]])
    if grouping.missing:
        yield presence_split(grouping, grouping.missing)
