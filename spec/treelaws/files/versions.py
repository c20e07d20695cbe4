"""The versions of the tree file. A tree is written in the earliest that can express it."""

from collections.abc import Mapping
from typing import Any

VERSIONS = (1, 2)

CRITERIA_1 = (
    "entropy",
    "gain-ratio",
    "gini",
    "misclassification",
    "squared-error",
    "absolute-error",
)
RULES_1 = {
    *("name", "criterion", "categories", "missing", "order", "max_depth", "min_split", "min_leaf"),
    *("min_leaf_weight", "min_impurity", "min_gain", "zero_gain", "average_gain"),
    *("min_branch_weight", "numeric_penalty", "thresholds", "pre_pruning", "pruning", "dialect"),
}
DIALECT_1 = {"name", "unit", "cp", "min_impurity_decrease", "max_leaf_nodes", "max_features"}
SUMMARY_1 = {
    *("rows", "weight", "error", "impurity", "total", "squares", "low", "high", "counts", "shares"),
}


def earliest_version(written: Mapping[str, Any]) -> int:
    """The version for a tree file's JSON. Whatever version 1 did not have needs version 2."""
    rules = written.get("rules", {})
    in_version_1 = (
        RULES_1.issuperset(rules)
        and rules.get("criterion", "gini") in CRITERIA_1
        and rules.get("missing") != "surrogates"
        and rules.get("zero_gain") != "either"
        and DIALECT_1.issuperset(rules.get("dialect", ()))
        and not any("surrogates" in n or n.get("stop") == "max-leaves" for n in written["nodes"])
        and all(node.get("predict", "") is not None for node in written["nodes"])
        and all(SUMMARY_1.issuperset(node.get("summary", ())) for node in written["nodes"])
    )
    return 1 if in_version_1 else 2
