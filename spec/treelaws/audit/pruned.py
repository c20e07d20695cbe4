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
from treelaws.core.grow import descend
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


def _leaves(method: Method, rows: Rows, rules: Rules, place: Place) -> list[Priced]:
    """The node as a leaf, with each of its right answers."""
    each = (Leaf(rows.summary, answer, Stop.PRUNED) for answer in answers(rows.summary, place))
    return [Priced(leaf, method.cost(leaf, rows, rules, place)) for leaf in each]


def _settled(
    test: Test, children: Sequence[Priced], method: Method, rows: Rows, rules: Rules, place: Place
) -> tuple[Priced, Priced, list[Priced]]:
    """The branch cut, the branch kept, and what the method chooses under each right answer."""
    node = Branch(rows.summary, test, tuple(child.node for child in children))
    cut, kept = options(node, children, method, rows, rules, place)
    pairs = [(cut, kept)]
    if method.validates:
        # The node's answer also serves the validation rows that no branch takes.
        untaken = place.below(test, node.summary, [c.summary for c in node.children], rules)[-1]
        below = kept.cost - untaken.loss(node.summary)
        losses = (untaken.loss(node.summary, answer) for answer in answers(node.summary, place))
        keeps = (Priced(node, below + loss) for loss in losses)
        pairs = list(zip(_leaves(method, rows, rules, place), keeps, strict=True))
    chosen = (method.choose(*pair, rows, rules, place) for pair in pairs)
    return cut, kept, [choice for choice in chosen if isinstance(choice, Priced)]


def judge_kept(
    seat: Seat, test: Test, children: Sequence[Priced], method: Method
) -> tuple[Priced, list[Finding]]:
    """The branch with its cost, and a finding if the method would have cut it."""
    if len(occupied := [child for child in children if child.node.summary.weight]) == 1:
        return occupied[0], []
    cut, kept, chosen = _settled(test, children, method, seat.rows, seat.rules, seat.place)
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
    cut = _leaves(method, seat.rows, rules, seat.place)[0].cost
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
        cut = max(_leaves(method, rows, rules, place), key=lambda leaf: leaf.cost)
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
            results += _settled(choice.test, children, method, rows, rules, place)[2]
            for result in results:
                if isinstance(result.node, Leaf) and (top or result.cost >= cut.cost):
                    return result
        return max(results, key=lambda result: result.cost)

    return run(search(seat.rows, seat.place, True))
