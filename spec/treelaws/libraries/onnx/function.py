"""An operator of trees as a function."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any

from attrs import frozen

from treelaws.audit.functions import Function, Inputs
from treelaws.audit.regions import End, Fork, Outcome, Step
from treelaws.exact.errors import InputError, require
from treelaws.exact.recursion import Recursion, run
from treelaws.libraries.onnx.graph import Graph
from treelaws.tables.labels import spelling

MODES = ("LEQ", "LT", "GTE", "GT", "EQ", "NEQ", "MEMBER")
LINKS = {
    "NONE": "",
    0: "",
    "SOFTMAX": "softmax",
    1: "softmax",
    "LOGISTIC": "logistic",
    2: "logistic",
}


@frozen
class Question:
    number: int
    feature: int
    mode: str
    values: Sequence[float]
    true: Hashable
    false: Hashable
    missing_is_true: bool


@frozen
class Scores:
    number: int
    weights: Sequence[tuple[int, float]]


Nodes = dict[Hashable, Question | Scores]


def function_of(graph: Graph, inputs: Inputs) -> Function | str:
    """The function, or why there is none to compare."""
    try:
        return graph.unknown or _function(graph, inputs)
    except (LookupError, TypeError, ValueError, StopIteration) as error:
        said = error if isinstance(error, InputError) else repr(error)
        raise InputError(f"the ONNX model's trees are damaged: {said}") from None


def _function(graph: Graph, inputs: Inputs) -> Function | str:
    given, newest = graph.given, graph.operator == "TreeEnsemble"
    roots, nodes = _opset_5(given) if newest else _opsets_1_and_3(given)
    labels = given.get("classlabels_strings") or given.get("classlabels_int64s") or []
    weights = [pair for own in nodes.values() if isinstance(own, Scores) for pair in own.weights]
    one_score = len(labels) == 2 and len({target for target, _ in weights}) == 1
    width = 1 if one_score else len(labels) or given.get("n_targets", 1)
    require(roots and 0 < width <= 10**4, "there are no trees, or no outputs, or too many")
    base, link = given.get("base_values") or [0.0] * width, given.get("post_transform", 0)
    combined = given.get("aggregate_function", "SUM")
    if link not in LINKS or combined not in ("SUM", "AVERAGE", 1, 0) or len(base) != width:
        return f"its trees are combined in a way that is not modelled ({combined}, {link})"
    if LINKS[link] and (LINKS[link] == "logistic") != (width == 1):
        return f"{link} of {width} scores is not modelled"
    share = 1 / len(roots) if combined in ("AVERAGE", 0) else 1
    alone = len(roots) == 1 and not (any(base) or LINKS[link])
    second = len(labels) == 2 and not (one_score or LINKS[link])
    bar = 0 if any(weight < 0 for _, weight in weights) else 0.5

    def answer(leaf: Scores) -> Outcome:
        scores = [0.0] * width
        for target, weight in leaf.weights:
            scores[0 if one_score else target] += weight * share
        if labels and alone:
            return spelling(
                str(labels[scores[0] > bar if one_score else scores.index(max(scores))])
            )
        return tuple(scores[second:])

    casts = graph.kind == "float32"
    trees = [_steps(root, nodes, answer, inputs, casts) for root in roots]
    precision = graph.kind if newest else "float32"
    return Function(trees, precision, casts, () if alone else tuple(base[second:]), LINKS[link])


def _columns(given: Mapping[str, Any], prefix: str, *names: str) -> Iterator[tuple[Any, ...]]:
    return zip(*(given[prefix + name] for name in names), strict=True)


def _missing_sides(given: Mapping[str, Any]) -> Sequence[int]:
    return given.get("nodes_missing_value_tracks_true") or [0] * len(given["nodes_modes"])


def _opsets_1_and_3(given: Mapping[str, Any]) -> tuple[list[Hashable], Nodes]:
    weights, prefix = defaultdict(list), "class_" if "class_ids" in given else "target_"
    for tree, n, *weight in _columns(given, prefix, "treeids", "nodeids", "ids", "weights"):
        weights[tree, n].append((weight[0], weight[1]))
    names = ("treeids", "nodeids", "featureids", "modes", "values", "truenodeids", "falsenodeids")
    nodes: Nodes = {}
    roots: dict[int, Hashable] = {}
    for own, side in zip(_columns(given, "nodes_", *names), _missing_sides(given), strict=True):
        tree, n, feature, mode, value, true, false = own
        roots.setdefault(tree, (tree, n))
        asks = Question(n, feature, mode[7:], [value], (tree, true), (tree, false), bool(side))
        nodes[tree, n] = Scores(n, weights[tree, n]) if mode == "LEAF" else asks
    return [roots[tree] for tree in sorted(roots)], nodes


def _opset_5(given: Mapping[str, Any]) -> tuple[list[Hashable], Nodes]:
    leaves = enumerate(_columns(given, "leaf_", "targetids", "weights"))
    nodes: Nodes = {(1, n): Scores(n, [(target, weight)]) for n, (target, weight) in leaves}
    names = (
        "featureids",
        "modes",
        "splits",
        "trueleafs",
        "truenodeids",
        "falseleafs",
        "falsenodeids",
    )
    members = iter(given.get("membership_values", ()))
    listed = zip(_columns(given, "nodes_", *names), _missing_sides(given), strict=True)
    for n, ((feature, mode, value, *ends), side) in enumerate(listed):
        values = list(takewhile(lambda x: x == x, members)) if MODES[mode] == "MEMBER" else [value]
        true, false = tuple(ends[:2]), tuple(ends[2:])
        nodes[0, n] = Question(n, feature, MODES[mode], values, true, false, bool(side))
    return [(0, root) for root in given["tree_roots"]], nodes


def _steps(
    root: Hashable, nodes: Nodes, answer: Callable[[Scores], Outcome], inputs: Inputs, casts: bool
) -> Step:
    done: dict[Hashable, Step | None] = {}

    def step(key: Hashable) -> Recursion[Step]:
        if key in done:
            require(made := done[key], "a node is its own descendant")
            assert made
            return made
        node, done[key] = nodes[key], None
        if isinstance(node, Scores):
            made = End(node.number, answer(node))
        else:
            true, false = yield map(step, (node.true, node.false))
            made = _fork(node, true, false, inputs, casts)
        done[key] = made
        return made

    return run(step(root))


def _fork(node: Question, true: Step, false: Step, inputs: Inputs, casts: bool) -> Fork:
    """A number is below a value, at it, or above it. ``NEQ`` is always true of NaN."""
    below, at, above = (
        true if node.mode in modes else false
        for modes in (("LEQ", "LT", "NEQ"), ("LEQ", "GTE", "EQ", "MEMBER"), ("GTE", "GT", "NEQ"))
    )
    require(node.mode in MODES, f"there is no mode {node.mode!r}")
    cuts, steps = [], [below]
    for value in sorted(own for own in node.values if own == own):
        for last, beyond in ((math.nextafter(value, -math.inf), at), (value, above)):
            if beyond is not steps[-1]:
                cuts.append(inputs.cut(last, casts))
                steps.append(beyond)
    if not any(own == own for own in node.values):
        steps = [true if node.mode == "NEQ" else false]
    missing = true if node.missing_is_true or node.mode == "NEQ" else false
    return Fork(node.number, inputs.names[f"x{node.feature}"], cuts, (), steps, missing)
