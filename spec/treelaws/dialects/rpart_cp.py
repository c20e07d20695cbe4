"""rpart's ``cp``, which prunes while it grows and so only approximates the optimal subtree."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import permutations

from attrs import evolve, frozen

from treelaws.audit.choices import distinct, rough_choices
from treelaws.audit.findings import Finding
from treelaws.audit.pruned import OverBudgetError, budget
from treelaws.audit.seat import Seat
from treelaws.core.exact import ZERO
from treelaws.core.grow import Site, descend
from treelaws.core.place import Condition
from treelaws.core.recursion import Recursion, run
from treelaws.core.splits import Split, Subset, Test
from treelaws.core.summary import Summary, Tally


@frozen
class Estimate:
    """What rpart passes up from a subtree: its risk, its splits, and the risk saved by each."""

    risk: Fraction
    splits: int
    complexity: Fraction


def review_cp(findings: Sequence[Finding], root: Seat, alpha: Fraction) -> Sequence[Finding]:
    """Where the tree is not Breiman's, ask whether rpart's own procedure accounts for it."""
    doubts = ("violation", "unchecked")
    doubted = {f.node for f in findings if f.rule.startswith("prune.") and f.grade in doubts}
    if not doubted:
        return findings
    try:
        explained, rest = _reproduced(root, alpha, doubted), {}
    except OverBudgetError:
        explained, rest = set(), {"grade": "unchecked"}

    def reviewed(f: Finding) -> Finding:
        if f.node not in doubted or not f.rule.startswith("prune."):
            return f
        if f.node not in explained:
            return evolve(f, **rest)  # type: ignore[arg-type]
        message = f"rpart's cp does this, but the optimal subtree differs: {f.message}"
        return evolve(f, rule="prune.known-difference", grade="tie", message=message)

    return list(map(reviewed, findings))


def _reproduced(root: Seat, alpha: Fraction, doubted: set[int]) -> set[int]:
    """The nodes at which rpart's procedure, with some ties and some rounding, does as the tree."""
    rules, spend, explained = root.rules, budget(), set[int]()
    slack = root.dialect.pruning_slack(root.rows.data, rules) * root.rows.summary.weight
    known: dict[tuple[Condition, ...], list[Test | None]] = {}

    def exceeds(x: Fraction, y: Fraction) -> set[bool]:
        return {x > y - slack, x > y + slack}

    def tests(site: Site) -> list[Test | None]:
        rows, place = site
        spend()
        if place.path not in known:
            right = distinct(rough_choices(rows, rules, place, root.dialect), rows, place)
            known[place.path] = [c.test if isinstance(c, Split) else None for c in right]
        return known[place.path]

    def joined(risk: Fraction, children: Sequence[tuple[Estimate, Fraction]]) -> Iterator[Estimate]:
        """A child weaker than its parent is counted as a leaf, the weaker child first."""
        for (a, a_risk), (b, b_risk) in permutations(children):
            if False in exceeds(a.complexity, b.complexity):
                stages = [
                    (a.risk + b.risk, a.splits + b.splits + 1, a),
                    (a_risk + b.risk, b.splits + 1, b),
                    (a_risk + b_risk, 1, None),
                ]
                for below, splits, child in stages:
                    own = Estimate(below, splits, (risk - below) / splits)
                    outlasts = exceeds(own.complexity, child.complexity) if child else {False}
                    yield from [own] * (False in outlasts)
                    if True not in outlasts:
                        break

    def visit(site: Site, bound: Fraction, number: int | None) -> Recursion[set[Estimate]]:
        rows, place = site
        node = None if number is None else root.tree.nodes[number]
        risk, given = rows.summary.error, node.test if node else None
        leaf, limit = Estimate(risk, 0, alpha), min(risk, bound)
        if node and not given and number not in doubted:
            return {leaf}
        grows, stops, kept = (
            True in exceeds(limit, alpha),
            False in exceeds(limit, alpha),
            set[Estimate](),
        )
        for test in [given] if given else tests(site) if grows else []:
            stops |= test is None
            if test is None or (stops and node and not given):
                continue
            numbers = node.children if node and given else (None, None)
            sides = list(zip(descend(rows, test, rules, place), numbers, strict=False))
            for (left, i), (right, j) in _orders(test, sides):
                risks = left[0].summary.error, right[0].summary.error
                (lefts,) = yield [visit(left, limit - alpha, i)]
                for a in lefts:
                    saved = max((risk - a.risk) / (a.splits + 1), risk - risks[0])
                    (rights,) = yield [visit(right, min(bound, saved) - alpha, j)]
                    for b in rights:
                        kept.update(joined(risk, [(a, risks[0]), (b, risks[1])]))
            stops |= any(False in exceeds(own.complexity, alpha) for own in kept)
        lasting = {own for own in kept if grows and True in exceeds(own.complexity, alpha)}
        if number is None:
            return lasting | ({leaf} if stops else set())
        explained.update([number] if (lasting if given else stops) else [])
        return (lasting or kept) if given else {leaf}

    if all(len(node.children) in (0, 2) for node in root.tree.nodes):
        run(visit((root.rows, root.place), root.rows.summary.error, 0))
    return explained


def _orders(
    test: Test, sides: Sequence[tuple[Site, int | None]]
) -> Iterator[Sequence[tuple[Site, int | None]]]:
    """rpart's left child has the lower mean response. For a factor and classes it may be either."""
    for order in permutations(sides):
        first, second = (rows.summary for (rows, _), _ in order)
        if (isinstance(test, Subset) and isinstance(first, Tally)) or _mean(first) <= _mean(second):
            yield order


def _mean(part: Summary) -> Fraction:
    if not part.weight:
        return ZERO
    if isinstance(part, Tally):
        return sum((k * count for k, count in enumerate(part.counts)), ZERO) / part.weight
    return part.answers[0]
