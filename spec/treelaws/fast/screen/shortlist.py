"""The shortlist: the candidates whose float scores come within the error bound of the best."""

from collections.abc import Collection, Sequence

import numpy as np

from treelaws.core.rules import Rules
from treelaws.fast.screen.arithmetic import Array
from treelaws.fast.screen.categories import category_scores
from treelaws.fast.screen.cuts import Places, exact_cuts
from treelaws.fast.screen.lines import is_small
from treelaws.fast.screen.rows import ScreenedRows, Shortlist
from treelaws.fast.screen.thresholds import Scan, Scored
from treelaws.fast.screen.weights import Batch

NOTHING = -np.finfo(float).max
"""A bar that every real score clears, and no forbidden cut."""


def scan_of(nodes: Sequence[ScreenedRows], rules: Rules) -> Scan:
    table = nodes[0].table
    batch = Batch([node.rows for node in nodes], [node.sums for node in nodes], table.weights)
    least = max(rules.min_leaf_weight, rules.min_branch_weight)
    lines = nodes[0].sorted_lines if len(nodes) == 1 and not is_small(batch.size) else None
    return Scan(table, batch, table.target.scoring(batch), rules, least, lines)


def shortlists(
    nodes: Sequence[ScreenedRows], rules: Rules, names: Collection[str]
) -> list[Shortlist]:
    """The shortlist of these attributes at each node. The nodes have the same number of rows."""
    scan, table = scan_of(nodes, rules), nodes[0].table
    margin = 2 * scan.scoring.bound[:, 0]
    # Under these rules each attribute's own best matters, or its scores are on their own scale.
    separately = table.screening.each_attribute or rules.measure.by_ratio or table.sets_aside
    lines = np.array([k for k, name in enumerate(table.names) if name in names], int)
    bests = np.full((len(table.names), len(nodes)), NOTHING)
    near = [
        _near_best(scored, margin, bests, table.screening.ties) for scored in scan.scored(lines)
    ]
    by_category = [
        {name: category_scores(scan, node, name) for name in table.codes if name in names}
        for node in range(len(nodes))
    ]
    common = bests.max(axis=0, initial=NOTHING)
    if table.codes:
        common = np.maximum(common, [_best(*own.values()) for own in by_category])

    def subsets(node: int, scores: Array | None) -> Array | None:
        bar = _best(scores) if separately else common[node]
        return None if scores is None else np.flatnonzero(scores >= bar - margin[node])

    found = [
        Shortlist(rules, [], {name: subsets(node, scores) for name, scores in own.items()})
        for node, own in enumerate(by_category)
    ]
    if near:
        *fields, scores = map(np.concatenate, zip(*near, strict=True))
        places = Places(*fields)
        places = places.at(separately | (scores >= (common - margin)[places.nodes]))
        own = table.first_line[places.lines] if separately else 0
        for node, cut in exact_cuts(table, scan.batch, places, places.nodes * len(bests) + own):
            found[node].cuts.append(cut)
    return found


def _best(*scores: Array | None) -> float:
    return max((own.max(initial=NOTHING) for own in scores if own is not None), default=NOTHING)


def _near_best(scored: Scored, margin: Array, bests: Array, ties: bool) -> tuple[Array, ...]:
    """The places and scores of the cuts near their own line's best, which goes in ``bests``."""
    bests[scored.lines] = best = scored.sure.max(axis=-1, initial=NOTHING)
    near = scored.scores >= (best - margin)[..., None]
    if not (ties or margin.any()):
        later = np.arange(near.shape[-1]) > scored.sure.argmax(axis=-1, keepdims=True)
        near &= ~later | (scored.scores > best[..., None])
    chosen = np.flatnonzero(near)
    return *scored.places(chosen), scored.scores.take(chosen)
