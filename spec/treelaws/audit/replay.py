"""Judging a tree against whole right trees, where pruning moves tests and no node stands alone."""

from collections.abc import Iterator, Sequence

from treelaws.audit.choices import choices
from treelaws.audit.dialect import Audit
from treelaws.audit.remarks import ALeaf, Cause, Remark
from treelaws.audit.search import Budget, pruned_trees
from treelaws.audit.visit import Visit
from treelaws.core.candidates import split_by
from treelaws.core.decision import Outcome, decide
from treelaws.core.routing import Test
from treelaws.core.site import Site
from treelaws.core.splits import Split
from treelaws.core.stops import Pruned
from treelaws.core.summary import Summary
from treelaws.core.tree import Branch, Leaf, Node


def right_trees(audit: Audit) -> Iterator[Node]:
    """Right trees, pruned: the first, the one that ties as the judged tree does, and then all."""
    root, tree = audit.root, audit.tree
    yield pruned_trees(root, lambda site: decide(site).outcomes[:1], None)[0].node
    tested, made = {node.test.attribute for node in tree.nodes if node.test}, set(_divisions(audit))

    def unlike(site: Site, choice: Outcome) -> tuple[bool, bool]:
        if not isinstance(choice, Split):
            return True, True
        return _division(site, choice.test) not in made, choice.test.attribute not in tested

    def most_alike(site: Site) -> list[Outcome]:
        return [min(choices(site), key=lambda choice: unlike(site, choice))]

    yield from (each.node for each in pruned_trees(root, most_alike, Budget()))
    # Once raised, two tests that part a node's rows alike may part others differently: try both.
    budget = Budget()
    for each in pruned_trees(root, choices, budget):
        budget.spend(len(tree.nodes))
        yield each.node


def _divisions(audit: Audit) -> Iterator[object]:
    pending = [(0, audit.root)]
    while pending:
        number, site = pending.pop()
        if test := audit.tree.nodes[number].test:
            yield _division(site, test)
            pending += zip(audit.tree.nodes[number].children, site.below(test), strict=True)


def _division(site: Site, test: Test) -> object:
    return test.attribute, frozenset(_branch_of_rows(site, test))


def _branch_of_rows(site: Site, test: Test) -> dict[tuple[int, ...], int]:
    parts = site.sample.divide(test).branches
    return {tuple(part.rows): k for k, part in enumerate(parts) if part.rows}


def pairing(site: Site, own: Test, other: Test) -> dict[int, int] | None:
    """For each branch of one test that takes rows, the other's branch that takes the same."""
    if own.attribute != other.attribute:
        return None
    mine, theirs = _branch_of_rows(site, own), _branch_of_rows(site, other)
    return {k: theirs[rows] for rows, k in mine.items()} if mine.keys() == theirs.keys() else None


def leaf_against(visit: Visit, model: Node) -> Remark | None:
    """How a leaf differs from the right tree's node in its place."""
    if isinstance(model, Leaf):
        return None
    return visit.remark("prune.cut", "violation", Cause.PRUNING_KEEPS, ALeaf(), [model.test])


def branch_against(
    visit: Visit, test: Test, parts: Sequence[Summary], model: Node
) -> tuple[Remark | None, Sequence[Node | None]]:
    """How a branch differs from the right tree's node, and that tree's node for each child."""
    site, unknown = visit.site, [None] * len(parts)
    if isinstance(model, Branch) and (pairs := pairing(site, test, model.test)):
        return None, [model.children[pairs[k]] if k in pairs else None for k in range(len(parts))]
    if sum(bool(part.weight) for part in parts) == 1:
        needless = visit.remark("split.needless", "harmless", Cause.ONE_BRANCH, test)
        return needless, [model if part.weight else None for part in parts]
    if isinstance(model, Leaf):
        stop = model.stop or Pruned()
        rule = "prune.kept" if isinstance(stop, Pruned) else "stop.late"
        return visit.remark(
            rule, "violation", Cause.STOP_HOLDS, test, [ALeaf()], stop=stop
        ), unknown
    own, best = split_by(site, test), split_by(site, model.test)
    scored = own.split_information > 0 and best.split_information > 0
    scores = (own.score, best.score) if scored else None
    moved = visit.remark("split.best", "violation", Cause.PRUNING_MOVES, test, [model.test], scores)
    return moved, unknown
