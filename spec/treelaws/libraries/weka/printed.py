"""The text that J48 or Id3 prints. Names are never quoted there, so the data's header guides."""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import pairwise

import numpy as np
from attrs import evolve, frozen

from treelaws.audit.foreign import Claim, ForeignNode, ForeignTree
from treelaws.core.dataset import Attribute, Categorical, Dataset
from treelaws.core.methods import Method
from treelaws.core.routing import Multiway, Subset, Test, Threshold
from treelaws.core.rules import Rules
from treelaws.exact.errors import InputError, require
from treelaws.exact.notation import number_of
from treelaws.libraries.weka.dialect import COLLAPSE, EPSILON, ERROR_BASED, J48, WEKA_ID3

HEADER = re.compile(r"^(?:J48 (pruned|unpruned) tree *\n-+|(Id3)) *\n\n*", re.MULTILINE)
OPTIONS = re.compile(r"^(?:Options:|Scheme: *\S*(?:J48|Id3))(.*)$", re.MULTILINE)
UNMODELLED = {"-R": "reduced-error pruning (-R)", "-B": "binary splitting (-B)"}


@frozen
class Line:
    depth: int
    attribute: str
    relation: str
    value: str
    leaf: ForeignNode | None


def weka_rules(text: str) -> tuple[Rules, list[str]]:
    """The rules that the header and any line of options imply, and the options not modelled."""
    header = HEADER.search(text)
    if header is None:
        raise InputError(
            "this is no tree: it is neither JSON nor the output of Weka's J48 or Id3, "
            "with its heading"
        )
    if header[2]:
        return WEKA_ID3, []
    flags = stated[1].split() if (stated := OPTIONS.search(text)) else []
    values = dict(pairwise(flags))
    confidence = float(np.float32(float(number_of(values.get("-C", "0.25")))))
    pruning: list[Method] = [] if "-O" in flags else [COLLAPSE]
    if header[1] == "pruned":
        pruning.append(evolve(ERROR_BASED, confidence=confidence, raising="-S" not in flags))
    rules = evolve(
        J48,
        min_branch_weight=number_of(values.get("-M", "2")),
        numeric_penalty="-J" not in flags,
        thresholds="midpoint" if "-doNotMakeSplitPointActualValue" in flags else "training",
        pruning=pruning,
    )
    return rules, [name for flag, name in UNMODELLED.items() if flag in flags]


def read_weka(text: str, data: Dataset) -> ForeignTree:
    """The printed tree, with its counts to two decimals and its thresholds to six."""
    rules, unchecked = weka_rules(text)
    header = HEADER.search(text)
    assert header
    body, id3 = text[header.end() :].rstrip("\n") + "\n\n", bool(header[2])
    counts = "" if id3 else r" \((?P<weight>[\d.E]+)(?:/(?P<error>[\d.E]+))?\)"
    ending = rf"(?:: (?P<answer>{_any_of(_values(data.target.attribute))}){counts})? *\n"
    if (alone := re.match(ending, body)) and (root := _leaf(alone)):
        nodes = [root]
    else:
        nodes = _nodes(list(_lines(body, data.attributes, ending, indent=3 if id3 else 4)))
    if any(isinstance(node.test, Subset) for node in nodes):
        unchecked.append(UNMODELLED["-B"])
    # Half a unit of the sixth decimal, and the tolerance with which a row goes left.
    return ForeignTree(nodes, rules, blur=EPSILON * 3 / 2, unchecked=dict.fromkeys(unchecked))


def _values(attribute: Attribute) -> tuple[str, ...]:
    return attribute.values if isinstance(attribute, Categorical) else ()


def _any_of(names: Iterable[str]) -> str:
    return "|".join([*map(re.escape, sorted(names, key=len, reverse=True)), ".+?"])


def _leaf(match: re.Match[str]) -> ForeignNode | None:
    if match["answer"] is None:
        return None
    figures = ("weight", "error") if "weight" in match.groupdict() else ()
    claims = (Claim(name, number_of(match[name] or "0"), blur=Fraction(1, 200)) for name in figures)
    return ForeignNode(answer=match["answer"], claims=claims)


def _lines(body: str, attributes: Iterable[Attribute], ending: str, indent: int) -> Iterator[Line]:
    values = {attribute.name: _values(attribute) for attribute in attributes}
    start = re.compile(rf"((?:\| {{{indent - 1}}})*)({_any_of(values)}) (<=|>|!=|=) ")
    rests = {name: re.compile(f"(?P<value>{_any_of(own)}){ending}") for name, own in values.items()}
    at = 0
    while body[at] != "\n":
        head = start.match(body, at)
        rest = head and head[2] in rests and rests[head[2]].match(body, head.end())
        if not (head and rest):
            line = body[at:].partition("\n")[0]
            raise InputError(f"Weka's line {line[:80]!r} is no branch on an attribute of the data")
        yield Line(len(head[1]) // indent, head[2], head[3], rest["value"], _leaf(rest))
        at = rest.end()


def _nodes(lines: list[Line]) -> list[ForeignNode]:
    """Line k leads to node k + 1, and is a branch of the last open node that is less deep."""
    branches: dict[int, list[int]] = {0: []}
    open_nodes = [0]
    for k, line in enumerate(lines):
        require(line.depth < len(open_nodes), f"Weka's branch {k + 1} is indented below a leaf")
        del open_nodes[line.depth + 1 :]
        branches[open_nodes[-1]].append(k + 1)
        if line.leaf is None:
            open_nodes.append(k + 1)
            branches[k + 1] = []
    return [
        ForeignNode(_test([lines[child - 1] for child in branches[n]]), branches[n])
        if n in branches
        else lines[n - 1].leaf or ForeignNode()
        for n in range(len(lines) + 1)
    ]


def _test(lines: list[Line]) -> Test:
    require(lines, "Weka's tree is cut short: a branch leads nowhere")
    first, relations = lines[0], [line.relation for line in lines]
    if len({line.attribute for line in lines}) == 1:
        if set(relations) == {"="}:
            return Multiway(first.attribute, tuple(line.value for line in lines))
        if relations == ["<=", ">"] and first.value == lines[1].value:
            return Threshold(first.attribute, number_of(first.value))
        if relations == ["=", "!="]:
            return Subset(first.attribute, (first.value,))
    raise InputError(f"the branches of Weka's test on {first.attribute!r} do not belong together")
