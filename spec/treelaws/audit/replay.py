"""Judging a tree against whole right trees, where pruning moves tests and no node stands alone."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import product

from toolz import first

from treelaws.audit.choices import choices, distinct, raises, rough_choices, trace
from treelaws.audit.dialect import Audit
from treelaws.audit.remarks import ALeaf, Cause, Remark
from treelaws.audit.search import Budget, cuts_only, pruned_trees
from treelaws.audit.surrogates import judge_surrogates
from treelaws.audit.visit import Visit
from treelaws.core.best_first import Bud, Plan, Turn, buds_at, next_splits, plans, trees_of, worth
from treelaws.core.candidates import split_by
from treelaws.core.decision import Outcome, decide
from treelaws.core.prune import prune
from treelaws.core.routing import Test
from treelaws.core.site import Site
from treelaws.core.splits import Split
from treelaws.core.stops import Pruned
from treelaws.core.summary import Summary
from treelaws.core.tree import Branch, Leaf, Node
from treelaws.exact.numbers import ZERO
from treelaws.exact.recursion import alternatives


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
    # Two nodes may differ in their fractional rows alone, which no branch takes here.
    return test.attribute, frozenset(_branch_of_rows(site, test)), frozenset(site.sample.rows)


def _branch_of_rows(site: Site, test: Test) -> dict[tuple[int, ...], int]:
    parts = site.sample.divide(test).branches
    return {tuple(part.rows): k for k, part in enumerate(parts) if part.rows}


def _does_as_well(site: Site, own: Test, other: Test) -> bool:
    """Whether a test of another attribute may stand for a right one that parts the rows alike."""
    if not cuts_only(site.rules) or site.validation or trace(site, own) != trace(site, other):
        return False
    rivals = (split.test for split in decide(site).best if split.test.attribute == own.attribute)
    return _division(site, own) in (_division(site, test) for test in rivals)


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
    if test == right or visit.site.rules.missing != "surrogates":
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
    own, best = split_by(site, test), split_by(site, model.test)
    scored = own.split_information > 0 and best.split_information > 0
    scores = (own.score, best.score) if scored else None
    moved = visit.remark("split.best", "violation", Cause.PRUNING_MOVES, test, [model.test], scores)
    return moved, unknown


def best_first_models(audit: Audit) -> Iterator[Node]:
    """The right trees under a limit on leaves, pruned: the first, and then all."""
    yield _pruned(first(plans(audit.root, audit.root.rules.max_leaves or 1)))
    yield from map(_pruned, _plans(audit, choices, ZERO))


def rough_best_first_models(audit: Audit) -> Iterator[Node]:
    """Those that the library's floats could take for right."""
    slack = audit.pruning_error * audit.root.summary.weight
    return map(_pruned, _plans(audit, lambda site: rough_choices(site, audit), slack))


def _pruned(plan: Plan) -> Node:
    node, root = first(trees_of(plan)), plan[0].site
    for method in root.rules.pruning:
        node = prune(node, root, method).node
    return node


def _plans(
    audit: Audit, right: Callable[[Site], Iterable[Outcome]], slack: Fraction
) -> Iterator[Plan]:
    """One order of growth for each tree, where a split within the slack of the best may be next.

    Splits like the judged tree's are tried first. The budget pays for each tree on the way, and for
    each of a leaf's choices beyond its first.
    """
    limit, made, budget = audit.root.rules.max_leaves or 1, set(_divisions(audit)), Budget()

    def unlike(site: Site, choice: Outcome) -> bool:
        return isinstance(choice, Split) and _division(site, choice.test) not in made

    def as_buds(site: Site) -> list[Bud]:
        found = list(distinct(site, sorted(right(site), key=partial(unlike, site))))
        budget.spend(len(found) - 1)
        return [Bud(site, found)] if slack else buds_at(site, found)

    @cache
    def below(bud: Bud, test: Test) -> list[list[Bud]]:
        return list(map(as_buds, bud.site.below(test)))

    def next_turns(buds: Sequence[Bud]) -> list[tuple[Bud, Split]]:
        if not (chosen := next_splits(buds, limit)) or not slack:
            return chosen
        bar = worth(chosen[0][0].site, chosen[0][1]) - slack
        offers = ((bud, own) for bud in buds for own in bud.outcomes if isinstance(own, Split))
        return [(bud, split) for bud, split in offers if worth(bud.site, split) >= bar]

    def ways(buds: list[Bud]) -> Iterator[tuple[Turn | None, list[list[Bud]]]]:
        budget.spend()
        if not (chosen := next_turns(buds)):
            budget.left -= len(audit.tree.nodes)
            yield None, []
        for bud, split in sorted(chosen, key=lambda o: unlike(o[0].site, o[1])):
            for children in product(*below(bud, split.test)):
                after = [*(own for own in buds if own is not bud), *children]
                if (state := frozenset(after)) not in seen:
                    seen.add(state)
                    yield (bud, split, children), [after]

    seen: set[frozenset[Bud]] = set()
    for top in as_buds(audit.root):
        for turns in alternatives(ways, [top]):
            yield top, list(filter(None, turns))
