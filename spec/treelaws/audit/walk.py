"""The audit of a whole tree: take the rows down it, and judge each node that they meet."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from attrs import evolve, frozen

from treelaws.audit import words
from treelaws.audit.choices import choices
from treelaws.audit.claims import judge_claims
from treelaws.audit.findings import GRADES, Finding, verdict
from treelaws.audit.leaves import early_stop, judge_answer, judge_case
from treelaws.audit.pruned import BUDGET, OverBudgetError, cuts_only, judge_cut, judge_kept
from treelaws.audit.replay import against_replay, replays
from treelaws.audit.seat import Seat
from treelaws.audit.splits import judge_split
from treelaws.audit.swaps import suspected_swaps
from treelaws.core.decision import decide
from treelaws.core.exact import ZERO, exact
from treelaws.core.grow import Site, descend
from treelaws.core.pruning.fold import Priced
from treelaws.core.recursion import Recursion, run
from treelaws.core.splits import Split, Test, Threshold
from treelaws.core.stopping import Stop
from treelaws.core.summary import Summary
from treelaws.core.tree import Branch, Leaf, Node

STRUCTURE = ("split.", "stop.", "prune.")
OnLeaf = Callable[[Summary], None]


class HaltError(Exception):
    """A hasty audit has met a violation."""


@frozen
class Audited:
    """The findings, and the true summary of each node."""

    findings: tuple[Finding, ...]
    summaries: dict[int, Summary]


def audit(root: Seat, hasty: bool = False, on_leaf: OnLeaf | None = None) -> Audited:
    """Judge the tree. If hasty, raise :class:`HaltError` at the first violation that is sure."""
    if root.tree.unchecked:
        reasons = (f"{option} is not modelled" for option in root.tree.unchecked)
        return Audited(tuple(root.finding("tree.options", "unchecked", r) for r in reasons), {})
    if root.rules.pruning and not cuts_only(root.rules):
        done = _by_replay(root)
    else:
        done = _walk(root, None, hasty, on_leaf)
    reviewed = root.dialect.review(done.findings, root, done.summaries)
    # A fault below makes the subtrees above it look not worth keeping.
    faulty = {f.node for f in reviewed if f.grade == "violation" and f.rule != "prune.kept"}
    swap = _swap(root, faulty) if faulty and not hasty else []
    return Audited(tuple(sorted([*swap, *reviewed], key=lambda f: f.node)), done.summaries)


def conforms(root: Seat) -> bool:
    """Whether the tree conforms. The audit ends at the first violation."""
    try:
        return verdict(audit(root, hasty=True).findings) == "conforms"
    except HaltError:
        return False


def _swap(root: Seat, faulty: set[int]) -> list[Finding]:
    for number, mended in suspected_swaps(root.tree, faulty):
        if conforms(evolve(root, tree=mended)):
            path = next(path for n, path in mended.paths() if n == number)
            message = "with two of its children exchanged, the tree conforms"
            return [Finding(number, "split.children", "violation", message, path)]
    return []


def _by_replay(root: Seat) -> Audited:
    """The audit against the replayed tree that this one follows furthest."""
    tried: list[tuple[int, Audited]] = []
    # Tied answers change validation losses, and a replay takes only the first.
    exhaustive = root.place.validation is None
    try:
        for model in replays(root):
            done = _walk(root, model, False)
            faults = [f for f in done.findings if f.rule.startswith(STRUCTURE)]
            if not faults:
                return done
            tried.append((min(len(f.conditions) for f in faults), done))
    except OverBudgetError:
        exhaustive = False
    done = max(tried, key=lambda pair: pair[0])[1]
    why = f", in the nearest right tree of those that {BUDGET} nodes of search could find"
    findings = (
        f
        if exhaustive or not f.rule.startswith(STRUCTURE)
        else evolve(f, grade="unchecked", message=f.message + why)
        for f in done.findings
    )
    return Audited(tuple(findings), done.summaries)


def _walk(root: Seat, replayed: Node | None, hasty: bool, on_leaf: OnLeaf | None = None) -> Audited:
    findings: list[Finding] = []
    summaries: dict[int, Summary] = {}
    method = cuts_only(root.rules)
    growing = evolve(root.rules, pre_pruning=False)

    def record(found: Sequence[Finding]) -> None:
        findings.extend(found)
        if hasty and any(
            f.grade == "violation" and f.rule not in root.dialect.reviewed for f in found
        ):
            raise HaltError

    def visit(seat: Seat, model: Node | None) -> Recursion[Priced | None]:
        rows, node, place = seat.rows, seat.node, seat.place
        summaries[seat.number] = rows.summary
        record([*judge_claims(seat), *judge_answer(seat)])
        if node.test is None:
            assert node.answer is not None
            if on_leaf:
                on_leaf(rows.summary)
            if replayed:
                record(against_replay(seat, None, model)[0] if model else [])
            else:
                record([*_judge_leaf(seat), *judge_case(seat)])
            own = Leaf(rows.summary, node.answer, node.stop)
            return Priced(own, method.cost(own, rows, seat.rules, place)) if method else None
        (rules,) = seat.dialect.narrowed(growing, rows, node.test)
        right = [] if replayed else list(decide(rows, rules, place))
        start, outcomes = len(findings), []
        for test in _readings(node.test, seat, right, model):
            sites = descend(rows, test, seat.rules, place)
            found, models = list(_lost(seat, test, sites)), [None] * len(sites)
            if model and not found:
                found, models = against_replay(seat, test, model)  # type: ignore[assignment]
            elif not (replayed or found):
                here = seat if rules is growing else evolve(seat, rules=rules)
                found += judge_split(here, test, [part.summary for part, _ in sites], right)
            record(found)
            below = yield map(visit, seat.children(test, sites), models)
            priced, children = None, [child for child in below if child]
            if method:
                occupied = [child for child in children if child.node.summary.weight]
                if len(occupied) == 1:
                    priced = occupied[0]
                else:
                    priced, found = judge_kept(seat, test, children, method)
                    record(found)
            if not seat.tree.blur:
                return priced
            outcomes.append(
                (sum(f.grade == "violation" for f in findings[start:]), findings[start:], priced)
            )
            del findings[start:]
            if not outcomes[-1][0]:
                break
        _, found, priced = min(outcomes, key=lambda outcome: outcome[0])
        findings.extend(found)
        return priced

    hasty = hasty and not root.tree.blur
    run(visit(root, replayed))
    return Audited(tuple(findings), summaries)


def _judge_leaf(seat: Seat) -> Sequence[Finding]:
    """The mildest findings on the leaf's stop, under any of the rules that may hold here."""
    outcomes: list[Sequence[Finding]] = []
    for rules in seat.dialect.narrowed(seat.rules, seat.rows, None):
        here = seat if rules is seat.rules else evolve(seat, rules=rules)
        right = list(choices(seat.rows, rules, seat.place))
        splits = [choice for choice in right if isinstance(choice, Split)]
        if len(splits) < len(right):
            return []
        method = cuts_only(rules)
        outcomes.append(list(judge_cut(here, method)) if method else [early_stop(here, splits)])
        if not outcomes[-1]:
            return []
    return max(outcomes, key=lambda found: (GRADES.index(found[0].grade), -(found[0].gap or 0)))


