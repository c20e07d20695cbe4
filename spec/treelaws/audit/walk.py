"""Taking the rows down a tree, and judging each node that they meet."""

from collections.abc import Callable, Sequence

from attrs import evolve, frozen

from treelaws.audit.claims import judge_claims
from treelaws.audit.findings import Finding
from treelaws.audit.leaves import judge_answer, judge_case, judge_stop
from treelaws.audit.printed import readings
from treelaws.audit.pruned import cuts_only, judge_kept
from treelaws.audit.replay import against_replay
from treelaws.audit.seat import Seat
from treelaws.audit.splits import judge_split, lost_rows
from treelaws.core.decision import decide
from treelaws.core.grow import descend
from treelaws.core.pruning.fold import Priced
from treelaws.core.recursion import Recursion, run
from treelaws.core.splits import Split, Test
from treelaws.core.stopping import Stop
from treelaws.core.summary import Summary
from treelaws.core.tree import Leaf, Node

OnLeaf = Callable[[Summary], None]


class HaltError(Exception):
    """A hasty audit has met a violation."""


@frozen
class Audited:
    """The findings, and the true summary of each node."""

    findings: tuple[Finding, ...]
    summaries: dict[int, Summary]


@frozen
class Judged:
    """A subtree's findings, and its cost if the rules prune by cutting."""

    findings: list[Finding]
    priced: Priced | None

    @property
    def violations(self) -> int:
        return sum(finding.grade == "violation" for finding in self.findings)


def walk(
    root: Seat, replayed: Node | None, hasty: bool = False, on_leaf: OnLeaf | None = None
) -> Audited:
    """Judge each node by the decision there or, given a replayed tree, by the node in its place."""
    summaries: dict[int, Summary] = {}
    method, growing = cuts_only(root.rules), evolve(root.rules, pre_pruning=False)

    def passed(findings: list[Finding]) -> list[Finding]:
        # A printed threshold may yet be read another way, and a review may yet excuse a finding.
        sure = (f.grade == "violation" and f.rule not in root.dialect.reviewed for f in findings)
        if hasty and not root.tree.blur and any(sure):
            raise HaltError
        return findings

    def visit(seat: Seat, model: Node | None) -> Recursion[Judged]:
        summaries[seat.number] = seat.rows.summary
        own = passed([*judge_claims(seat), *judge_answer(seat)])
        if (stated := seat.node.test) is None:
            judged = leaf(seat, model)
        else:
            (rules,) = seat.dialect.narrowed(growing, seat.rows, stated)
            right = [] if replayed else list(decide(seat.rows, rules, seat.place))
            tried = []
            for test in readings(stated, seat, right, model):
                here = seat if rules is growing else evolve(seat, rules=rules)
                tried.append((yield from branch(seat, here, test, right, model)))
                if not tried[-1].violations:
                    break
            judged = min(tried, key=lambda each: each.violations)
        return Judged(own + judged.findings, judged.priced)

    def leaf(seat: Seat, model: Node | None) -> Judged:
        assert seat.node.answer is not None
        if on_leaf:
            on_leaf(seat.rows.summary)
        if replayed:
            return Judged(against_replay(seat, None, model)[0] if model else [], None)
        node = Leaf(seat.rows.summary, seat.node.answer, seat.node.stop)
        cost = method.cost(node, seat.rows, seat.rules, seat.place) if method else None
        found = passed([*judge_stop(seat), *judge_case(seat)])
        return Judged(found, None if cost is None else Priced(node, cost))

    def branch(
        seat: Seat, narrowed: Seat, test: Test, right: Sequence[Stop | Split], model: Node | None
    ) -> Recursion[Judged]:
        sites = descend(seat.rows, test, seat.rules, seat.place)
        parts = [rows.summary for rows, _ in sites]
        models: Sequence[Node | None] = [None] * len(sites)
        if not (found := list(lost_rows(seat, test, parts))):
            if model:
                found, models = against_replay(seat, test, model)
            elif not replayed:
                found += judge_split(narrowed, test, parts, right)
        passed(found)
        below = yield map(visit, seat.children(test, sites), models)
        found += [finding for child in below for finding in child.findings]
        if not method:
            return Judged(found, None)
        priced, more = judge_kept(seat, test, [c.priced for c in below if c.priced], method)
        return Judged(found + passed(more), priced)

    return Audited(tuple(run(visit(root, replayed)).findings), summaries)
