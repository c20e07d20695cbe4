"""Judging a pruned tree node by node, for one method that only ever cuts.

Such a method cuts a subtree the more readily the more it costs. So a leaf is right if the dearest
right subtree below it is cut, and a branch is right if it is kept as it stands.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import count

from attrs import evolve

from treelaws.audit import words
from treelaws.audit.choices import answers, choices, distinct, rough_choices
from treelaws.audit.findings import Finding, Grade
from treelaws.audit.seat import Seat
from treelaws.core.grow import descend, leaf
from treelaws.core.place import Place
from treelaws.core.pruning.cost_complexity import CostComplexity
from treelaws.core.pruning.error_based import ErrorBased
from treelaws.core.pruning.fold import Method, Priced, options
from treelaws.core.recursion import Recursion, run
from treelaws.core.rows import Rows
from treelaws.core.rules import Rules
from treelaws.core.splits import Split, Test
from treelaws.core.stopping import Stop
from treelaws.core.tree import Branch, Leaf, leaves

BUDGET = 5000
"""The most nodes grown in one search, beyond the first tree."""


class OverBudgetError(Exception):
    """A search has grown all the nodes that it may."""


def budget() -> Callable[[], None]:
    """A function to call for each node of one search."""
    spent = count(1)

    def spend() -> None:
        if next(spent) > BUDGET:
            raise OverBudgetError

    return spend


def cuts_only(rules: Rules) -> Method | None:
    """The rules' one method, if it is of this kind."""
    match rules.pruning:
        case (method,) if not (isinstance(method, ErrorBased) and method.raising):
            return method
    return None


def dearest_leaf(method: Method, rows: Rows, rules: Rules, place: Place, stop: Stop) -> Priced:
    leaves = (Leaf(rows.summary, answer, stop) for answer in answers(rows.summary, place))
    return max(
        (Priced(x, method.cost(x, rows, rules, place)) for x in leaves), key=lambda p: p.cost
    )


def settled(
    test: Test, children: Sequence[Priced], method: Method, rows: Rows, rules: Rules, place: Place
) -> tuple[Priced, Priced, list[Priced]]:
    """The branch cut, the branch kept, and what the method may choose, by the leaf's answer."""
    node = Branch(rows.summary, test, tuple(child.node for child in children))
    cut, kept = options(node, children, method, rows, rules, place)
    chosen = []
    for answer in answers(rows.summary, place) if method.validates else [None]:
        own = cut.node if answer is None else Leaf(rows.summary, answer, Stop.PRUNED)
        assert isinstance(own, Leaf)
        priced, extra = Priced(own, method.cost(own, rows, rules, place)), kept
        if method.validates:
            untaken = place.below(test, rows.summary, [c.summary for c in node.children], rules)[-1]
            change = untaken.loss(rows.summary, answer) - untaken.loss(rows.summary)
            extra = Priced(node, kept.cost + change)
        choice = method.choose(priced, extra, rows, rules, place)
        assert isinstance(choice, Priced)
        chosen.append(choice)
    return cut, kept, chosen


def judge_kept(
    seat: Seat, test: Test, children: Sequence[Priced], method: Method
) -> tuple[Priced, list[Finding]]:
    """The branch with its cost, and a finding if the method would have cut it."""
    cut, kept, chosen = settled(test, children, method, seat.rows, seat.rules, seat.place)
    if any(isinstance(choice.node, Branch) for choice in chosen):
        return kept, []
    slack = seat.dialect.pruning_slack(seat.rows.data, seat.rules) * len(leaves(kept.node))
    grade: Grade = "rounding" if slack and kept.cost - cut.cost <= slack else "violation"
    message = f"the subtree costs {words.rounded(kept.cost)}, and a leaf {words.rounded(cut.cost)}"
    details = {"chosen": words.question(test), "best": ("a leaf",), "scores": (kept.cost, cut.cost)}
    return kept, [seat.finding("prune.kept", grade, message, **details)]


def judge_cut(seat: Seat, method: Method) -> Iterator[Finding]:
    """Whether some right subtree below this leaf is pruned away."""
    rules, dialect = seat.rules, seat.dialect
    first = _dearest(seat, method, lambda rows, place: [next(choices(rows, rules, place))], None)
    if isinstance(first.node, Leaf):
        return
    grade: Grade = "violation"
    cut = method.cost(leaf(seat.rows.summary, None, seat.place), seat.rows, rules, seat.place)
    message = f"a leaf costs {words.rounded(cut)}, and a right subtree {words.rounded(first.cost)}"
    try:
        tied = _dearest(seat, method, lambda rows, at: list(choices(rows, rules, at)), budget())
        if isinstance(tied.node, Leaf):
            return
        if (slack := dialect.pruning_slack(seat.rows.data, rules)) and isinstance(
            method, CostComplexity
        ):
            dearer = evolve(method, alpha=method.alpha + slack)
            rough = _dearest(
                seat, dearer, lambda r, p: rough_choices(r, rules, p, dialect), budget()
            )
            grade = "rounding" if isinstance(rough.node, Leaf) else grade
    except OverBudgetError:
        grade, message = "unchecked", f"{message}; the search of its ties ended at {BUDGET} nodes"
    details = {"best": (words.question(first.node.test),), "scores": (cut, first.cost)}
    yield seat.finding("prune.cut", grade, message, chosen="a leaf", **details)


def _dearest(
    seat: Seat,
    method: Method,
    right: Callable[[Rows, Place], Sequence[Stop | Split]],
    spend: Callable[[], None] | None,
) -> Priced:
    """The dearest pruned subtree that these choices lead to, or a leaf if they lead to one."""
    rules = seat.rules

    def search(rows: Rows, place: Place, top: bool) -> Recursion[Priced]:
        cut = dearest_leaf(method, rows, rules, place, Stop.PRUNED)
        if isinstance(method, CostComplexity) and cut.cost <= 2 * method.alpha:
            return cut  # Two leaves cost as much in rent alone.
        if spend:
            spend()
        results: list[Priced] = []
        for choice in distinct(right(rows, place), rows, place):
            if isinstance(choice, Stop):
                return cut
            sites = descend(rows, choice.test, rules, place)
            children = yield (search(part, below, False) for part, below in sites)
            results += settled(choice.test, children, method, rows, rules, place)[2]
            for result in results:
                if isinstance(result.node, Leaf) and (top or result.cost >= cut.cost):
                    return result
        return max(results, key=lambda result: result.cost)

    return run(search(seat.rows, seat.place, True))
