"""The search of pruned trees: what the rules' methods make of the right subtrees at a site.

Ties make many right subtrees, so results are kept for each node and not for each tree. A method
that only ever cuts does so the more readily the more a subtree costs, and then the dearest result
is the only one that matters.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import TypeAlias

from attrs import evolve
from toolz import unique

from treelaws.audit.choices import raises, right_answers
from treelaws.core.decision import Outcome
from treelaws.core.methods import CostComplexity, Method
from treelaws.core.prune import Options, Priced, choose, leaf_cost, options_at, prune
from treelaws.core.routing import Test
from treelaws.core.rules import Rules
from treelaws.core.site import Site
from treelaws.core.splits import Split
from treelaws.core.stops import Pruned
from treelaws.core.tree import Leaf
from treelaws.exact.logs import total
from treelaws.exact.recursion import Recursion, run

BUDGET = 5000
"""The most nodes grown in one search, beyond the first tree."""

Stages: TypeAlias = tuple[Priced, ...]
"""A subtree after each of the rules' methods in turn."""


class OverBudgetError(Exception):
    """A search has grown all the nodes that it may."""


class Budget:
    def __init__(self) -> None:
        self.nodes = self.left = BUDGET

    def spend(self, nodes: int = 1) -> None:
        self.left -= nodes
        if self.left < 0:
            raise OverBudgetError


def cuts_only(rules: Rules) -> Method | None:
    """The rules' one method, if it never moves a test."""
    return rules.pruning[0] if len(rules.pruning) == 1 and not raises(rules) else None


def pruned_trees(
    top: Site,
    choose_among: Callable[[Site], Iterable[Outcome]],
    budget: Budget | None,
    every: bool = False,
) -> list[Priced]:
    """Each different pruned tree and cost that these choices lead to.

    Under a method that only cuts there is one, unless ``every`` asks for all: a leaf if they lead
    to one, and else the dearest.
    """
    methods, cutting = top.rules.pruning, None if every else cuts_only(top.rules)

    def search(site: Site) -> Recursion[list[Stages]]:
        leaf = cutting and max(_leaves(site, cutting), key=lambda each: each.cost)
        if leaf and isinstance(cutting, CostComplexity) and leaf.cost <= 2 * cutting.alpha:
            return [(leaf,)]  # Any subtree costs at least the price of two leaves.
        if budget:
            budget.spend()
        found: list[Stages] = []
        for choice in choose_among(site):
            if not isinstance(choice, Split):
                if leaf:
                    return [(leaf,)]
                stopped = Leaf(site.summary, site.answer, choice)
                found.append(tuple(Priced(stopped, leaf_cost(m, stopped, site)) for m in methods))
                continue
            below = yield map(search, site.below(choice.test))
            for further, children in enumerate(product(*below)):
                if budget and further:
                    budget.spend()
                found += _stages(site, choice.test, children, methods)
            for *_, result in found if leaf else ():
                if (
                    leaf
                    and isinstance(result.node, Leaf)
                    and (site is top or result.cost >= leaf.cost)
                ):
                    return [(result,)]
        if cutting:
            return [max(found, key=lambda stages: stages[0].cost)]
        return list(unique(found, key=lambda stages: tuple((s.node, s.cost) for s in stages)))

    results = (stages[-1] for stages in run(search(top)))
    return list(unique(results, key=lambda each: (each.node, each.cost)))


def _stages(
    site: Site, test: Test, children: Sequence[Stages], methods: Sequence[Method]
) -> Iterator[Stages]:
    """While each method keeps the test, the next has its children's results to build on."""
    if not methods:
        yield ()
        return
    method, *later = methods
    for options in every_options(site, test, [stages[0] for stages in children], method):
        chosen = choose(method, options, site.rules)
        if chosen is not options.kept:
            done = [prune(chosen.node, site, method) if chosen is options.raised else chosen]
            for following in later:
                done.append(prune(done[-1].node, site, following))
            yield tuple(done)
        if chosen is options.kept or may_go_either_way(site, method, options):
            rests = _stages(site, test, [stages[1:] for stages in children], later)
            yield from ((options.kept, *rest) for rest in rests)


def may_go_either_way(site: Site, method: Method, options: Options) -> bool:
    """Whether a leaf and the subtree tie on the validation rows, and the rules leave that open."""
    tied = method.validates and options.cut.cost == options.kept.cost
    return tied and site.rules.validation_ties == "either"


def every_options(
    site: Site, test: Test, children: Sequence[Priced], method: Method
) -> list[Options]:
    """The method's options at a branch, under each right answer that the node may give."""
    options = options_at(site, test, children, method)
    if not method.validates:
        return [options]
    # The node's answer also serves the validation rows that no branch takes.
    below = total(child.cost for child in children)
    keeps = (
        Priced(options.kept.node, below + site.unrouted_loss(test, a)) for a in right_answers(site)
    )
    pairs = zip(_leaves(site, method), keeps, strict=True)
    return [evolve(options, cut=cut, kept=kept) for cut, kept in pairs]


def _leaves(site: Site, method: Method) -> list[Priced]:
    """The node as a leaf, with each of its right answers."""
    each = (Leaf(site.summary, answer, Pruned()) for answer in right_answers(site))
    return [Priced(leaf, leaf_cost(method, leaf, site)) for leaf in each]
