"""Replaying growth and pruning, where a method moves tests and no node can be judged alone."""

from collections.abc import Iterator, Sequence
from itertools import chain, repeat

from attrs import evolve

from treelaws.audit import words
from treelaws.audit.choices import choices
from treelaws.audit.findings import Finding
from treelaws.audit.pruned import budget
from treelaws.audit.seat import Seat
from treelaws.audit.splits import ONE_BRANCH, REASONS, measured
from treelaws.core.grow import descend, grow, leaf
from treelaws.core.place import Place
from treelaws.core.pruning.fold import prune
from treelaws.core.recursion import Recursion, run
from treelaws.core.rows import Rows
from treelaws.core.splits import Split, Test
from treelaws.core.stopping import Stop
from treelaws.core.tree import Branch, Leaf, Node


def replays(root: Seat) -> Iterator[Node]:
    """Each right tree, pruned, until the budget ends. The judged tree's ties come early."""
    rules, tested = root.rules, {node.test.attribute for node in root.tree.nodes if node.test}
    spend, turns = budget(), list[list[int]]()

    def follow(
        rows: Rows, place: Place, guide: int | None, script: Iterator[int]
    ) -> Recursion[Node]:
        spend()
        own = None if guide is None else root.tree.nodes[guide]

        def unlike(choice: Stop | Split) -> tuple[bool, bool]:
            if isinstance(choice, Stop):
                return True, True
            same = own and own.test and pairing(own.test, choice.test, rows) is not None
            return not same, choice.test.attribute not in tested

        # Once raised, two tests that part these rows alike may part others differently: try both.
        right = sorted(choices(rows, rules, place), key=unlike)
        turns.append([taken := next(script), len(right)])
        if isinstance(choice := right[taken], Stop):
            return leaf(rows.summary, choice, place)
        pairs = (own and own.test and pairing(choice.test, own.test, rows)) or {}
        guides = {k: own.children[j] for k, j in pairs.items() if own}
        sites = enumerate(descend(rows, choice.test, rules, place))
        children = yield (follow(part, at, guides.get(k), script) for k, (part, at) in sites)
        return Branch(rows.summary, choice.test, children)

    def pruned(node: Node) -> Node:
        for method in rules.pruning:
            node = run(prune(node, method, root.rows, rules, root.place)).node
        return node

    yield pruned(run(grow(root.rows, rules, root.place)))
    script: list[int] = []
    while True:
        turns.clear()
        full = run(follow(root.rows, root.place, 0, chain(script, repeat(0))))
        if any(options > 1 for _, options in turns):
            yield pruned(full)
        while turns and turns[-1][0] + 1 == turns[-1][1]:
            turns.pop()
        if not turns:
            return
        script = [taken for taken, _ in turns[:-1]] + [turns[-1][0] + 1]


def pairing(own: Test, other: Test, rows: Rows) -> dict[int, int] | None:
    """For each branch of one test that takes rows, the other's branch that takes the same."""
    if own.attribute != other.attribute:
        return None
    mine, theirs = (
        {part.examples: k for k, part in enumerate(rows.sample.divide(test)[:-1]) if part.examples}
        for test in (own, other)
    )
    return {k: theirs[part] for part, k in mine.items()} if set(mine) == set(theirs) else None


def against_replay(
    seat: Seat, test: Test | None, model: Node
) -> tuple[list[Finding], Sequence[Node | None]]:
    """How the node differs from the replayed one, and the replayed node for each child."""
    unknown = [None] * len(seat.node.children)
    chosen = words.question(test) if test else "a leaf"
    pairs = test and isinstance(model, Branch) and pairing(test, model.test, seat.rows)
    if pairs and isinstance(model, Branch):
        return [], [model.children[pairs[k]] if k in pairs else None for k in range(len(unknown))]
    occupied = [bool(part.summary.weight) for part in seat.rows.partition(test)] if test else []
    if sum(occupied) == 1:
        needless = seat.finding("split.needless", "harmless", ONE_BRANCH, chosen=chosen)
        return [needless], [model if rows else None for rows in occupied]
    if isinstance(model, Leaf):
        if test is None:
            return [], unknown
        stop = model.stop or Stop.PRUNED
        rule = "prune.kept" if stop is Stop.PRUNED else "stop.late"
        return [
            seat.finding(rule, "violation", REASONS[stop], chosen=chosen, best=("a leaf",))
        ], unknown
    details = {"chosen": chosen, "best": (words.question(model.test),)}
    if test is None:
        return [
            seat.finding("prune.cut", "violation", "pruning keeps a subtree", **details)
        ], unknown
    own, best = (
        measured(each, seat.rows, seat.rules, [part.summary for part in seat.rows.partition(each)])
        for each in (test, model.test)
    )
    scored = all(split.split_information > 0 for split in (own, best))
    found = seat.finding(
        "split.best", "violation", "growing and pruning put another test here", **details
    )
    return [evolve(found, scores=(own.score, best.score) if scored else None)], unknown
