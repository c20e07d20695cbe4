"""Under the commonest rules, most nodes leave ``core`` nothing to decide."""

import math
from collections.abc import Callable

from treelaws.core.decision import compete
from treelaws.core.routing import Test
from treelaws.core.site import Site
from treelaws.core.splits import Split
from treelaws.core.stops import Pure, Stop
from treelaws.fast.proved import WAYS_TO_DIVIDE, Proved
from treelaws.fast.screen.division import sides_of
from treelaws.fast.screen.rows import rows_of
from treelaws.fast.screen.splits import test_of

UNVETOED = Proved(
    {**WAYS_TO_DIVIDE, "missing": ("each-side", "fractional", "refuse")},
    ("criterion", "max_depth", "min_split", "min_leaf", "priors", "pruning", "validation_ties"),
)
"""Under these rules a shortlisted cut of whole rows is admissible, and nothing vetoes the best."""


def shortcuts(root: Site) -> tuple[Callable[[Site], Stop | None], Callable[[Site], Stop | Test]]:
    """Ways to a node's first stop case, if it has one, and otherwise to its first outcome."""
    rules, table = root.rules, rows_of(root).table
    if table.sets_aside or not UNVETOED.covers(rules):
        return _first_stop, _first_outcome
    deepest = math.inf if rules.max_depth is None else rules.max_depth
    fewest, pure = math.ceil(rules.min_split), Pure()

    def stop(site: Site) -> Stop | None:
        rows = rows_of(site)
        alike = table.target.pure(rows.sums) if rows.size else None
        if alike is None or (not alike and (rows.size < fewest or len(site.path) >= deepest)):
            return _first_stop(site)
        return pure if alike else None

    def outcome(site: Site) -> Stop | Test:
        rows = rows_of(site)
        if not (cut := rows.shortlist and rows.shortlist.sole_cut()):
            return _first_outcome(site)
        test, _ = test_of(table, cut)
        rows.foreseen = test, sides_of(rows, cut)
        return test

    return stop, outcome


def _first_stop(site: Site) -> Stop | None:
    return next(site.steps.stops(site), None)


def _first_outcome(site: Site) -> Stop | Test:
    outcome = compete(site).outcomes[0]
    return outcome.test if isinstance(outcome, Split) else outcome
