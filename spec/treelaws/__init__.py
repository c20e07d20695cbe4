"""Decision trees (ID3, C4.5, CART) as an executable, exact specification.

The names listed here, and those of :mod:`treelaws.testing`, are the public ones.
"""

from treelaws.api.checking import check
from treelaws.api.growing import all_trees, explain, grow
from treelaws.api.predicting import accuracy, class_shares, mean_squared_error, predict
from treelaws.api.pruning import choose_alpha, prune, pruning_path
from treelaws.api.scikit import check_sklearn
from treelaws.api.tables import from_arrays, read_table
from treelaws.api.trees import Tree, from_json, to_dot, to_json, to_rules, to_svg, to_text
from treelaws.audit.findings import Finding
from treelaws.audit.foreign import ForeignTree
from treelaws.core.dataset import Dataset
from treelaws.core.errors import InputError, PrecisionError
from treelaws.core.pruning.collapse import Collapse
from treelaws.core.pruning.cost_complexity import CostComplexity
from treelaws.core.pruning.error_based import ErrorBased
from treelaws.core.pruning.reduced_error import ReducedError
from treelaws.core.rules import C45, CART, CART_REGRESSION, ID3, Order, Rules
from treelaws.core.tree import Branch, Leaf
from treelaws.dialects.weka import J48, J48_UNPRUNED
from treelaws.formats.path import PruningPath
from treelaws.formats.report import Report
from treelaws.formats.sheet import TableWarning

__all__ = [
    "C45",
    "CART",
    "CART_REGRESSION",
    "ID3",
    "J48",
    "J48_UNPRUNED",
    "Branch",
    "Collapse",
    "CostComplexity",
    "Dataset",
    "ErrorBased",
    "Finding",
    "ForeignTree",
    "InputError",
    "Leaf",
    "Order",
    "PrecisionError",
    "PruningPath",
    "ReducedError",
    "Report",
    "Rules",
    "TableWarning",
    "Tree",
    "accuracy",
    "all_trees",
    "check",
    "check_sklearn",
    "choose_alpha",
    "class_shares",
    "explain",
    "from_arrays",
    "from_json",
    "grow",
    "mean_squared_error",
    "predict",
    "prune",
    "pruning_path",
    "read_table",
    "to_dot",
    "to_json",
    "to_rules",
    "to_svg",
    "to_text",
]
