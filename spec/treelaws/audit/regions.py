"""A tree as a function, and where two such functions meet (law: regions-decide)."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

from attrs import field, frozen

from treelaws.audit.search import Budget

Value: TypeAlias = float | str | None
Outcome: TypeAlias = str | tuple[float, ...]
"""A class, or a score for each output."""


@frozen(eq=False)
class End:
    """Where a row ends. The answer is ``None`` if it is not known, and may be off by ``blur``."""

    node: int
    answer: Outcome | None
    blur: float = 0


@frozen(eq=False)
class Fork:
    """A step for each interval up to a cut and one for the rest, or the same for each category."""

    node: int
    attribute: str
    cuts: Sequence[float]
    categories: Sequence[str]
    steps: Sequence[Step] = field(repr=False)
    missing: Step = field(repr=False)

    def step(self, value: Value) -> Step:
        if value is None:
            return self.missing
        if isinstance(value, str):
            return self.steps[self.categories.index(value) if value in self.categories else -1]
        return self.steps[bisect_left(self.cuts, value)]


Step: TypeAlias = End | Fork


def trail(step: Step, row: Mapping[str, Value]) -> tuple[list[Fork], End]:
    """The forks that a row passes, and its end."""
    passed = []
    while isinstance(step, Fork):
        passed.append(step)
        step = step.step(row[step.attribute])
    return passed, step


def forks(*roots: Step) -> list[Fork]:
    found = list({root: root for root in roots if isinstance(root, Fork)}.values())
    seen = set(found)
    for fork in found:
        for step in (*fork.steps, fork.missing):
            if isinstance(step, Fork) and step not in seen:
                seen.add(step)
                found.append(step)
    return found


MISSING = 1
"""A set of an attribute's cells is the bits of a whole number. The lowest is the missing value."""

Region: TypeAlias = Mapping[str, int]


@frozen
class Axis:
    """An attribute's cells: the intervals that end at each of ``ends``, or else the categories."""

    ends: Sequence[float]
    categories: Sequence[str]
    """Those that a test names, and then one that stands for all the others."""

    @cached_property
    def present(self) -> int:
        return (1 << len(self.categories or self.ends) + 1) - 2

    def cells(self, fork: Fork) -> list[int]:
        """The cells that take each of the fork's steps."""
        if self.categories:
            own = [2 << self.categories.index(name) for name in fork.categories]
            return [*own, self.present - sum(set(own))]
        up_to = [(2 << self._count(cut)) - 2 for cut in fork.cuts] + [self.present]
        return [high & ~low for low, high in zip([0, *up_to], up_to, strict=False)]

    def _count(self, cut: float) -> int:
        return min(bisect_left(self.ends, math.nextafter(cut, math.inf)), len(self.ends))


def grid(roots: Sequence[Step], largest: float) -> Mapping[str, Axis]:
    """The cells that these trees' tests make of each attribute, among numbers up to this size."""
    cuts: dict[str, set[float]] = {}
    named: dict[str, dict[str, None]] = {}
    for fork in forks(*roots):
        cuts.setdefault(fork.attribute, set()).update(
            c for c in fork.cuts if -largest <= c < largest
        )
        named.setdefault(fork.attribute, {}).update(dict.fromkeys(fork.categories))

    def with_another(names: Sequence[str]) -> Sequence[str]:
        unseen = (f"unseen{k or ''}" for k in range(len(names) + 1))
        return names and [*names, next(name for name in unseen if name not in names)]

    return {a: Axis([*sorted(cuts[a]), largest], with_another(list(named[a]))) for a in cuts}


def meetings(
    one: Step, other: Step, axes: Mapping[str, Axis], most_missing: int, budget: Budget
) -> Iterator[tuple[End, End, Region]]:
    """Each pair of ends that some row with so many missing values reaches, and where it does."""
    ways = _ways(axes)
    pending: list[tuple[Step, Step, Region, int]] = [(one, other, {}, most_missing)]
    while pending:
        a, b, region, spare = pending.pop()
        budget.spend()
        if not isinstance(fork := a if isinstance(a, Fork) else b, Fork):
            assert isinstance(a, End) and isinstance(b, End)
            yield a, b, region
            continue
        held = region.get(fork.attribute, axes[fork.attribute].present | MISSING)
        for step, cells in ways(fork):
            left = spare - (held & cells == MISSING != held)
            if held & cells and left >= 0:
                narrowed = {**region, fork.attribute: held & cells}
                pending.append(
                    (step, b, narrowed, left) if fork is a else (a, step, narrowed, left)
                )


def _ways(axes: Mapping[str, Axis]) -> Callable[[Fork], list[tuple[Step, int]]]:
    """A function from a fork to each different step, with all the cells that take it."""
    known: dict[Fork, list[tuple[Step, int]]] = {}

    def ways(fork: Fork) -> list[tuple[Step, int]]:
        if fork not in known:
            taking = {fork.missing: MISSING}
            for step, cells in zip(fork.steps, axes[fork.attribute].cells(fork), strict=True):
                taking[step] = taking.get(step, 0) | cells
            known[fork] = list(taking.items())
        return known[fork]

    return ways
