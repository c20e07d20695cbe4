"""Growing subtrees on an executor. A subtree depends on its own site alone."""

from collections.abc import Callable
from concurrent.futures import Executor, Future

from attrs import evolve
from toolz import first

from treelaws.core.grow import ways_to_settle
from treelaws.core.sample import Sample
from treelaws.core.site import Site
from treelaws.core.summary import Summary
from treelaws.core.tree import Head, Node, assemble, flatten
from treelaws.fast.screen.rows import ScreenedRows
from treelaws.fast.screen.table import Screening
from treelaws.fast.tiers import fastest_growth, fastest_site

SHARED_BELOW = 3
"""Each subtree at this depth is one task."""


def grow_in_parallel(root: Site, executor: Executor, on_subtree: Callable[[Summary], None]) -> Node:
    """The top of the tree is grown here, and what lies below it on the executor."""
    pieces: list[Head | Future[Node]] = []
    pending = [root]
    while pending:
        site = pending.pop()
        if len(site.path) == SHARED_BELOW:
            pieces.append(executor.submit(_subtree, *_portable(site)))
        else:
            head, below = first(ways_to_settle(site))
            pieces.append(head)
            pending += reversed(below)
    heads: list[Head] = []
    for piece in pieces:
        if isinstance(piece, tuple):
            heads.append(piece)
        else:
            node = piece.result() if isinstance(piece, Future) else piece
            heads += flatten(node)
            on_subtree(node.summary)
    return assemble(heads)


def _portable(site: Site) -> tuple[Site, Screening | None]:
    """As little as a worker needs. A dialect or a moved threshold looks at the whole table."""
    rows = site.sample.rows
    if not isinstance(rows, ScreenedRows):
        return site, None
    whole = rows and rows.rows.shares is None
    if site.rules.dialect or site.rules.thresholds == "training" or not whole:
        sample = Sample(site.data, dict(rows.items()))
    else:
        sample = Sample.of(site.data.take(rows))
    return evolve(site, sample=sample), rows.table.screening


def _subtree(site: Site, screening: Screening | None) -> Node:
    if screening and site.sample.rows:
        own = fastest_site(site.sample, site.rules, site.steps, screening)
        site = evolve(site, sample=own.sample, steps=own.steps)
    return fastest_growth(site)
