"""A student's tree: ``{"Outlook": {"Sunny": {...}, "Overcast": "Yes"}}``."""

import re
from collections.abc import Mapping
from itertools import permutations
from typing import Any

from treelaws.audit.foreign import ForeignNode, ForeignTree
from treelaws.core.routing import Multiway, Subset, Test
from treelaws.core.rules import ID3
from treelaws.exact.errors import InputError, require
from treelaws.tables.labels import text_of

MAX_NODES = 2_000_000
SUBSET = re.compile(r"in \{(.*)\}")


def read_nested(root: Any) -> ForeignTree:
    """The tree, under ID3's rules. Branches ``in {a, b}`` and ``not in {a, b}`` are a subset."""
    found: list[tuple[Test | None, list[int], str | None]] = []
    pending: list[tuple[Any, list[int], frozenset[int]]] = [(root, [], frozenset())]
    while pending:
        node, siblings, above = pending.pop()
        require(id(node) not in above, "the nested tree holds itself, and so has a cycle")
        require(len(found) < MAX_NODES, f"a tree may have at most {MAX_NODES:,} nodes")
        siblings.append(len(found))
        if not isinstance(node, Mapping):
            found.append((None, [], text_of(node)))
            continue
        (name, branches), *others = node.items() or [(None, None)]
        if others or not isinstance(branches, Mapping) or not branches:
            raise InputError(
                "a nested tree is a class, or {attribute: {value: subtree}} with one attribute, "
                f"but a node has the keys {', '.join(map(str, list(node)[:5])) or 'none'}. "
                'A tree file needs "format": "treelaws-tree"'
            )
        test, subtrees = _test(text_of(name), branches)
        found.append((test, [], None))
        pending += [(subtree, found[-1][1], above | {id(node)}) for subtree in reversed(subtrees)]
    return ForeignTree((ForeignNode(*node) for node in found), ID3)


def _test(name: str, branches: Mapping[Any, Any]) -> tuple[Test, list[Any]]:
    keys, subtrees = list(map(text_of, branches)), list(branches.values())
    for inside, outside in permutations(range(2)) if len(keys) == 2 else ():
        if (subset := SUBSET.fullmatch(keys[inside])) and keys[outside] == f"not {keys[inside]}":
            values = tuple(value.strip() for value in subset[1].split(","))
            return Subset(name, values), [subtrees[inside], subtrees[outside]]
    return Multiway(name, tuple(keys)), subtrees
