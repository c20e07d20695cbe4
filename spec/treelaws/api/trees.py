"""Trees to and from text."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

from attrs import astuple, frozen

from treelaws.audit.foreign import ForeignTree
from treelaws.core import tree as core
from treelaws.exact.errors import InputError, require
from treelaws.files.json_values import loads
from treelaws.files.tree_file import completed, tree_from_json, tree_text
from treelaws.libraries.weka.printed import HEADER
from treelaws.render import pictures
from treelaws.render.findings import Finding
from treelaws.render.report import Report
from treelaws.render.text import rule_lines, tree_lines
from treelaws.tables.sources import MAX_TREE_BYTES, Source, read_text


@frozen
class Tree(core.Tree):
    """A tree whose every node has its summary. It prints as text, and a notebook draws it."""

    def __str__(self) -> str:
        return to_text(self)

    def _repr_html_(self) -> str:
        return pictures.inline(ForeignTree.of(self))


AnyTree = core.Tree | ForeignTree | Mapping[Any, Any] | str | PathLike[str]
"""A tree of ours, a foreign one, a nested dict, or a tree file's path, text or dict."""


def loaded(tree: AnyTree) -> AnyTree:
    """The tree, read from its file or its JSON if it was given so."""
    require(not hasattr(tree, "fit"), "a fitted model is checked by check_sklearn(model, X, y)")
    if isinstance(tree, PathLike) or (isinstance(tree, str) and tree.endswith((".json", ".txt"))):
        return read_tree(tree)
    return from_json(tree) if isinstance(tree, str) and tree.lstrip().startswith("{") else tree


def read_tree(source: Source) -> "Tree | ForeignTree | str":
    """The tree in a JSON file, or Weka's text, which cannot be read without its data."""
    text = read_text(source, limit=MAX_TREE_BYTES, advice=f"save {source} as UTF-8")
    try:
        if text.lstrip().startswith(("{", "[", '"')):
            return from_json(text)
        require(HEADER.search(text), "this is neither JSON nor the output of Weka's J48 or Id3")
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return text


def flat(tree: AnyTree) -> ForeignTree:
    """The tree as a flat list. A bare class is a nested tree with one leaf."""
    tree = loaded(tree)
    require(not (isinstance(tree, str) and HEADER.search(tree)), "Weka's text is read by check")
    return (
        ForeignTree.of(tree) if isinstance(tree, core.Tree | ForeignTree) else tree_from_json(tree)
    )


def to_json(tree: AnyTree) -> str:
    """The tree file. :func:`from_json` gives back an equal tree."""
    return tree_text(flat(tree))


def from_json(text: str) -> Tree | ForeignTree:
    """The tree in a tree file or a nested dict: a :class:`Tree` if it states all that one holds."""
    require(isinstance(text, str), "from_json takes the text of a file, and not its path")
    require(
        len(text) <= MAX_TREE_BYTES, f"a tree file may have {MAX_TREE_BYTES // 10**6} MB at most"
    )
    foreign = tree_from_json(loads(text))
    whole = completed(foreign)
    return Tree(*astuple(whole, recurse=False)) if whole else foreign


def to_text(tree: AnyTree) -> str:
    """The tree with a line for each node."""
    return tree_lines(flat(tree))


def to_rules(tree: AnyTree) -> str:
    """The tree as if-then rules, of which the first that covers a row gives its answer."""
    return rule_lines(tree if isinstance(tree, core.Tree) else flat(tree))


def to_dot(tree: AnyTree | Report) -> str:
    """The tree for Graphviz. For a report, its tree with the faulty nodes marked."""
    return pictures.dot(*_marked(tree))


def to_svg(tree: AnyTree | Report) -> str:
    """The tree as SVG. For a report, its tree with the faulty nodes marked."""
    return pictures.svg(*_marked(tree))


def _marked(tree: AnyTree | Report) -> tuple[ForeignTree, tuple[Finding, ...]]:
    if not isinstance(tree, Report):
        return flat(tree), ()
    require(tree.tree, "this report is not on one tree that can be drawn")
    assert tree.tree
    return tree.tree, tree.findings
