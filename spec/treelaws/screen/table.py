"""A data set as arrays: what every node of one tree shares."""

from functools import cached_property

import numpy as np

from treelaws.core.dataset import Categorical, Dataset, Numeric
from treelaws.core.impurity import entropy, gini, squared_error
from treelaws.core.rules import Rules
from treelaws.screen.targets import LIGHTEST, Array, Classes, Numbers, Weights, codes
from treelaws.screen.thresholds import sorted_lines


class Table:
    """The target, the sorted lines and the category codes of some rows of a data set.

    Without ``ties``, a candidate is dropped where an earlier one has the very same summaries.
    That is for ``grow``, which takes the first of the best.
    """

    def __init__(
        self, data: Dataset, rules: Rules, weights: Weights, index: Array, ties: bool
    ) -> None:
        self.data, self.rules, self.weights, self.ties = data, rules, weights, ties
        impurity = rules.measure.impurity
        self.target = (
            Numbers(data, weights)
            if impurity is squared_error
            else Classes(data, weights, logarithmic=impurity is entropy)
        )
        self.codes = {
            column.name: (codes(column.cells, column.attribute.values), column.attribute.values)
            for column in data.columns
            if isinstance(column.attribute, Categorical)
        }
        self.names: list[str] = []
        """The attribute of each line."""
        lines: list[Array] = []
        for column in data.columns:
            if isinstance(column.attribute, Numeric):
                lines += (own := sorted_lines(column, index))
                self.names += [column.name] * len(own)
        self.lines = np.array(lines, np.int64).reshape(len(lines), len(index))
        self.line_of = {name: self.names.index(name) for name in self.names}
        self.missing_first = [k for k, name in enumerate(self.names) if self.line_of[name] != k]

    @cached_property
    def floats(self) -> dict[str, Array]:
        """The numeric columns as floats, for a dialect that merges neighbours."""
        return {name: np.array(self.data.cells[name], float) for name in self.line_of}


def covered(data: Dataset, rules: Rules, weights: Weights) -> bool:
    """Whether the screen's error bound holds for this work, and every row stays whole."""
    fractional = rules.missing == "fractional" and not all(c.complete for c in data.columns)
    scorable = rules.measure.impurity in (gini, entropy, squared_error)
    return scorable and not fractional and weights.lightest >= LIGHTEST
