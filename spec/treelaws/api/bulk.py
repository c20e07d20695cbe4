"""Predicting a whole table with a tree of ours. Each leaf is worked out once."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar
from weakref import finalize

import numpy as np

from treelaws.core.dataset import Categorical, Column
from treelaws.core.tree import Leaf, Tree
from treelaws.fast.arrays import Flat, as_floats

T = TypeVar("T")
_FLAT: dict[int, Flat] = {}


def flat_of(tree: Tree) -> Flat:
    """The tree as arrays, which are kept as long as it is."""
    if id(tree) not in _FLAT:
        _FLAT[id(tree)] = Flat.of(tree.root)
        finalize(tree, _FLAT.pop, id(tree))
    return _FLAT[id(tree)]


def array_ends(tree: Tree, x: Any) -> Any:
    """The ends of a plain array's rows, if it needs no reading and each row has one leaf."""
    places = {a.name: k for k, a in enumerate(tree.attributes)}
    plain = all(name == f"x{k}" for name, k in places.items()) and not tree.rules.dialect
    plain = plain and not any(isinstance(a, Categorical) for a in tree.attributes)
    if not (plain and type(x) is np.ndarray and x.dtype.kind == "f" and x.dtype.itemsize <= 8):
        return None
    if x.shape[1:] != (len(places),) or not len(x) or np.isinf(x).any():
        return None
    ends = flat_of(tree).ends(x, places, {})
    return ends if ends.min() >= 0 else None


def column_ends(tree: Tree, columns: Sequence[Column], size: int) -> Any:
    arrays = list(map(as_floats, columns))
    if any(array is None for array in arrays):
        return np.full(size, -1)
    places = {column.name: k for k, column in enumerate(columns)}
    values: Mapping[str, Any] = {c.name: getattr(c.attribute, "values", ()) for c in columns}
    return flat_of(tree).ends(np.column_stack(arrays or [np.zeros(size)]), places, values)


def gathered(
    tree: Tree, ends: Any, at_leaf: Callable[[Leaf], T | None], of_row: Callable[[int], T]
) -> list[T]:
    """What each row gets: from its leaf if that will do, and else from the definition."""
    nodes = flat_of(tree).nodes
    own = np.full(len(nodes) + 1, None, object)
    known = np.zeros(len(own), bool)
    for n in np.flatnonzero(np.bincount(ends[ends >= 0])).tolist():
        leaf = nodes[n]
        assert isinstance(leaf, Leaf)
        own[n] = at_leaf(leaf)
        known[n] = own[n] is not None
    found: list[T] = own[ends].tolist()
    for row in np.flatnonzero(~known[ends]).tolist():
        found[row] = of_row(row)
    return found
