"""Taking the rows down a tree, and judging each node that they meet."""

from collections.abc import Callable, Sequence

from attrs import frozen

from treelaws.audit.choices import without_pre_pruning
from treelaws.audit.claims import judge_claims
from treelaws.audit.dialect import Audit
from treelaws.audit.leaves import judge_answer, judge_case, judge_stop
from treelaws.audit.printed import readings
from treelaws.audit.pruned import judge_kept
from treelaws.audit.remarks import Remark
from treelaws.audit.replay import branch_against, leaf_against
from treelaws.audit.search import cuts_only
from treelaws.audit.splits import judge_split, lost_rows
from treelaws.audit.visit import Visit
from treelaws.core.decision import Decision, decide
from treelaws.core.prune import Priced, leaf_cost
from treelaws.core.routing import Test
from treelaws.core.site import Site
from treelaws.core.summary import Summary
from treelaws.core.tree import Leaf, Node
from treelaws.exact.recursion import Recursion, run

OnLeaf = Callable[[Summary], None]


class HaltError(Exception):
    """A hasty audit has met a violation."""


@frozen
class Audited:
    """The remarks, and the true summary of each node."""

    remarks: tuple[Remark, ...]
    summaries: dict[int, Summary]


def walk(
    audit: Audit, replayed: Node | None, hasty: bool = False, on_leaf: OnLeaf | None = None
) -> Audited:
    """Judge each node by the decision there or, given a right tree, by the node in its place.

    Each visit gives back its subtree with its cost, if the rules prune by cutting.
    """
    remarks: list[Remark] = []
    summaries: dict[int, Summary] = {}
    method = cuts_only(audit.root.rules)

    def note(*found: Remark | None) -> None:
        for remark in filter(None, found):
            remarks.append(remark)
            # A printed threshold may yet be read another way, and a review may yet excuse a remark.
            sure = not audit.tree.blur and remark.rule not in audit.dialect.reviewed
            if hasty and sure and remark.grade == "violation":
                raise HaltError

    def at_node(visit: Visit, model: Node | None) -> Recursion[Priced | None]:
        summaries[visit.number] = visit.site.summary
        note(*judge_claims(visit), *judge_answer(visit))
        if (stated := visit.node.test) is None:
            return at_leaf(visit, model)
        (narrowed,) = audit.dialect.narrowed(visit.site, stated)
        decision = Decision(()) if replayed else decide(without_pre_pruning(narrowed))
        tests = readings(visit, stated, decision.outcomes, model)
        if len(tests) == 1:
            return (yield from at_branch(visit, narrowed, tests[0], decision, model))
        tried, start = [], len(remarks)
        for test in tests:
            priced = yield from at_branch(visit, narrowed, test, decision, model)
            faults = sum(remark.grade == "violation" for remark in remarks[start:])
            tried.append((faults, priced, remarks[start:]))
            del remarks[start:]
            if not faults:
                break
        _, priced, found = min(tried, key=lambda each: each[0])
        remarks.extend(found)
        return priced

    def at_leaf(visit: Visit, model: Node | None) -> Priced | None:
        assert visit.node.answer is not None
        if on_leaf:
            on_leaf(visit.site.summary)
        if replayed:
            note(leaf_against(visit, model) if model else None)
            return None
        note(judge_stop(visit), judge_case(visit))
        if method is None:
            return None
        leaf = Leaf(visit.site.summary, visit.node.answer, visit.node.stop)
        return Priced(leaf, leaf_cost(method, leaf, visit.site))

    def at_branch(
        visit: Visit, narrowed: Site, test: Test, decision: Decision, model: Node | None
    ) -> Recursion[Priced | None]:
        sites = visit.site.below(test)
        parts = [site.summary for site in sites]
        models: Sequence[Node | None] = [None] * len(sites)
        if lost := lost_rows(visit, test, parts):
            note(lost)
        elif model:
            remark, models = branch_against(visit, test, parts, model)
            note(remark)
        elif not replayed:
            note(*judge_split(visit.at(narrowed), test, parts, decision))
        below = yield map(at_node, visit.children(test, sites), models)
        if method is None:
            return None
        priced, remark = judge_kept(visit, test, [child for child in below if child], method)
        note(remark)
        return priced

    run(at_node(Visit(audit, audit.root), replayed))
    return Audited(tuple(remarks), summaries)
