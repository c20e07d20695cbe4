"""The audit of a whole tree: a walk or a replay, and then what no one node can show."""

from attrs import evolve
from toolz import unique

from treelaws.audit.dialect import Audit
from treelaws.audit.remarks import Cause, Remark, misshapes, verdict
from treelaws.audit.replay import right_trees
from treelaws.audit.search import Budget, OverBudgetError, cuts_only
from treelaws.audit.swaps import suspected_swaps
from treelaws.audit.walk import Audited, HaltError, OnLeaf, walk


def judge_tree(audit: Audit, hasty: bool = False, on_leaf: OnLeaf | None = None) -> Audited:
    """Judge the tree. If hasty, raise :class:`HaltError` at the first violation that is sure."""
    if audit.tree.unchecked:
        return Audited(tuple(map(not_modelled, audit.tree.unchecked)), {})
    if audit.root.rules.pruning and not cuts_only(audit.root.rules):
        done = _by_replay(audit)
    else:
        done = walk(audit, None, hasty, on_leaf)
    reviewed = audit.dialect.review(done.remarks, audit, done.summaries)
    # A fault below makes the subtrees above it look not worth keeping.
    faulty = {r.node for r in reviewed if r.grade == "violation" and r.rule != "prune.kept"}
    swap = _swap(audit, faulty) if faulty and not hasty else []
    return Audited(tuple(sorted([*swap, *reviewed], key=lambda r: r.node)), done.summaries)


def not_modelled(option: str) -> Remark:
    return Remark(0, "tree.options", "unchecked", Cause.NOT_MODELLED, facts={"option": option})


def conforms(audit: Audit) -> bool:
    """Whether the tree conforms. The audit ends at the first violation."""
    try:
        return verdict(r.grade for r in judge_tree(audit, hasty=True).remarks) == "conforms"
    except HaltError:
        return False


def _swap(audit: Audit, faulty: set[int]) -> list[Remark]:
    for number, mended in suspected_swaps(audit.tree, faulty):
        if conforms(evolve(audit, tree=mended)):
            path = next(path for n, path in mended.trails() if n == number)
            cause = Cause.CHILDREN_EXCHANGED
            return [Remark(number, "split.children", "violation", cause, path)]
    return []


def _by_replay(audit: Audit) -> Audited:
    """The audit against the right tree that this one follows furthest."""
    tried: list[tuple[int, Audited]] = []
    # Tied answers change validation losses, and a leaf that stops takes only the first.
    exhaustive = audit.root.validation is None
    try:
        for model in unique(right_trees(audit)):
            done = walk(audit, model)
            faults = list(filter(misshapes, done.remarks))
            if not faults:
                return done
            tried.append((min(len(fault.conditions) for fault in faults), done))
    except OverBudgetError:
        exhaustive = False
    done = max(tried, key=lambda pair: pair[0])[1]

    def unsure(remark: Remark) -> Remark:
        if exhaustive or not misshapes(remark):
            return remark
        unchecked = evolve(remark, grade="unchecked")
        return unchecked.qualified(Cause.NEAREST_TREE, budget=Budget().nodes)

    return Audited(tuple(map(unsure, done.remarks)), done.summaries)
