"""A data set as arrays: what every node of one tree shares."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from attrs import frozen

from treelaws.core.dataset import Categorical, Dataset, Numeric
from treelaws.core.impurity import absolute_error, entropy, squared_error
from treelaws.core.rules import Rules
from treelaws.fast.proved import APPLIED_BY_CORE, LIMITS_AND_GUARDS, WAYS_TO_DIVIDE, Proved
from treelaws.fast.screen.medians import Distances
from treelaws.fast.screen.targets import LIGHTEST, Array, Classes, Numbers, Weights, codes
from treelaws.fast.screen.thresholds import sorted_lines

CRITERIA = ("gini", "entropy", "gain-ratio", "squared-error", "absolute-error")
SCREEN = Proved(
    {"criterion": CRITERIA, **WAYS_TO_DIVIDE},
    (*APPLIED_BY_CORE, *LIMITS_AND_GUARDS),
)


@frozen
class Screening:
    """Which splits a shortlist must hold."""

    ties: bool = True
    """Whether to keep a split whose summaries an earlier one has. ``grow`` takes the first."""
    each_attribute: bool = False
    """Whether to keep each attribute's best, and not only the best of all."""
    apart: Callable[[Array, Array], Array] | None = None
    """For a library that merges close values: whether a cut may fall between two neighbours."""


class Table:
    """The target, the sorted lines and the category codes of some rows of a data set."""

    def __init__(
        self, data: Dataset, rules: Rules, weights: Weights, index: Array, screening: Screening
    ) -> None:
        self.data, self.weights, self.screening = data, weights, screening
        impurity = rules.measure.impurity
        self.target: Numbers | Distances | Classes
        if impurity is squared_error:
            self.target = Numbers(data, weights)
        elif impurity is absolute_error:
            self.target = Distances(data, weights)
        else:
            self.target = Classes(data, weights, logarithmic=impurity is entropy)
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
    """Whether the screen's error bound holds for this work, and no row is set aside."""
    set_aside = rules.sets_missing_aside and not all(c.complete for c in data.columns)
    return SCREEN.covers(rules) and not set_aside and weights.lightest >= LIGHTEST
