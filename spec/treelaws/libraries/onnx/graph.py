"""Reading an ONNX model as far as its one operator of trees."""

import os
from collections.abc import Mapping
from typing import Any

from attrs import frozen

from treelaws.exact.errors import InputError, require
from treelaws.tables.sources import MAX_TREE_BYTES, read_bytes

OPERATORS = ("TreeEnsembleClassifier", "TreeEnsembleRegressor", "TreeEnsemble")
HARMLESS_AFTER = ("Identity", "ZipMap", "Reshape")
KINDS, WHOLE = {1: "float32", 11: "float64"}, (6, 7, 8)
"""ONNX's codes for the types of float, and for those that hold any label."""


@frozen
class Graph:
    operator: str
    given: Mapping[str, Any]
    """The operator's attributes, as plain values."""
    kind: str
    width: int
    unknown: str
    """What else the graph does, if anything."""


def is_onnx(source: Any) -> bool:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source).lower().endswith(".onnx")
    return isinstance(source, bytes) or type(source).__name__ == "ModelProto"


def read_graph(source: Any) -> Graph:
    try:
        import onnx
    except ImportError:
        raise InputError("an ONNX model needs the package onnx: install treelaws[onnx]") from None
    if isinstance(source, str | os.PathLike):
        source = read_bytes(source, MAX_TREE_BYTES)

    def plain(attribute: Any) -> Any:
        value = onnx.helper.get_attribute_value(attribute)
        if isinstance(value, onnx.TensorProto):
            require(value.data_location != value.EXTERNAL, "its data is in another file")
            return onnx.numpy_helper.to_array(value).ravel().tolist()
        if isinstance(value, list):
            return [own.decode() if isinstance(own, bytes) else own for own in value]
        return value.decode() if isinstance(value, bytes) else value

    try:
        graph = (onnx.load_model_from_string(source) if isinstance(source, bytes) else source).graph
        trees = [node for node in graph.node if node.op_type in OPERATORS]
        require(trees and graph.input, "it has no operator of trees")
        given = {a.name.removesuffix("_as_tensor"): plain(a) for a in trees[0].attribute}
        declared = graph.input[0].type.tensor_type
        stated = declared.shape.dim[-1].dim_value if declared.shape.dim else 0
        width = stated or 1 + max(given["nodes_featureids"])
        require(0 < width <= 10**6, "it has no columns, or over a million")
    except Exception as error:  # The parser has errors of its own.
        raise InputError(f"this is no ONNX model that can be read: {error}") from None
    kind = KINDS.get(declared.elem_type)
    return Graph(trees[0].op_type, given, kind or "float64", width, _unknown(graph, trees[0], kind))


def _unknown(graph: Any, trees: Any, kind: str | None) -> str:
    if list(trees.input) != [graph.input[0].name]:
        return "its graph has other operators before the trees"
    for node in graph.node:
        labels = node.op_type == "Cast" and node.attribute and node.attribute[-1].i in WHOLE
        classifies = trees.op_type == OPERATORS[0]
        if not (node == trees or node.op_type in HARMLESS_AFTER or (labels and classifies)):
            return f"its graph has the operator {node.op_type} after the trees"
    return "" if kind else "its input is not of floats"
