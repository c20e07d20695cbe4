"""Growing and explaining."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from typing import Any

from attrs import evolve

from treelaws.api.start import Progress, Start, as_rules, start
from treelaws.api.trees import Tree
from treelaws.audit.working import workings
from treelaws.core import grow as core
from treelaws.core.dataset import Dataset
from treelaws.core.errors import require
from treelaws.core.place import Place
from treelaws.core.pruning.fold import prune
from treelaws.core.recursion import Recursion, run
from treelaws.core.rows import Rows
from treelaws.core.rules import CART, Rules
from treelaws.core.stopping import Stop
from treelaws.core.summary import Summary
from treelaws.core.tree import Branch, Head, Leaf, Node, assemble, flatten
from treelaws.formats.working import Explanation
from treelaws.screen.rows import ScreenedRows, screened

SHARED_BELOW = 3
"""On an executor, each subtree at this depth is one task."""


def grow(
    data: Any,
    rules: Rules | str = CART,
    *,
    validation: Any = None,
    plain: bool = False,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Tree:
    """The first right tree, pruned if the rules prune.

    :param validation: a table for reduced-error pruning if the rules have it, else for pre-pruning.
    :param plain: whether to do without the screen. The tree is the same.
    :param executor: where to grow subtrees. The tree is the same.
    :param progress: called with each further share of the work that is done.
    """
    root = start(data, as_rules(rules), validation, plain, ties=False)
    for limit in ("max_leaf_nodes", "max_features"):
        require(not getattr(root.rules.dialect, limit, None), f"{limit} is checked, but not grown")
    on_leaf = root.on_leaf(progress)
    if executor:
        return finished(_shared(root, executor, on_leaf), root)
    call = core.grow(root.rows, root.rules, root.place)
    return finished(run(_watched(call, on_leaf) if on_leaf else call), root)


def all_trees(data: Any, rules: Rules | str = CART, *, validation: Any = None) -> Iterator[Tree]:
    """Every right tree, one at a time. If the rules prune, each distinct result of pruning them."""
    root = start(data, as_rules(rules), validation, plain=False)
    seen: set[Node] = set()
    for node in core.all_trees(root.rows, root.rules, root.place):
        tree = finished(node, root)
        if tree.root not in seen:
            seen |= {tree.root} if root.rules.pruning else set()
            yield tree


def explain(
    data: Any,
    rules: Rules | str = CART,
    *,
    validation: Any = None,
    exact: bool = False,
    every_candidate: bool = False,
) -> Explanation:
    """The working at each node, with each attribute's best split or with every candidate."""
    root = start(data, as_rules(rules), validation, plain=every_candidate)
    nodes = tuple(workings(root.rows, root.rules, root.place, every_candidate))
    return Explanation(nodes, root.rules, exact)


def finished(node: Node, root: Start) -> Tree:
    for method in root.rules.pruning:
        node = run(prune(node, method, root.rows, root.rules, root.place)).node
    return described(node, root.rows.data, root.stated)


def described(node: Node, data: Dataset, rules: Rules) -> Tree:
    weight = data.weights.name if data.weights else None
    return Tree(node, data.attributes, data.target.attribute, rules, weight or None)


def _watched(call: Recursion[Node], on_leaf: Callable[[Summary], None]) -> Recursion[Node]:
    """The same recursion, telling of each leaf."""
    try:
        calls = next(call)
        while True:
            calls = call.send((yield (_watched(each, on_leaf) for each in calls)))
    except StopIteration as returned:
        node: Node = returned.value
    if isinstance(node, Leaf):
        on_leaf(node.summary)
    return node


def _shared(root: Start, executor: Executor, on_leaf: Callable[[Summary], None] | None) -> Node:
    """The top of the tree is grown here, and what lies below it on the executor."""
    rules = root.rules
    depth = SHARED_BELOW if rules.max_depth is None else min(rules.max_depth, SHARED_BELOW)
    top = run(core.grow(root.rows, evolve(rules, max_depth=depth), root.place))
    pieces: list[Any] = []
    pending = [(top, (root.rows, root.place))]
    while pending:
        node, (rows, place) = pending.pop()
        if isinstance(node, Branch):
            pieces.append((node.summary, node.test))
            sites = core.descend(rows, node.test, rules, place)
            pending += reversed(list(zip(node.children, sites, strict=True)))
        elif node.stop is Stop.DEPTH and depth != rules.max_depth:
            pieces.append(executor.submit(_subtree, _portable(rows, rules), rules, place))
        else:
            pieces.append(node)
    heads: list[Head] = []
    for piece in pieces:
        own = piece if isinstance(piece, tuple | Leaf) else piece.result()
        heads += [own] if isinstance(own, tuple) else flatten(own)
        if on_leaf and not isinstance(own, tuple):
            on_leaf(own.summary)
    return assemble(heads)


def _portable(rows: Rows, rules: Rules) -> Rows | tuple[Dataset, list[int]]:
    """As little as a worker needs. A dialect or a moved threshold looks at the whole table."""
    if not isinstance(rows, ScreenedRows):
        return rows
    index = sorted(rows.index.tolist())
    whole = rules.dialect or rules.thresholds == "training"
    return (rows.data, index) if whole else (rows.data.take(index), [])


def _subtree(rows: Rows | tuple[Dataset, list[int]], rules: Rules, place: Place) -> Node:
    own = screened(rows[0], rules, False, rows[1]) if isinstance(rows, tuple) else rows
    return run(core.grow(own, rules, place))