def _readings(
    test: Test, seat: Seat, right: Sequence[Stop | Split], model: Node | None
) -> list[Test]:
    """The tests that a printed threshold may stand for: the right ones in reach, or itself."""
    if not (seat.tree.blur and isinstance(test, Threshold)):
        return [test]
    reach = seat.tree.blur + 4 * seat.dialect.unit * abs(test.threshold)
    moved = seat.rules.thresholds == "training"
    gaps: list[tuple[Fraction, Fraction]] = [
        (split.test.threshold,) * 2 if moved else (exact(split.gap[0]), exact(split.gap[1]))
        for split in right
        if isinstance(split, Split) and isinstance(split.test, Threshold)
        if split.gap and split.test.attribute == test.attribute
    ]
    if isinstance(model, Branch) and isinstance(own := model.test, Threshold):
        gaps += [(own.threshold, own.threshold)] * (own.attribute == test.attribute)
    found: list[Test] = [
        test
        if low <= test.threshold < high and not test.strict
        else evolve(test, threshold=(low + high) / 2)
        for low, high in gaps
        if low - reach <= test.threshold <= high + reach
    ]
    return list(dict.fromkeys(found)) or [test]


def _lost(seat: Seat, test: Test, sites: Sequence[Site]) -> Iterator[Finding]:
    node = seat.rows.summary
    if lost := node.rows - sum((rows.summary.rows for rows, _ in sites), ZERO):
        cells = seat.rows.data.cells[test.attribute]
        values = {cells[example.row] for example in seat.rows.sample.divide(test)[-1].examples}
        listed = ", ".join(sorted("a missing value" if v is None else repr(v) for v in values))
        message = f"no branch takes {listed}, so {words.rounded(lost)} of the rows are lost"
        yield seat.finding("rows.lost", "violation", message, chosen=words.question(test))
