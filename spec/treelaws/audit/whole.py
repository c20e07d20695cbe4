"""The audit of a whole tree: a walk or a replay, and then what no one node can show."""

from attrs import evolve

from treelaws.audit.findings import Finding, verdict
from treelaws.audit.pruned import BUDGET, OverBudgetError, cuts_only
from treelaws.audit.replay import replays
from treelaws.audit.seat import Seat
from treelaws.audit.swaps import suspected_swaps
from treelaws.audit.walk import Audited, HaltError, OnLeaf, walk


def audit(root: Seat, hasty: bool = False, on_leaf: OnLeaf | None = None) -> Audited:
    """Judge the tree. If hasty, raise :class:`HaltError` at the first violation that is sure."""
    if root.tree.unchecked:
        reasons = (f"{option} is not modelled" for option in root.tree.unchecked)
        return Audited(tuple(root.finding("tree.options", "unchecked", r) for r in reasons), {})
    if root.rules.pruning and not cuts_only(root.rules):
        done = _by_replay(root)
    else:
        done = walk(root, None, hasty, on_leaf)
    reviewed = root.dialect.review(done.findings, root, done.summaries)
    # A fault below makes the subtrees above it look not worth keeping.
    faulty = {f.node for f in reviewed if f.grade == "violation" and f.rule != "prune.kept"}
    swap = _swap(root, faulty) if faulty and not hasty else []
    return Audited(tuple(sorted([*swap, *reviewed], key=lambda f: f.node)), done.summaries)


def misshapes(finding: Finding) -> bool:
    """Whether the finding says that the tree has the wrong shape."""
    return finding.grade == "violation" and finding.rule.startswith(("split.", "stop.", "prune."))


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
            done = walk(root, model)
            faults = list(filter(misshapes, done.findings))
            if not faults:
                return done
            tried.append((min(len(f.conditions) for f in faults), done))
    except OverBudgetError:
        exhaustive = False
    done = max(tried, key=lambda pair: pair[0])[1]
    why = f", in the nearest right tree of those that {BUDGET} nodes of search could find"
    findings = (
        f
        if exhaustive or not misshapes(f)
        else evolve(f, grade="unchecked", message=f.message + why)
        for f in done.findings
    )
    return Audited(tuple(findings), done.summaries)
