"""Judging a tree against a whole right tree, where pruning moves tests and no node stands alone."""

from collections.abc import Sequence

from treelaws.audit.choices import imprint, raises
from treelaws.audit.remarks import ALeaf, Cause, Remark
from treelaws.audit.surrogates import bare, judge_surrogates
from treelaws.audit.visit import Visit
from treelaws.core.candidates import split_by
from treelaws.core.decision import decide
from treelaws.core.routing import Test, surrogates_of
from treelaws.core.site import Site
from treelaws.core.stops import Pruned
from treelaws.core.summary import Summary
from treelaws.core.tree import Branch, Leaf, Node


def division(site: Site, test: Test) -> object:
    """A test by what it does. Two nodes may differ only in fractional rows, so all rows count."""
    return test.attribute, frozenset(_branch_of_rows(site, test)), frozenset(site.sample.rows)


def _branch_of_rows(site: Site, test: Test) -> dict[tuple[int, ...], int]:
    parts = site.sample.divide(test).branches
    return {tuple(part.rows): k for k, part in enumerate(parts) if part.rows}


def _does_as_well(site: Site, own: Test, other: Test) -> bool:
    """Whether a test of another attribute may stand for a right one that parts the rows alike."""
    if site.validation or imprint(site, own) != imprint(site, other):
        return False
    best = decide(site).best
    gains = {
        split.gain for split in best if split.test.attribute in (own.attribute, other.attribute)
    }
    if site.rules.max_leaves and len(gains) > 1:
        return False  # The gain decides when a leaf has its turn.
    rivals = (split.test for split in best if split.test.attribute == own.attribute)
    return division(site, own) in (division(site, test) for test in rivals)


def pairing(site: Site, own: Test, other: Test) -> dict[int, int] | None:
    """For each branch of one test that takes rows, the other's branch that takes the same."""
    if own.attribute != other.attribute and not _does_as_well(site, own, other):
        return None
    mine, theirs = _branch_of_rows(site, own), _branch_of_rows(site, other)
    return {k: theirs[rows] for rows, k in mine.items()} if mine.keys() == theirs.keys() else None


def leaf_against(visit: Visit, model: Node) -> Remark | None:
    """How a leaf differs from the right tree's node in its place."""
    if isinstance(model, Leaf):
        return None
    return visit.remark("prune.cut", "violation", Cause.PRUNING_KEEPS, ALeaf(), [model.test])


def _surrogates_against(visit: Visit, test: Test, right: Test) -> Remark | None:
    """What is wrong with the surrogates of a test that parts the rows as the right tree's does."""
    if visit.site.rules.missing != "surrogates":
        return None
    same = (bare(test), surrogates_of(test)) == (bare(right), surrogates_of(right))
    if same and test.missing in (None, right.missing):
        return None
    remark = judge_surrogates(visit, test)
    if remark and raises(visit.site.rules):
        return remark.unsure(Cause.MAYBE_RAISED)
    return remark


def branch_against(
    visit: Visit, test: Test, parts: Sequence[Summary], model: Node
) -> tuple[Remark | None, Sequence[Node | None]]:
    """How a branch differs from the right tree's node, and that tree's node for each child."""
    site, unknown = visit.site, [None] * len(parts)
    if isinstance(model, Branch) and (pairs := pairing(site, test, model.test)):
        below = [model.children[pairs[k]] if k in pairs else None for k in range(len(parts))]
        return _surrogates_against(visit, test, model.test), below
    if sum(bool(part.weight) for part in parts) == 1:
        needless = visit.remark("split.needless", "harmless", Cause.ONE_BRANCH, test)
        return needless, [model if part.weight else None for part in parts]
    if isinstance(model, Leaf):
        stop = model.stop or Pruned()
        rule = "prune.kept" if isinstance(stop, Pruned) else "stop.late"
        return visit.remark(
            rule, "violation", Cause.STOP_HOLDS, test, [ALeaf()], stop=stop
        ), unknown
    if site.rules.missing == "surrogates" and pairing(site, bare(test), bare(model.test)):
        otherwise = visit.remark("split.best", "violation", Cause.SURROGATE_ROUTES_OTHERWISE, test)
        return _surrogates_against(visit, test, model.test) or otherwise, unknown
    own, best = split_by(site, test), split_by(site, model.test)
    scored = own.split_information > 0 and best.split_information > 0
    scores = (own.score, best.score) if scored else None
    moved = visit.remark("split.best", "violation", Cause.PRUNING_MOVES, test, [model.test], scores)
    return moved, unknown
