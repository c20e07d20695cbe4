"""Candidates: every way that the rules allow one attribute to divide a node."""

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, pairwise

from attrs import evolve, frozen

from treelaws.core.dataset import Attribute, Categorical, Numeric
from treelaws.core.errors import InputError
from treelaws.core.exact import exact, maxima
from treelaws.core.rules import Rules
from treelaws.core.splits import Multiway, Presence, Split, Subset, Test, Threshold
from treelaws.core.summary import Moments, Summary, Tally
from treelaws.core.sweep import Group, cuts, pool

MAX_CATEGORIES = 16
"""The most categories at a node whose subsets are all tried."""


@frozen
class Grouping:
    """A node's rows by their value of one attribute: in order, with the missing ones apart."""

    attribute: Attribute
    groups: tuple[Group, ...]
    missing: Group | None
    nothing: Summary


def candidates(grouping: Grouping, rules: Rules) -> Iterator[Split]:
    """The attribute's splits into two or more non-empty branches, in the order that breaks ties."""
    attribute, groups, missing = grouping.attribute, grouping.groups, grouping.missing
    if missing and rules.missing == "fractional":
        for split in candidates(evolve(grouping, missing=None), rules):
            yield evolve(split, unknown=missing.summary)
        return
    if len(groups) >= 2:
        if isinstance(attribute, Numeric):
            yield from thresholds(grouping, rules)
        elif rules.categories == "multiway":
            yield from multiway(grouping, rules)
        else:
            for values in subsets(grouping, rules):
                yield from subset(grouping, values, rules)
    if groups and missing:
        yield divide(Presence(attribute.name), [groups, [missing]], grouping, rules)


def thresholds(grouping: Grouping, rules: Rules) -> Iterator[Split]:
    """A cut midway between each two neighbouring values, with missing ones on either side."""
    groups, missing = grouping.groups, grouping.missing
    tried: dict[int | None, list[tuple[Summary, Summary]]]
    if missing:
        tried = {0: list(cuts([missing, *groups]))[1:], 1: list(cuts([*groups, missing]))}
    else:
        tried = {None: list(cuts(groups))}
    whole = pool([*groups, missing] if missing else groups)
    for position, gap in enumerate(pairwise(group.value for group in groups)):
        for side, branches in tried.items():
            test = Threshold(grouping.attribute.name, midpoint(*gap), side)
            yield Split(test, rules.measure, whole, branches[position], gap=gap)


def midpoint(low: Fraction, high: Fraction) -> Fraction:
    """As good as any other threshold in the gap, by :ref:`law-midpoints-suffice`."""
    return (exact(low) + exact(high)) / 2


def multiway(grouping: Grouping, rules: Rules) -> Iterator[Split]:
    """A branch for every category of the attribute, whether or not it is present here."""
    assert isinstance(grouping.attribute, Categorical)
    name, values = grouping.attribute.name, grouping.attribute.values
    present = {group.value: [group] for group in grouping.groups}
    parts = [present.get(value, []) for value in values]
    occupied = [k for k, part in enumerate(parts) if part]
    for side in occupied if grouping.missing else (None,):
        yield divide(Multiway(name, values, side), parts, grouping, rules)


def subset(grouping: Grouping, values: Collection[str], rules: Rules) -> Iterator[Split]:
    """These categories against the rest, with missing values on either side."""
    inside = [group for group in grouping.groups if group.value in values]
    outside = [group for group in grouping.groups if group.value not in values]
    for side in (0, 1) if grouping.missing else (None,):
        test = Subset(grouping.attribute.name, tuple(group.value for group in inside), side)
        yield divide(test, [inside, outside], grouping, rules)


def divide(test: Test, parts: Sequence[Sequence[Group]], grouping: Grouping, rules: Rules) -> Split:
    """The split that sends these groups down each branch."""
    if grouping.missing and not isinstance(test, Presence):
        parts = [[*p, grouping.missing] if k == test.missing else p for k, p in enumerate(parts)]
    branches = tuple(pool(part) if part else grouping.nothing for part in parts)
    return Split(test, rules.measure, pool([group for part in parts for group in part]), branches)


def subsets(grouping: Grouping, rules: Rules) -> list[list[str]]:
    """The sets of categories to try against the rest, in lexicographic order."""
    k = len(grouping.groups)
    too_many = rules.categories == "subset" and k > MAX_CATEGORIES
    chosen = sorted(_best_prefixes(grouping, rules)) if too_many else sides(k, rules.categories)
    return [[grouping.groups[position].value for position in side] for side in chosen]


def sides(k: int, categories: str) -> list[tuple[int, ...]]:
    """Each way to part k categories in two, as the positions on one side.

    >>> sides(3, "subset"), sides(3, "one-vs-rest")
    ([(0,), (0, 1), (0, 2)], [(0,), (1,), (2,)])
    """
    if categories == "one-vs-rest":
        return [(position,) for position in range(k if k > 2 else 1)]
    return sorted((0, *rest) for size in range(k - 1) for rest in combinations(range(1, k), size))


def rate(part: Summary, whole: Summary) -> Fraction | None:
    """A group's mean, or its share of one of two classes: what :ref:`law-prefixes` sorts by."""
    if isinstance(part, Moments):
        return part.answers[0]
    if isinstance(part, Tally) and isinstance(whole, Tally) and len(whole.shares) <= 2:
        return next(c for c, w in zip(part.counts, whole.counts, strict=True) if w) / part.weight
    return None


def _best_prefixes(grouping: Grouping, rules: Rules) -> set[tuple[int, ...]]:
    """The best subsets, where sorted prefixes are proved to hold one. Otherwise a refusal."""
    groups = [*grouping.groups, *filter(None, [grouping.missing])]
    whole, present = pool(groups), set(range(len(grouping.groups)))
    rates = [(rate(group.summary, whole), position) for position, group in enumerate(groups)]
    if rates[0][0] is not None:
        order = [position for _, position in sorted(rates)]
        test = Presence(grouping.attribute.name)
        splits = [
            Split(test, rules.measure, whole, cut) for cut in cuts([groups[p] for p in order])
        ]
        best = maxima(range(len(splits)), lambda size: splits[size].gain)
        if sizes := [size for size in best if admissible(splits[size], rules)]:
            prefixes = (set(order[: size + 1]) for size in sizes)
            firsts = (present & side if 0 in side else present - side for side in prefixes)
            return {tuple(sorted(side)) for side in firsts if side != present}
    raise InputError(
        f"{grouping.attribute.name!r} has {len(present)} categories at one node, and here only "
        f"trying every subset is sure to find the best; the limit for that is {MAX_CATEGORIES}. "
        "Ignore the column, or split categories one-vs-rest or multiway"
    )


def admissible(split: Split, rules: Rules) -> bool:
    """Whether every non-empty branch is large enough, and at least two are heavy enough."""
    parts = [part for part in split.branches if part.weight]
    return (
        all(split.child_rows(part) >= rules.min_leaf for part in parts)
        and all(part.weight >= rules.min_leaf_weight for part in parts)
        and sum(part.weight >= rules.min_branch_weight for part in parts) >= 2
    )
