"""Taking a tree's nodes from the largest down, so that those of one size are screened together.

A node's decision depends on its own site alone, so the order changes nothing (law: screen-agrees).
"""

import math
from collections.abc import Callable, Iterator, Sequence
from heapq import heappop, heappush
from typing import Generic, TypeVar

from treelaws.core.routing import Test
from treelaws.core.site import Site
from treelaws.core.stops import Stop
from treelaws.core.summary import Summary
from treelaws.core.tree import Branch, Leaf, Node
from treelaws.fast.collector import collector_paused
from treelaws.fast.screen.division import DEEP, parts_of
from treelaws.fast.screen.lines import BLOCK, is_small
from treelaws.fast.screen.penalty import screened_candidates
from treelaws.fast.screen.rows import ScreenedRows, rows_of
from treelaws.fast.screen.shortcuts import shortcuts
from treelaws.fast.screen.shortlist import shortlists

T = TypeVar("T")


class Queue(Generic[T]):
    """Things that wait with a size, and leave in batches of one size, the largest first."""

    def __init__(self) -> None:
        self.waiting: dict[int, list[T]] = {}
        self.sizes: list[int] = []

    def add(self, size: int, item: T) -> None:
        if size not in self.waiting:
            heappush(self.sizes, -size)
        self.waiting.setdefault(size, []).append(item)

    def batches(self) -> Iterator[list[T]]:
        while self.sizes:
            items = self.waiting.pop(size := -heappop(self.sizes))
            step = BLOCK // 8 // size if is_small(size) else 1
            while items:
                items, batch = items[:-step], items[-step:]
                yield batch


def takes_shortlists(site: Site) -> bool:
    """Whether each node will ask for the shortlist of all the attributes."""
    usual = site.steps.candidates is screened_candidates
    return usual and not (site.rules.order or site.rules.numeric_penalty)


def _screen(nodes: Sequence[ScreenedRows], root: Site) -> None:
    if takes_shortlists(root) and nodes[0].size > 1:
        for node, own in zip(nodes, shortlists(nodes, root.rules, root.data.cells), strict=True):
            node.shortlist, node.cuts = own, own.cuts


@collector_paused()
def grow_by_size(root: Site, progress: Callable[[float], None] | None = None) -> Node:
    """What ``core.grow.grow`` gives."""
    made: list[Leaf | tuple[Summary, Test, range] | None] = []
    queue: Queue[tuple[int, Site]] = Queue()
    stop_at, settle = shortcuts(root)

    def enter(site: Site) -> bool:
        """Give the node its place, and say whether it must wait for its splits to compete."""
        stop = stop_at(site)
        made.append(Leaf(site.summary, site.answer, stop) if stop else None)
        if stop is None:
            queue.add(rows_of(site).size, (len(made) - 1, site))
        return stop is None

    if not enter(root) and progress:
        progress(1)
    for batch in queue.batches():
        _screen([rows_of(site) for _, site in batch], root)
        for place, site in batch:
            outcome, waiting = settle(site), []
            if isinstance(outcome, Stop):
                made[place] = Leaf(site.summary, site.answer, outcome)
            else:
                below = site.below(outcome)
                rows_of(site).foreseen = None  # Or the root would hold every node's rows.
                made[place] = site.summary, outcome, range(len(made), len(made) + len(below))
                waiting = list(filter(enter, below))
            if progress:
                progress((_work(site) - sum(map(_work, waiting))) / _work(root))
    nodes: dict[int, Node] = {}
    for place, head in reversed(list(enumerate(made))):
        if isinstance(head, tuple):
            nodes[place] = Branch(head[0], head[1], tuple(map(nodes.pop, head[2])))
        elif head:
            nodes[place] = head
    return nodes[0]


def _work(site: Site) -> float:
    """A measure of the work at a node and below it."""
    return float(site.summary.rows) * math.log(2 + site.summary.rows)


def foresee(root: Site, tests: Sequence[Test | None], children: Sequence[Sequence[int]]) -> None:
    """Screen the branches of a given tree in batches, for a walk down it to find done."""
    queue: Queue[tuple[ScreenedRows, Test, int, int]] = Queue()
    if takes_shortlists(root) and tests[0]:
        queue.add(len(root.sample.rows), (rows_of(root), tests[0], 0, 0))
    for batch in queue.batches():
        _screen([rows for rows, *_ in batch], root)
        for rows, test, number, depth in batch:
            parts = parts_of(rows, test, root.rules)
            rows.foreseen, rows.above = (test, parts), None
            for part, child in zip(parts, children[number], strict=True):
                if part.size and depth < DEEP and (below := tests[child]):
                    queue.add(part.size, (part, below, child, depth + 1))
